// How each notifier is doing, and how a phone subscribes to one.
import { get, request } from "./api.js";
import { arrange, button, describe, el, fill, setText, toast } from "./dom.js";
import { count, when } from "./format.js";
import { store } from "./store.js";

/** @import { Notifier } from "./types.js" */

/** @param {string} name */
const pathOf = (name) => `notifiers/${encodeURIComponent(name)}`;

/** @param {Notifier} first */
function row({ name }) {
  const about = el("small");
  const badge = el("span");
  const test = button("Send a test", () => request(`${pathOf(name)}/test`, "POST").then(() => toast(`A test was sent through ${name}.`)));
  test.ariaLabel = `Send a test through ${name}`;
  /** @param {Notifier} notifier */
  function draw({ sent, given_up, failure, failing_since }) {
    const [kind, text] = failure ? ["anomaly", "failing"] : sent > 0 ? ["watching", "working"] : ["paused", "not tried yet"];
    badge.className = `badge ${kind}`;
    setText(badge, text);
    setText(about, `${count(sent, "notification")} sent since oddcam started${given_up > 0 ? `, ${given_up} given up` : ""}. ${failing_since ? `Failing since ${when(failing_since)}: ${failure}` : ""}`);
  }
  return { node: el("li", { className: "row" }, el("span", {}, name, about), badge, test), draw };
}

export function notifiersHealth() {
  const node = el("ul", { className: "panel notifiers" });
  const show = arrange(node, (/** @type {Notifier} */ { name }) => name, row);
  function draw() {
    const all = store.staleSince ? [] : (store.overview?.notifiers ?? []);
    node.hidden = all.length === 0;
    show(all);
  }
  return { node, draw };
}

/** @param {{url: string, code: string}} way @param {string} caption */
function code({ url, code }, caption) {
  const png = new Blob([Uint8Array.from(atob(code), (byte) => byte.charCodeAt(0))], { type: "image/png" });
  return el("a", { href: url, rel: "noreferrer", target: "_blank" }, el("img", { src: URL.createObjectURL(png), alt: "" }), caption);
}

/** Shows the QR codes of an ntfy notifier's topic. @param {string} name */
export function subscribing(name) {
  const node = el("div", { className: "codes" });
  get(`${pathOf(name)}/topic`).then(
    ({ app, browser }) => fill(node, code(app, "Android, with the ntfy app"), code(browser, "Any other phone"),
      el("small", {}, "Scan or tap one. Or subscribe in the ntfy app to ", el("code", {}, browser.url), ". Whoever has it gets your alerts.")),
    (error) => fill(node, el("small", {}, describe(error))));
  return node;
}
