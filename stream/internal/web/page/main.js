import { get, news, poll, request } from "./api.js";
import { cameraView } from "./camera.js";
import { attempt, el, fill, onChange } from "./dom.js";
import { timelineView } from "./timeline.js";
import { wallView } from "./wall.js";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const lost = /** @type {HTMLElement} */ (document.getElementById("lost"));
const faults = /** @type {HTMLElement} */ (document.getElementById("faults"));
const showFaults = onChange((/** @type {import("./api.js").Fault[]} */ present) =>
  fill(faults, ...present.map((fault) => el("li", { className: fault.blocking ? "blocking" : "" },
    el("b", {}, fault.camera ? `${fault.camera}: ${fault.summary}` : fault.summary), ` (${fault.cause})`))));
let showing = new AbortController();

/** @param {(signal: AbortSignal) => import("./api.js").View} make */
function show(make) {
  showing.abort();
  showing = new AbortController();
  const { signal } = showing;
  const view = make(signal);
  fill(main, view.node);

  let asked = 0;
  const refresh = async () => {
    const turn = ++asked;
    const overview = await get("cameras").catch(() => undefined);
    if (signal.aborted || turn !== asked) return; // an answer from before a change would undo it on the page
    lost.hidden = overview !== undefined;
    showFaults(overview?.faults ?? []);
    if (overview) view.update(overview);
  };
  news.addEventListener("changed", refresh, { signal });
  poll(signal, 250, refresh);
}

function route() {
  const [, page, id] = location.hash.split("/");
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = (link.textContent === "Events") === (page === "events") ? "page" : null;
  }
  if (page === "cameras" && id) show((signal) => cameraView(encodeURIComponent(id), signal));
  else show(page === "events" ? timelineView : wallView);
}

function signIn() {
  showing.abort();
  const token = el("input", { type: "password", required: true, autocomplete: "current-password" });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    attempt(() => request("session", "POST", { token: token.value }).then(route));
  };
  fill(main, el("form", { className: "panel sign-in", onsubmit },
    el("h1", {}, "Sign in"), el("label", {}, "Token", token), el("button", { className: "primary" }, "Sign in")));
  token.focus();
}

news.addEventListener("signed-out", signIn);
addEventListener("hashchange", route);
route();
