// All of a day's or a week's events, and when each camera was not watching.
import { get, poll } from "./api.js";
import { arrange, el, fill, onChange, setText } from "./dom.js";
import { count, span, when } from "./format.js";
import { go } from "./route.js";

/** @import { Bar, Timeline, TimelineRow } from "./types.js" */

/** @template {HTMLElement} Node @param {Node} node @param {number} from @param {number} to shares of the width */
function place(node, from, to) {
  Object.assign(node.style, { left: `${100 * from}%`, width: `${100 * (to - from)}%` });
  return node;
}

/** @param {TimelineRow["gaps"]} gaps */
function describeGaps(gaps) {
  /** @type {Map<string, number>} */
  const seconds = new Map();
  for (const { state, from, to } of gaps) seconds.set(state, (seconds.get(state) ?? 0) + (Date.parse(to) - Date.parse(from)) / 1000);
  const parts = [...seconds].map(([state, total]) => `${span(total)} ${state === "no record" ? "with no record" : state}`);
  return parts.length > 0 ? `Not watching: ${parts.join(", ")}` : "Watching throughout";
}

/** @param {() => Record<string, string>} query @param {AbortSignal} signal */
export function timeline(query, signal) {
  /** @type {Timeline} */
  let whole;
  /** @param {string} time */
  const shareOf = (time) => (Date.parse(time) - Date.parse(whole.since)) / (Date.parse(whole.until) - Date.parse(whole.since));

  /** @param {Bar} first */
  function bar({ event_id }) {
    const node = el("button", { type: "button", onclick: () => go({ event: event_id }) });
    /** @param {Bar} of */
    const draw = ({ step, count: events, score }) => {
      const time = Date.parse(whole.since) + (step * (Date.parse(whole.until) - Date.parse(whole.since))) / whole.steps;
      node.title = `${count(events, "event")} from ${when(time)}`;
      node.ariaLabel = node.title;
      place(node, step / whole.steps, (step + 1) / whole.steps).style.height = `${100 - 60 / Math.max(score, 1)}%`;
    };
    return { node, draw };
  }

  /** @param {TimelineRow} first */
  function row({ camera }) {
    const gaps = el("div");
    const bars = el("div");
    const summary = el("small");
    const showBars = arrange(bars, (/** @type {Bar} */ of) => of.event_id, bar);
    /** @param {TimelineRow} of */
    const draw = (of) => {
      fill(gaps, ...of.gaps.map(({ from, to, state }) =>
        place(el("span", { className: "gap", title: `${state}, ${when(from)} to ${when(to)}` }), shareOf(from), shareOf(to))));
      showBars(of.bars);
      setText(summary, `${count(of.bars.reduce((total, { count: events }) => total + events, 0), "event")}. ${describeGaps(of.gaps)}.`);
    };
    return { node: el("div", {}, el("div", { className: "row" }, el("b", {}, camera), summary), el("div", { className: "ticks" }, gaps, bars)), draw };
  }

  const rows = el("div");
  const axis = el("small", { className: "row" });
  const node = el("section", { className: "axis panel", ariaLabel: "Timeline", ariaBusy: "true" }, rows, axis);
  const showRows = arrange(rows, (/** @type {TimelineRow} */ of) => of.camera, row);
  const showAxis = onChange((/** @type {string[]} */ labels) => fill(axis, ...labels.map((label) => el("span", {}, label))));
  let asked = 0;

  async function load() {
    const turn = ++asked;
    const answer = await get("timeline", query()).catch((error) => error);
    if (turn !== asked) return;
    node.ariaBusy = null;
    if (answer instanceof Error) {
      showRows([]);
      showAxis([`There is no timeline: ${answer.message}.`]);
      return;
    }
    whole = answer;
    showRows(whole.rows);
    showAxis([when(whole.since), whole.more_cameras > 0 ? `Choose a camera to see the ${whole.more_cameras} others` : "", when(whole.until)]);
  }
  poll(signal, 5000, load);
  return { node, load };
}
