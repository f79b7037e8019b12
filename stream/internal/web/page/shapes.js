import { el, fill, onChange, svg } from "./dom.js";

/** @import { Corner, Polygon, Settings, Status } from "./types.js" */

/** @param {Polygon} polygon @param {string} kind */
export const outline = (polygon, kind) => svg("polygon", { points: polygon.join(" "), class: kind });

/** @param {...SVGElement} shapes */
export const sheet = (...shapes) => svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" }, ...shapes);

/** Puts an element at a corner. @template {HTMLElement} Node @param {Node} node @param {Corner} corner */
export function pin(node, [x, y]) {
  Object.assign(node.style, { left: `${100 * x}%`, top: `${100 * y}%` });
  return node;
}

/** Returns the corner nearest to the top left. @param {Polygon} polygon */
const topmost = (polygon) => polygon.reduce((a, b) => (b[0] + b[1] < a[0] + a[1] ? b : a));

/** Shows masks and zones over a picture. What rules is on top. */
export function shapesLayer() {
  const node = el("div", { className: "shapes" });
  const show = onChange((/** @type {Settings} */ { ignore, zones, sensitivity }) => {
    const rising = zones.toSorted((a, b) => (a.sensitivity ?? sensitivity) - (b.sensitivity ?? sensitivity));
    fill(node, sheet(...rising.map((zone) => outline(zone.polygon, "zone")), ...ignore.map((polygon) => outline(polygon, "mask"))),
      ...rising.map((zone) => pin(el("span", { className: "name zone" }, zone.name), topmost(zone.polygon))),
      ...ignore.map((polygon, i) => pin(el("span", { className: "name mask" }, `Mask ${i + 1}`), topmost(polygon))));
  });
  return { node, draw: (/** @type {Status} */ { ignore, zones, sensitivity }) => show({ ignore, zones, sensitivity }) };
}

/** Shapes are compared on a grid of so many cells each way, about as fine as the detector's. */
const cells = 48;
const pen = /** @type {CanvasRenderingContext2D} */ (el("canvas").getContext("2d"));
/** @type {Map<string, bigint>} */
const covered = new Map();

/** Returns a bit for each cell whose middle is inside. @param {Polygon} polygon */
function cellsOf(polygon) {
  const path = `M${polygon.join(" ")}Z`;
  if (!covered.has(path)) {
    const shape = new Path2D(path);
    const bits = Array.from({ length: cells * cells }, (_, i) =>
      Number(pen.isPointInPath(shape, ((i % cells) + 0.5) / cells, (Math.floor(i / cells) + 0.5) / cells, "evenodd")));
    covered.set(path, BigInt(`0b${bits.join("")}`));
  }
  return covered.get(path) ?? 0n;
}

/** @param {Polygon} a @param {Polygon} b */
export const overlaps = (a, b) => (cellsOf(a) & cellsOf(b)) !== 0n;
