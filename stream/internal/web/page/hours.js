// Has the armed hours of a camera or a zone drawn on a week, or typed.
import { button, el, fill } from "./dom.js";
import { form } from "./form.js";
import { change, statusOf } from "./store.js";
import { armedWeeks, bar, dayMinutes, dayNames, describeSpan } from "./week.js";

/** @import { Span, Status } from "./types.js" */
/** Whether each minute of each day is armed. @typedef {boolean[][]} Minutes */

/** @param {(day: number, minute: number) => boolean} isArmed @returns {Minutes} */
const minutesWhere = (isArmed) => dayNames.map((_, day) => Array.from({ length: dayMinutes }, (_, minute) => isArmed(day, minute)));

/** @param {boolean[]} day @returns {Span[]} */
const spansOf = (day) => day.flatMap((isArmed, at) => (isArmed && !day[at - 1] ? [/** @type {Span} */ ([at, [...day, false].indexOf(false, at)])] : []));

/** Returns a line for each span, with the days that have it. @param {Minutes} minutes */
function windowsOf(minutes) {
  const spans = minutes.flatMap((day, index) => spansOf(day).map((span) => ({ day: dayNames[index], times: describeSpan(span) })));
  return [...Map.groupBy(spans, (span) => span.times)].map(([times, own]) => `${own.map((span) => span.day).join(",")} ${times}`);
}

/** @param {number} x @param {number} a @param {number} b */
const isBetween = (x, a, b) => x >= Math.min(a, b) && x <= Math.max(a, b);

/** @param {string} camera @param {() => unknown} close */
function editor(camera, close) {
  const status = /** @type {Status} */ (statusOf(camera));
  const place = el("select", { onchange: begin }, el("option", { value: "" }, "The whole picture"), ...status.zones.map(({ name }) => el("option", { value: name }, name)));
  const days = el("div", { className: "days" });
  const typed = el("textarea", { name: "windows", rows: 3, placeholder: "Mon-Fri 18:00-08:00" });
  /** @type {Minutes} */
  let minutes;
  /** The week as it was when a drag began, and that drag's day and hour. @type {{before: Minutes, day: number, hour: number} | undefined} */
  let drag;

  /** @param {Minutes} next */
  function show(next, windows = windowsOf(next)) {
    minutes = next;
    fill(days, ...minutes.map((day) => el("div", { className: "day" }, ...spansOf(day).map(bar))));
    typed.value = windows.join("\n");
  }
  function begin() {
    const zone = place.value;
    const week = new Map(Object.entries(status.armed_weeks ?? {})).get(zone);
    const windows = zone ? new Map(Object.entries(status.armed_zones ?? {})).get(zone) : status.armed_hours;
    show(minutesWhere((day, minute) => week?.[day].some(([from, to]) => from <= minute && minute < to) ?? false), windows);
  }
  /** @param {PointerEvent} event */
  function locate({ clientX, clientY }) {
    const { left, top, width, height } = days.getBoundingClientRect();
    return { day: Math.floor((7 * (clientX - left)) / width), hour: Math.floor((24 * (clientY - top)) / height) };
  }
  /** A drag arms its box of hours or, if it began on an armed one, clears it. @param {PointerEvent} event */
  function paint(event) {
    if (!drag) return;
    const [from, to] = [drag, locate(event)];
    const arms = !from.before[from.day]?.[60 * from.hour];
    show(minutesWhere((day, minute) => (isBetween(day, from.day, to.day) && isBetween(Math.floor(minute / 60), from.hour, to.hour) ? arms : from.before[day][minute])));
  }
  days.onpointerdown = (event) => {
    drag = { before: minutes, ...locate(event) };
    days.setPointerCapture(event.pointerId);
    paint(event);
  };
  days.onpointermove = paint;
  days.onlostpointercapture = () => {
    drag = undefined;
  };

  async function save() {
    const windows = typed.value.split("\n").filter((line) => line.trim());
    await change(camera, place.value ? { armed_zones: { [place.value]: windows } } : { armed_hours: windows });
    close();
  }
  /** @param {string} label @param {(minute: number) => boolean} isArmed */
  const preset = (label, isArmed) => button(label, () => show(minutesWhere((_, minute) => isArmed(minute))));
  begin();
  return form("Save the hours", save, close, status.zones.length > 0 && el("label", {}, "Where", place),
    el("div", { className: "buttons" }, preset("Nights", (minute) => minute < 6 * 60 || minute >= 22 * 60), preset("Always", () => true), preset("Never", () => false)),
    el("div", { className: "planner", ariaHidden: "true" }, el("div", { className: "names" }, ...dayNames.map((name) => el("small", {}, name))),
      el("div", { className: "clock" }, ...[0, 3, 6, 9, 12, 15, 18, 21].map((hour) => el("small", {}, `${hour}:00`))), days),
    el("label", {}, "Drag over the week, or type a window on each line", typed));
}

/** @param {string} camera */
export function hoursPanel(camera) {
  const weeks = armedWeeks();
  const editing = el("div");
  const back = button("Clear what was drawn", () => change(camera, { revert: ["armed_hours"] }), "quiet");
  const buttons = el("div", { className: "buttons" }, button("Draw the armed hours", () => fill(editing, editor(camera, () => fill(editing)))), back);
  /** @param {Status} status */
  function draw(status) {
    weeks.draw(status);
    back.hidden = !("armed_hours" in status.configured);
    buttons.hidden = editing.hasChildNodes();
  }
  return { node: el("section", { className: "hours-panel" }, weeks.node, buttons, editing), draw };
}
