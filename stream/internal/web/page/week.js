// Draws when a camera and its zones are armed.
import { el, fill, onChange } from "./dom.js";

/** @import { Span, Status } from "./types.js" */

export const dayNames = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
export const dayMinutes = 24 * 60;

/** @param {number} minutes */
const clock = (minutes) => [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0")).join(":");

/** @param {Span} span */
export const describeSpan = (span) => span.map(clock).join("-");

/** @param {Span} span */
export function bar([from, to]) {
  const node = el("span");
  node.style.insetInlineStart = `${(100 * from) / dayMinutes}%`;
  node.style.inlineSize = `${(100 * (to - from)) / dayMinutes}%`;
  return node;
}

/** @param {Span[]} spans @param {number} day */
function dayRow(spans, day) {
  const text = `${dayNames[day]}: ${spans.map(describeSpan).join(", ") || "not armed"}`;
  return [el("small", { ariaHidden: "true" }, dayNames[day]), el("div", { className: "day", role: "img", ariaLabel: text, title: text }, ...spans.map(bar))];
}

/** @param {string} caption @param {Span[][]} week */
function weekFigure(caption, week) {
  const hours = el("div", { className: "scale", ariaHidden: "true" }, ...["0", "6", "12", "18", "24"].map((hour) => el("small", {}, hour)));
  return el("figure", { className: "week" }, el("figcaption", { className: "hint" }, caption), ...week.flatMap(dayRow), hours);
}

export function armedWeeks() {
  const node = el("div");
  const show = onChange((/** @type {Pick<Status, "armed_weeks" | "weeks_zone">} */ { armed_weeks, weeks_zone }) =>
    fill(node, ...Object.entries(armed_weeks ?? {}).map(([zone, week]) => weekFigure(`Armed hours${zone && ` of ${zone}`}, in ${weeks_zone}`, week))));
  return { node, draw: (/** @type {Status} */ { armed_weeks, weeks_zone }) => show({ armed_weeks, weeks_zone }) };
}
