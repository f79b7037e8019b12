// Draws one shape over a picture, or changes one, by pointer or by keyboard.
import { attempt, button, el, fill, setText } from "./dom.js";
import { outline, pin, sheet } from "./shapes.js";

/** @import { Corner, Polygon } from "./types.js" */
/** With a name it is a zone. If save fails, the drawing stays. @typedef {{polygon?: Polygon, name?: string, save: (polygon: Polygon, name: string) => unknown}} Job */

/** A press that moves fewer pixels is a tap. */
const slop = 8;
/** A box is at least this share of the picture each way, and a key moves a corner by as much. */
const leastStep = 0.01;
/** @type {Record<string, Corner>} */
const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {number} x */
const clamp = (x) => Number(Math.min(Math.max(x, 0), 1).toFixed(4));

/** @param {Corner} from @param {Corner} to @returns {Polygon} */
function box(from, to) {
  const [x, y] = to.map((end, i) => (Math.abs(end - from[i]) >= leastStep ? end : clamp(from[i] + (from[i] < 0.5 ? leastStep : -leastStep))));
  return [from, [x, from[1]], [x, y], [from[0], y]];
}

/** @param {Corner} point @param {Corner} from @param {Corner} to @param {number} aspect */
function distanceToEdge(point, from, to, aspect) {
  const [x, y, dx, dy] = [aspect * (point[0] - from[0]), point[1] - from[1], aspect * (to[0] - from[0]), to[1] - from[1]];
  const along = Math.min(Math.max((x * dx + y * dy) / (dx * dx + dy * dy) || 0, 0), 1);
  // Beyond a corner both of its edges are as near. It joins the one that it is more squarely beside.
  return Math.hypot(x - along * dx, y - along * dy) - (1e-6 * Math.abs(x * dy - y * dx)) / (Math.hypot(dx, dy) || 1);
}

/** Returns the index that a new corner takes in the nearest edge. @param {Polygon} polygon @param {Corner} corner @param {number} aspect */
function nearestEdge(polygon, corner, aspect) {
  const distances = polygon.map((from, i) => distanceToEdge(corner, from, polygon[(i + 1) % polygon.length], aspect));
  return distances.indexOf(Math.min(...distances)) + 1;
}

