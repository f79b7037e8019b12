// The parts that show how a camera is doing.
import { poll, request } from "./api.js";
import { el, fill, svg } from "./dom.js";

/** @typedef {import("./api.js").Status} Status */

/**
 * Keeps fetching one of a camera's pictures while it is on the screen.
 * @param {string} camera @param {() => string} view @param {number} period @param {AbortSignal} signal
 */
export function livePicture(camera, view, period, signal) {
  const image = el("img", { alt: "", draggable: false });
  const node = el("div", { className: "picture" }, image);
  poll(signal, period, async () => {
    const { top, bottom } = node.getBoundingClientRect();
    if (bottom < 0 || top > innerHeight) return;
    const response = await request(`cameras/${camera}/pictures/${view()}`);
    if (response.status === 204) return;
    const url = URL.createObjectURL(await response.blob());
    image.src = url;
    await image.decode().finally(() => URL.revokeObjectURL(url));
  });
  const update = (/** @type {Status} */ status) => {
    if (status.width) node.style.setProperty("--aspect", String(status.width / status.height));
    node.classList.toggle("alerting", status.alerting);
    node.classList.toggle("stale", status.state === "offline");
  };
  return { node, update };
}

export function stateBadge() {
  const node = el("span");
  const update = (/** @type {Status} */ status) => {
    const state = status.alerting ? "anomaly" : status.state;
    node.className = `badge ${state}`;
    node.textContent = state === "learning" ? `learning ${Math.floor(100 * status.progress)}%` : state;
  };
  return { node, update };
}

const traceLength = 240;

/** Puts the threshold halfway up, and any score in view. @param {number} score */
const height = (score) => (score <= 1 ? score / 2 : 1 - 0.5 / score);

/** Gives seconds in the largest unit of which there are two. @param {number} seconds */
function span(seconds) {
  const [unit, length] = Object.entries({ day: 86400, hour: 3600, minute: 60 }).find(([, length]) => seconds >= 2 * length) ?? ["second", 1];
  return Math.floor(seconds / length).toLocaleString("en", { style: "unit", unit, unitDisplay: "long" });
}

/** Shows the last minute's scores against the threshold, or else the warm-up. */
export function scoreTrace() {
  const [area, line] = [svg("polygon"), svg("polyline")];
  const chart = svg("svg", { viewBox: `0 0 ${traceLength} 1`, preserveAspectRatio: "none", "aria-hidden": "true" },
    area, line, svg("line", { x1: 0, x2: traceLength, y1: 0.5, y2: 0.5 }));
  const progress = el("progress", { max: 1, ariaLabel: "Learning" });
  const [figure, note, worker] = [el("b"), el("span"), el("small", { className: "end", title: "The worker that has this camera" })];
  const node = el("div", { className: "trace" }, el("p", {}, figure, note, worker), chart, progress);
  /** @type {number[]} */
  let scores = [];

  const update = (/** @type {Status} */ status) => {
    const learning = status.state === "learning";
    scores = [...scores.slice(-traceLength), status.score];
    const first = traceLength + 1 - scores.length;
    const points = scores.map((score, i) => `${first + i},${1 - height(score)}`).join(" ");
    line.setAttribute("points", points);
    area.setAttribute("points", `${first},1 ${points} ${traceLength},1`);
    node.classList.toggle("learning", learning);
    progress.value = status.progress;
    fill(worker, status.worker && `on ${status.worker}`);
    figure.classList.toggle("over", status.score > 1);
    fill(figure, status.state === "watching" && status.score.toFixed(2));
    if (status.state === "watching") fill(note, `score, against a threshold of 1 · ${span(status.history_seconds)} of history`);
    else fill(note, learning ? "Learning what is usual here." : (status.detail ?? "Not judging"));
  };
  return { node, update };
}
