// All of a day's or a week's events, and when each camera was not watching.
import { get, poll } from "./api.js";
import { arrange, el, fill, foldedList, onChange, setText } from "./dom.js";
import { count, foreignZone, span, tick, when } from "./format.js";
import { go } from "./route.js";
import { zoneOf } from "./store.js";

/** @import { Bar, Timeline, TimelineRow } from "./types.js" */

/** The axis has a label at each of these shares of its width, and a row lists so many of its gaps. */
const labelled = [0, 0.25, 0.5, 0.75, 1];
const listedGaps = 50;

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

  /** @param {number} share */
  const timeAt = (share) => Date.parse(whole.since) + share * (Date.parse(whole.until) - Date.parse(whole.since));

  /** @param {TimelineRow} first */
  function row({ camera }) {
    /** @param {Bar} of */
    const describeBar = (of) => `${count(of.count, "event")} from ${when(timeAt(of.step / whole.steps), zoneOf(camera))}`;
    /** @param {TimelineRow["gaps"][0]} gap */
    const describeGap = ({ state, from, to }) => `${when(from, zoneOf(camera))} to ${when(to, zoneOf(camera))}: ${state}`;
    /** @param {Bar} first */
    function bar({ event_id }) {
      const node = el("button", { type: "button", onclick: () => go({ event: event_id }) });
      /** @param {Bar} of */
      const draw = (of) => {
        node.title = describeBar(of);
        node.ariaLabel = node.title;
        place(node, of.step / whole.steps, (of.step + 1) / whole.steps).style.height = `${100 - 60 / Math.max(of.score, 1)}%`;
      };
      return { node, draw };
    }
    const gaps = el("div");
    const bars = el("div");
    const summary = el("span");
    const details = foldedList(el("span", {}, el("b", {}, camera), " ", summary));
    const showBars = arrange(bars, (/** @type {Bar} */ of) => of.event_id, bar);
    /** @param {TimelineRow} of */
    const draw = (of) => {
      fill(gaps, ...of.gaps.map((gap) => place(el("span", { className: "gap", title: describeGap(gap) }), shareOf(gap.from), shareOf(gap.to))));
      showBars(of.bars);
      setText(summary, `${count(of.bars.reduce((total, { count: events }) => total + events, 0), "event")}. ${describeGaps(of.gaps)}.`);
      details.draw([...of.gaps.slice(-listedGaps).map(describeGap), ...of.bars.map(describeBar)]);
    };
    return { node: el("div", {}, details.node, el("div", { className: "ticks" }, gaps, bars)), draw };
  }

  const rows = el("div");
  const axis = el("small", { className: "scale" });
  const note = el("small");
  const node = el("section", { className: "axis panel", ariaLabel: "Timeline", ariaBusy: "true" }, rows, axis, note);
  const showRows = arrange(rows, (/** @type {TimelineRow} */ of) => of.camera, row);
  const showAxis = onChange((/** @type {string[][]} */ labels) => fill(axis, ...labels.map(([time, day]) => el("span", {}, time, el("br"), day))));
  let asked = 0;

  async function load() {
    const turn = ++asked;
    const answer = await get("timeline", query()).catch((error) => error);
    if (turn !== asked) return;
    node.ariaBusy = null;
    if (answer instanceof Error) {
      showRows([]);
      showAxis([]);
      setText(note, `There is no timeline: ${answer.message}.`);
      return;
    }
    whole = answer;
    showRows(whole.rows);
    const zone = zoneOf(query().camera);
    const named = foreignZone(timeAt(1), zone);
    showAxis(labelled.map((share) => tick(timeAt(share), zone)));
    setText(note, [named && `Times are in${named}.`, whole.more_cameras > 0 && `Choose a camera to see the ${whole.more_cameras} others.`].filter(Boolean).join(" "));
  }
  poll(signal, 5000, load);
  return { node, load };
}
