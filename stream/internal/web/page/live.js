// The parts that show how a camera is doing.
import { poll, request } from "./api.js";
import { el, fill, onChange, svg } from "./dom.js";
import { capitalised, span, when } from "./format.js";
import { describeSlow } from "./slow.js";
import { statusOf, store } from "./store.js";

/** @import { Status } from "./types.js" */

/** @param {Status} status */
const isOffline = (status) => status.state === "offline" || (status.paused && Boolean(status.detail));

/**
 * Keeps fetching one of a camera's pictures while it is on the screen.
 * @param {string} camera @param {() => string} view @param {number} period @param {AbortSignal} signal
 */
export function livePicture(camera, view, period, signal) {
  let image = el("img", { alt: "" });
  const node = el("div", { className: "picture" }, image);
  let shown = "";
  /** @type {string | undefined} */
  let shownStill;
  poll(signal, period, async () => {
    const { top, bottom } = node.getBoundingClientRect();
    if (bottom < 0 || top > innerHeight) return;
    const asked = view();
    const still = statusOf(camera)?.picture_at;
    if (still && still === shownStill && image.hasAttribute("src") && asked === shown) return;
    const response = await request(`cameras/${camera}/pictures/${asked}`);
    if (response.status === 204 || asked !== view()) return;
    // A picture takes the last one's place only once it is decoded, or the screen would flicker.
    const next = el("img", { src: URL.createObjectURL(await response.blob()), alt: `${capitalised(asked)} picture of ${camera}`, draggable: false });
    await next.decode().finally(() => URL.revokeObjectURL(next.src));
    image.replaceWith(next);
    image = next;
    shown = asked;
    shownStill = still;
  });
  const draw = (/** @type {Status} */ status) => {
    if (shown !== view()) image.removeAttribute("src"); // one view's picture must not pass for another's
    const aspect = status.width / status.height || image.naturalWidth / image.naturalHeight;
    if (aspect) node.style.setProperty("--aspect", String(aspect));
    node.classList.toggle("alerting", status.alerting && !store.staleSince);
    node.classList.toggle("stale", Boolean(store.staleSince) || (isOffline(status) && view() !== "background") || (status.paused && view() === "foreground"));
  };
  return { node, draw };
}

/** Returns each badge's kind and text. @param {Status} status @returns {string[][]} */
function badgesOf(status) {
  if (store.staleSince) return [["stale", `stale since ${when(store.staleSince)}`]];
  const badges = status.guarding ? [["armed", status.armed_in ? "partly armed" : "armed"]] : [];
  if (status.walk_test) badges.push(["learning", "walk test"]);
  if (status.dark) badges.push(["covered", "too dark"]);
  if (status.unsteady) badges.push(["covered", "keeps dropping"]);
  if (status.moved_at && status.state !== "moved") badges.push(["moved", `moved ${when(status.moved_at, status.time_zone)}`]);
  if (status.muted_until) badges.push(["paused", "muted"]);
  if (status.slow) badges.push(["slow", "slow"]);
  if (status.paused) badges.push(["paused", status.snoozed_until ? "snoozed" : "paused"]);
  if (isOffline(status)) badges.push(["offline", "offline"]);
  else if (status.paused) return badges;
  else if (status.masked) badges.push(["masked", "all masked"]);
  else if (status.alerting) badges.push(["anomaly", "anomaly"]);
  else badges.push([status.state, status.state === "learning" ? `learning ${Math.floor(100 * status.progress)}%` : status.state]);
  return badges;
}

export function stateBadges() {
  const node = el("span", { className: "tags" });
  const show = onChange((/** @type {string[][]} */ badges) => fill(node, ...badges.map(([kind, text]) => el("span", { className: `badge ${kind}` }, text))));
  return { node, draw: (/** @type {Status} */ status) => show(badgesOf(status)) };
}

/** Says why a camera is not being judged, and what to do. @param {Status} status */
function explain(status) {
  if (store.staleSince) return "oddcam is not answering, so this camera may not be watched.";
  const slow = status.slow ? describeSlow(status) : "";
  const score = `score, against a threshold of 1 · ${span(status.history_seconds)} of history`;
  if (status.dark) return `It is too dark to see anyone. ${status.advice}`;
  if (status.state === "watching") return slow ? `${score}. ${slow}` : score;
  if (status.state === "learning") return `Learning what is usual here. ${slow}`.trim();
  if (status.paused && !status.detail) return "It is not watching: nothing is judged or recorded while it is paused.";
  return [status.detail && `${capitalised(status.detail)}.`, status.advice].filter(Boolean).join(" ") || "Waiting for the first picture.";
}

/** The trace has a score for each tracePeriod milliseconds, or stillWidth of them for each picture of a slow camera. */
const traceLength = 240;
const stillWidth = 10;
const tracePeriod = 200;

/** Puts the threshold halfway up, and any score in view. @param {number} score */
const height = (score) => (score <= 1 ? score / 2 : 1 - 0.5 / score);

/** Shows the latest scores against the threshold, or else why there are none. */
export function scoreTrace() {
  const area = svg("polygon");
  const line = svg("polyline");
  const chart = svg("svg", { viewBox: `0 0 ${traceLength} 1`, preserveAspectRatio: "none", "aria-hidden": "true" },
    area, line, svg("line", { x1: 0, x2: traceLength, y1: 0.5, y2: 0.5 }));
  const progress = el("progress", { max: 1, ariaLabel: "Learning" });
  const figure = el("b");
  const note = el("span");
  const worker = el("small", { className: "end", title: "The worker that has this camera" });
  const node = el("div", { className: "trace" }, el("p", {}, figure, note, worker), chart, progress);
  const showNote = onChange((/** @type {string} */ text) => fill(note, text));
  /** @type {number[]} */
  let scores = [];
  let traced = 0;
  /** @type {string | undefined} */
  let tracedStill;

  const draw = (/** @type {Status} */ status) => {
    const state = store.staleSince ? "stale" : status.state;
    if (status.picture_at ? status.picture_at !== tracedStill : Date.now() - traced >= tracePeriod) {
      traced = Date.now();
      tracedStill = status.picture_at;
      scores = [...scores, ...Array(status.picture_at ? stillWidth : 1).fill(state === "watching" ? status.score : 0)].slice(-traceLength - 1);
    }
    const first = traceLength + 1 - scores.length;
    const points = scores.map((score, i) => `${first + i},${1 - height(score)}`).join(" ");
    line.setAttribute("points", points);
    area.setAttribute("points", `${first},1 ${points} ${traceLength},1`);
    node.dataset.state = state;
    progress.value = status.progress;
    fill(worker, status.worker && `on ${status.worker}`);
    figure.classList.toggle("over", status.score > 1);
    fill(figure, state === "watching" && status.score.toFixed(2));
    showNote(explain(status));
  };
  return { node, draw };
}
