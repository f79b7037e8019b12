// What a camera has learned.
import { get, poll } from "./api.js";
import { el, fill, foldedList, onChange, setText } from "./dom.js";
import { count, span } from "./format.js";

/** @import { Habits, Status } from "./types.js" */

/** From blue through green to yellow, ever lighter. @param {number} share @param {number} opacity */
const colour = (share, opacity) => `oklch(${0.42 + 0.5 * share} 0.16 ${285 - 185 * share} / ${opacity})`;

/** Paints one pixel to a block, and returns the legend. @param {HTMLCanvasElement} canvas @param {Habits} habits @param {string} view */
function paint(canvas, habits, view) {
  // A speed means little where nothing has moved.
  const used = [...habits.traffic.keys()].filter((cell) => habits.traffic[cell] > 0.02);
  const speeds = used.map((cell) => habits.speed[cell]);
  const slowest = Math.floor(Math.min(...speeds));
  const fastest = Math.floor(Math.max(...speeds)) + 1;
  Object.assign(canvas, { width: habits.cols, height: habits.rows });
  if (used.length === 0) return ["Almost nothing has moved here."];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  for (const cell of used) {
    pen.fillStyle = colour(view === "speed" ? (habits.speed[cell] - slowest) / (fastest - slowest) : habits.traffic[cell], 0.75);
    pen.fillRect(cell % habits.cols, Math.floor(cell / habits.cols), 1, 1);
  }
  const ramp = el("span", { className: "ramp" });
  ramp.style.background = `linear-gradient(to right, ${[0, 0.25, 0.5, 0.75, 1].map((share) => colour(share, 1))})`;
  return view === "speed" ? [`${slowest}`, ramp, `${fastest} pixels a second`] : ["Seldom", ramp, "Often"];
}

/** @param {number} share @param {number} hour */
const describeHour = (share, hour) => `${hour}:00, ${share < 0 ? "not watched" : `${Math.round(100 * share)}%`}`;

/** @param {number[]} hours */
function hourChart(hours) {
  const bars = hours.map((share, hour) => {
    const bar = el("span", { className: share < 0 ? "unknown" : "", title: describeHour(share, hour) });
    bar.style.height = `${100 * Math.abs(share)}%`;
    return bar;
  });
  return [el("div", { className: "hours", ariaHidden: "true" }, ...bars),
    el("small", { className: "scale", ariaHidden: "true" }, ...[0, 6, 12, 18, 24].map((hour) => el("span", {}, `${hour}:00`)))];
}

/** @param {string} camera @param {() => string} view @param {AbortSignal} signal */
export function habitsParts(camera, view, signal) {
  const canvas = el("canvas", { hidden: true });
  const legend = el("p", { className: "legend" });
  const footage = el("p", { className: "hint" });
  const chart = el("div");
  const figures = foldedList("Usual activity by hour");
  /** @type {Habits | undefined} */
  let habits;
  let answers = 0;
  poll(signal, 3000, async () => {
    habits = await get(`cameras/${camera}/habits`);
    answers++;
  });

  const show = onChange((/** @type {{name: string, answers: number, slow?: boolean}} */ { name, slow }) => {
    const isPainted = name === "traffic" || name === "speed";
    canvas.hidden = !habits || !isPainted || Boolean(slow);
    if (slow) fill(legend, isPainted && "This camera is too slow to show movement.");
    else if (habits && isPainted) fill(legend, ...paint(canvas, habits, name));
    else fill(legend, isPainted && answers > 0 && "Nothing has been learned yet.");
    const hours = habits?.hours?.some((share) => share >= 0) ? habits.hours : [];
    figures.node.hidden = hours.length === 0;
    figures.draw(hours.map(describeHour));
    fill(chart, ...(hours.length > 0 ? hourChart(hours) : []));
  });
  return {
    canvas, legend,
    panel: {
      node: el("section", { className: "learned" }, el("h2", {}, "What it has learned"), footage, figures.node, chart),
      /** @param {Status} status */
      draw(status) {
        setText(footage, `${span(status.history_seconds)} of history.`);
        show({ name: view(), answers, slow: status.slow });
      },
    },
    /** Says what a sensitivity would have raised. @param {number} sensitivity */
    raisedAt(sensitivity) {
      if (!habits?.raised_seconds) return "";
      const raised = habits.raised[Math.round(sensitivity * (habits.raised.length - 1))];
      return `This would have raised about ${count(raised, "event")} in the last ${span(habits.raised_seconds)}.`;
    },
  };
}