/** @param {AbortSignal} signal */
export function shapeEditor(signal) {
  const draft = outline([], "draft");
  const handles = el("div");
  const layer = el("div", { className: "shapes drawing", hidden: true }, sheet(draft), handles);
  const name = el("input", { placeholder: "Zone name", ariaLabel: "Zone name", maxLength: 100 });
  const hint = el("span");
  const start = button("Start from a box", () => {
    isWhole = true;
    show(box([0.3, 0.3], [0.7, 0.7]));
    handles.querySelector("button")?.focus();
  });
  const remove = button("Remove the corner", () => removeCorner(chosen));
  const bar = el("div", { className: "drawing-bar", hidden: true }, name, hint, start, remove, button("Save", save, "primary"), button("Cancel", close));
  /** @type {Job | undefined} */
  let job;
  /** @type {Polygon} */
  let corners = [];
  /** @type {Element | null} */
  let opener = null;
  /** The press that is under way, with the corner that it began on or −1. @type {{event: PointerEvent, corner: number} | undefined} */
  let press;
  let saving = false;
  /** The corner that was last touched, or −1. */
  let chosen = -1;
  /** A shape that is being tapped out takes its corners in order. */
  let isWhole = false;

  /** @param {Polygon} polygon */
  function show(polygon) {
    corners = polygon;
    draft.setAttribute("points", corners.join(" "));
    if (handles.children.length !== corners.length) fill(handles, ...corners.map((_, i) => handle(i)));
    corners.forEach((corner, i) => {
      pin(/** @type {HTMLElement} */ (handles.children[i]), corner).classList.toggle("chosen", i === chosen);
    });
    start.hidden = corners.length > 0;
    remove.hidden = corners.length === 0;
    remove.disabled = chosen < 0 || corners.length <= 3;
    setText(hint, corners.length > 0 ? "Move the corners, or tap to add one." : "Drag a box, or tap each corner.");
  }

  /** @param {number} i */
  function choose(i) {
    chosen = i;
    show(corners);
  }

  /** @param {Corner} corner */
  function addCorner(corner) {
    chosen = isWhole ? nearestEdge(corners, corner, layer.clientWidth / layer.clientHeight) : corners.length;
    show(corners.toSpliced(chosen, 0, corner));
  }

  /** @param {number} i */
  function removeCorner(i) {
    if (corners.length <= 3) throw new Error("A shape needs three corners.");
    chosen = -1;
    show(corners.toSpliced(i, 1));
    handles.querySelector("button")?.focus({ preventScroll: true });
  }

  /** @param {number} i */
  function handle(i) {
    const onkeydown = (/** @type {KeyboardEvent} */ event) => {
      if (event.key === "Delete" || event.key === "Backspace") attempt(() => removeCorner(i));
      const by = arrows[event.key];
      if (!by) return;
      event.preventDefault();
      const step = event.shiftKey ? 10 * leastStep : leastStep;
      show(corners.with(i, [clamp(corners[i][0] + by[0] * step), clamp(corners[i][1] + by[1] * step)]));
    };
    return el("button", { type: "button", className: "corner", ariaLabel: `Corner ${i + 1}: the arrow keys move it, and Delete removes it`, onkeydown, onfocus: () => choose(i) });
  }

  async function save() {
    if (saving) return;
    if (corners.length < 3) throw new Error("A shape needs three corners.");
    saving = true;
    try {
      await job?.save(corners, name.value.trim());
      close();
    } finally {
      saving = false;
    }
  }

  function close() {
    if (job && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
    job = undefined;
    press = undefined;
    bar.hidden = true;
    layer.hidden = true;
  }

  /** @param {PointerEvent} event @returns {Corner} */
  function locate(event) {
    const { left, top, width, height } = layer.getBoundingClientRect();
    // Near an edge means the edge, which is hard to hit.
    const share = (/** @type {number} */ x) => (x < 0.015 ? 0 : x > 0.985 ? 1 : clamp(x));
    return [share((event.clientX - left) / width), share((event.clientY - top) / height)];
  }
  /** @param {PointerEvent} from @param {PointerEvent} to */
  const isDrag = (from, to) => Math.hypot(to.clientX - from.clientX, to.clientY - from.clientY) >= slop;

  layer.onpointerdown = (event) => {
    press = { event, corner: [...handles.children].indexOf(/** @type {Element} */ (event.target)) };
    if (press.corner >= 0) choose(press.corner);
    layer.setPointerCapture(event.pointerId);
  };
  layer.onpointermove = (event) => {
    if (!press || !isDrag(press.event, event)) return;
    if (press.corner >= 0) show(corners.with(press.corner, locate(event)));
    else if (corners.length === 0) draft.setAttribute("points", box(locate(press.event), locate(event)).join(" "));
  };
  layer.onpointerup = (event) => {
    if (!press) return;
    const { event: began, corner } = press;
    press = undefined;
    const dragged = isDrag(began, event);
    const isBox = dragged && corners.length === 0;
    isWhole ||= isBox;
    if (isBox) show(box(locate(began), locate(event)));
    else if (!dragged && corner < 0) addCorner(locate(event));
    // A new shape is finished by its box, or by a tap on its first corner.
    if (isBox || (!dragged && corner === 0 && !isWhole)) attempt(save);
  };
  name.onkeydown = (event) => {
    if (event.key === "Enter" && corners.length > 0) attempt(save);
  };
  addEventListener("keydown", (event) => event.key === "Escape" && close(), { signal });

  return {
    bar, layer,
    /** @param {Job} next */
    open(next) {
      job = next;
      chosen = -1;
      isWhole = Boolean(next.polygon);
      opener = document.activeElement;
      name.hidden = next.name === undefined;
      name.value = next.name ?? "";
      bar.hidden = false;
      layer.hidden = false;
      show(next.polygon ?? []);
      bar.scrollIntoView({ block: "start" });
      (name.hidden ? (handles.querySelector("button") ?? start) : name).focus({ preventScroll: true });
    },
  };
}
