import { get, poll } from "./api.js";
import { el, fill } from "./dom.js";

/** From blue through green to yellow, ever lighter. @param {number} share @param {number} opacity */
const colour = (share, opacity) => `oklch(${0.42 + 0.5 * share} 0.16 ${285 - 185 * share} / ${opacity})`;

/**
 * Paints what has been learned, one pixel to a block.
 * @param {string} camera @param {() => string} view @param {AbortSignal} signal
 */
export function habitsLayer(camera, view, signal) {
  const canvas = el("canvas", { hidden: true });
  const legend = el("p", { className: "legend" });
  const ramp = el("span", { className: "ramp" });
  ramp.style.background = `linear-gradient(to right, ${[0, 0.25, 0.5, 0.75, 1].map((share) => colour(share, 1))})`;

  async function paint() {
    const shown = () => view() === "traffic" || view() === "speed";
    /** @type {{cols: number, rows: number, traffic: number[], speed: number[]} | undefined} */
    const habits = shown() ? await get(`cameras/${camera}/habits`) : undefined;
    canvas.hidden = !habits || !shown();
    if (!habits || !shown()) return void fill(legend, shown() && "Nothing has been learned yet.");

    // A speed means little where nothing has moved.
    const used = [...habits.traffic.keys()].filter((cell) => habits.traffic[cell] > 0.02);
    const speeds = used.map((cell) => habits.speed[cell]);
    const [slowest, fastest] = [Math.floor(Math.min(...speeds)), Math.floor(Math.max(...speeds)) + 1];
    Object.assign(canvas, { width: habits.cols, height: habits.rows });
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    for (const cell of used) {
      const share = view() === "speed" ? (habits.speed[cell] - slowest) / (fastest - slowest) : habits.traffic[cell];
      pen.fillStyle = colour(share, 0.75);
      pen.fillRect(cell % habits.cols, Math.floor(cell / habits.cols), 1, 1);
    }
    if (view() === "speed") fill(legend, `${slowest}`, ramp, `${fastest} pixels a second`);
    else fill(legend, "Seldom", ramp, "Often");
  }
  poll(signal, 3000, paint);
  return { canvas, legend, paint };
}
