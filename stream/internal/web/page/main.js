import { news, poll, request } from "./api.js";
import { cameraView } from "./camera.js";
import { attempt, dismiss, el, fill, onChange, setText, undoButton } from "./dom.js";
import { eventDialog } from "./event.js";
import { when } from "./format.js";
import { inboxView } from "./inbox.js";
import { route, routes } from "./route.js";
import { countUnseen, unseen } from "./seen.js";
import { setupView } from "./setup.js";
import { changes, follow, store } from "./store.js";
import { wallView } from "./wall.js";

/** @import { Fault, View } from "./types.js" */

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const showFaults = onChange((/** @type {Fault[]} */ present) =>
  fill(part("faults"), ...present.map((fault) => el("li", { className: fault.blocking ? "blocking" : "" },
    el("b", {}, fault.camera ? `${fault.camera}: ${fault.summary}` : fault.summary), ` (${fault.cause})`))));

const showLost = onChange((/** @type {number} */ since) => fill(part("lost"), since > 0 && `No connection since ${when(since)}. What is shown may no longer be true.`));

/** @param {number} events */
function showNew(events) {
  document.title = events > 0 ? `(${events}) oddcam` : "oddcam";
  setText(part("new"), events > 0 ? `${events} new` : "");
}

let session = new AbortController();

function start() {
  session.abort();
  session = new AbortController();
  const { signal } = session;
  let showing = new AbortController();
  /** @type {{path: string, view: View} | undefined} */
  let shown;
  const dialog = eventDialog(() => shown?.view, signal);

  function draw() {
    if (shown?.path === "" && store.overview?.setup && store.overview.cameras.length === 0) location.replace("#/setup");
    showLost(store.staleSince ?? 0);
    showFaults(store.overview?.faults ?? []);
    showNew(unseen.count);
    part("sign-out").hidden = !store.overview?.guarded;
    shown?.view.draw();
    dialog.draw();
  }
  function navigate() {
    const { path, page, id } = route();
    if (page === "events" && id) return location.replace(`#/events?camera=${id}`); // as in older bookmarks
    if (path !== shown?.path) {
      showing.abort();
      showing = new AbortController();
      shown = { path, view: makeView(page, id, AbortSignal.any([signal, showing.signal])) };
      fill(part("view"), shown.view.node);
    }
    const current = ["events", "near-misses", "setup"].includes(page) ? page : "cameras";
    for (const link of document.querySelectorAll("header nav a")) link.ariaCurrent = link.id === `to-${current}` ? "page" : null;
    draw();
  }

  changes.addEventListener("change", draw, { signal });
  routes.addEventListener("change", navigate, { signal });
  follow(signal);
  poll(signal, 3000, countUnseen, true);
  navigate();
}

/** @param {string} page @param {string} id @param {AbortSignal} signal */
function makeView(page, id, signal) {
  if (page === "cameras" && id) return cameraView(encodeURIComponent(id), signal);
  if (page === "setup") return setupView(signal);
  return page === "events" || page === "near-misses" ? inboxView(signal) : wallView(signal);
}

function signIn() {
  if (session.signal.aborted) return; // a late answer must not clear what is being typed
  session.abort();
  store.overview = undefined;
  showFaults([]);
  showLost(0);
  showNew(0);
  part("sign-out").hidden = true;
  const token = el("input", { type: "password", required: true, autocomplete: "current-password" });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    attempt(() => request("session", "POST", { token: token.value }).then(dismiss).then(start));
  };
  fill(part("view"), el("form", { className: "panel sign-in", onsubmit },
    el("h1", {}, "Sign in"), el("label", {}, "Token", token), el("button", { className: "primary" }, "Sign in")));
  token.focus();
}

news.addEventListener("signed-out", signIn);
part("sign-out").onclick = () => attempt(() => request("session", "DELETE").then(signIn));
part("sign-out").before(undoButton);
start();
