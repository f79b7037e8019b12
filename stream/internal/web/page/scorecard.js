// Whether each camera earns its keep.
import { get, poll } from "./api.js";
import { el, fill, onChange } from "./dom.js";
import { count, span } from "./format.js";

/** @import { Scorecard } from "./types.js" */

/** @type {Record<string, string>} */
const cueNames = { motion: "movement", coarse: "large movement", scene: "how the place looks", network: "what is at each place", dwell: "what stays or goes", hours: "the usual hours" };

/** @param {string[]} cues */
export const describeLearning = (cues) => cues.map((cue) => cueNames[cue] ?? cue).join(", ") || "nothing";

/** Returns each fact's name and value. @param {Scorecard} card */
const facts = (card) => [
  ["Events", card.hours_watched < 24 ? `${card.events} so far` : `${card.events_a_day.toFixed(1)} a day, ${card.events} in all`],
  ["Watched", card.hours < 2 ? `${span(3600 * card.hours_watched)} of ${span(3600 * card.hours)}` : `${Math.round(card.hours_watched)} of ${count(Math.round(card.hours), "hour")}`],
  ["Verdicts", `${card.normal} normal, ${card.always} always told`],
  ["Still learning", describeLearning(card.learning)],
];

/** @param {AbortSignal} signal */
export function scorecards(signal) {
  const list = el("ul", { className: "scorecards" });
  const node = el("section", { hidden: true }, el("h2", { className: "section" }, "The last 7 days"), list);
  const show = onChange((/** @type {[string, string[][]][]} */ cards) => {
    node.hidden = cards.length === 0;
    fill(list, ...cards.map(([camera, own]) =>
      el("li", { className: "panel" }, el("b", {}, camera), el("dl", {}, ...own.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)])))));
  });
  poll(signal, 5000, async () => show((await get("scorecard")).cameras.map((/** @type {Scorecard} */ card) => [card.camera, facts(card)])));
  return node;
}
