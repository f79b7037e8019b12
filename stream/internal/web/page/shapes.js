import { el, fill, onChange, svg } from "./dom.js";

/** @typedef {import("./api.js").Polygon} Polygon */

/** A press that moves less than this share of the picture is a tap. */
const slop = 0.03;

/** @param {Polygon} polygon @param {string} kind */
const outline = (polygon, kind) => svg("polygon", { points: polygon.join(" "), class: kind });

/** @param {[number, number]} corner @param {string} className @param {string} text */
function pin([x, y], className, text = "") {
  const node = el("span", { className }, text);
  Object.assign(node.style, { left: `${100 * x}%`, top: `${100 * y}%` });
  return node;
}

/** Shows masks and zones over a picture, and lets the user draw one more. */
export function shapesLayer() {
  const [saved, draft, names, corners] = [svg("g"), svg("g"), el("div"), el("div")];
  const node = el("div", { className: "shapes" }, svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" }, saved, draft), names, corners);
  /** @type {Polygon} */
  let tapped = [];
  /** @type {[number, number] | undefined} */
  let pressed;
  /** @type {((polygon?: Polygon) => void) | undefined} */
  let resolve;

  /** @param {PointerEvent} event @returns {[number, number]} */
  function locate(event) {
    const box = node.getBoundingClientRect();
    // Near an edge means the edge, which is hard to hit.
    const share = (/** @type {number} */ x) => (x < 0.015 ? 0 : x > 0.985 ? 1 : Number(x.toFixed(4)));
    return [share((event.clientX - box.left) / box.width), share((event.clientY - box.top) / box.height)];
  }
  /** @param {[number, number]} to @returns {Polygon | undefined} */
  function dragged([x, y]) {
    if (!pressed || tapped.length > 0 || Math.min(Math.abs(x - pressed[0]), Math.abs(y - pressed[1])) < slop) return;
    return [pressed, [x, pressed[1]], [x, y], [pressed[0], y]];
  }
  /** @param {Polygon} polygon */
  function sketch(polygon) {
    fill(draft, outline(polygon, "draft"));
    fill(corners, ...tapped.map((corner) => pin(corner, "corner")));
  }
  /** @param {Polygon} [polygon] */
  function end(polygon) {
    resolve?.(polygon);
    [resolve, pressed, tapped] = [undefined, undefined, []];
    node.classList.remove("drawing");
    sketch([]);
  }

  node.onpointerdown = (event) => {
    if (!resolve) return;
    pressed = locate(event);
    node.setPointerCapture(event.pointerId);
  };
  node.onpointermove = (event) => resolve && sketch(dragged(locate(event)) ?? [...tapped, locate(event)]);
  node.onpointerup = (event) => {
    if (!pressed) return;
    const [x, y] = locate(event);
    const box = dragged([x, y]);
    pressed = undefined;
    if (box) return end(box);
    if (tapped.length >= 3 && Math.hypot(x - tapped[0][0], y - tapped[0][1]) < slop) return end(tapped);
    tapped.push([x, y]);
    sketch(tapped);
  };

  const show = onChange((/** @type {Pick<import("./api.js").Status, "ignore" | "zones">} */ { ignore, zones }) => {
    fill(saved, ...ignore.map((polygon) => outline(polygon, "mask")), ...zones.map((zone) => outline(zone.polygon, "zone")));
    fill(names, ...ignore.map((polygon, i) => pin(topmost(polygon), "name mask", `Mask ${i + 1}`)),
      ...zones.map((zone) => pin(topmost(zone.polygon), "name zone", zone.name)));
  });
  return {
    node,
    update: (/** @type {import("./api.js").Status} */ { ignore, zones }) => show({ ignore, zones }),
    /** Resolves to undefined if cancelled. @returns {Promise<Polygon | undefined>} */
    draw() {
      end();
      node.classList.add("drawing");
      node.scrollIntoView({ block: "nearest" });
      return new Promise((done) => {
        resolve = done;
      });
    },
    finish() {
      if (tapped.length < 3) throw new Error("A shape needs three corners.");
      end(tapped);
    },
    cancel: () => end(),
  };
}

/** Returns the corner nearest to the top left. @param {Polygon} polygon */
const topmost = (polygon) => polygon.reduce((a, b) => (b[0] + b[1] < a[0] + a[1] ? b : a));
