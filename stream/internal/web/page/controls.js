import { change, get, markNormal } from "./api.js";
import { attempt, button, el, fill, onChange, when } from "./dom.js";

/** @typedef {import("./api.js").Status} Status */

/** @param {string} label @param {number} value @param {(value: number) => unknown} set */
function slider(label, value, set) {
  const shown = el("output", {}, value.toFixed(2));
  const input = el("input", { type: "range", min: "0", max: "1", step: "0.01", value: String(value), name: label });
  input.oninput = () => fill(shown, input.valueAsNumber.toFixed(2));
  input.onchange = () => attempt(() => set(input.valueAsNumber));
  return el("label", { className: "slider" }, el("span", { className: "row" }, label, shown), input);
}

/** Redraws a part, and leaves the keyboard on the slider that had it. @param {HTMLElement} part @param {...import("./dom.js").Child} children */
function redraw(part, ...children) {
  const focused = [...part.querySelectorAll("input")].findIndex((input) => input.matches(":focus"));
  fill(part, ...children).querySelectorAll("input")[focused]?.focus({ preventScroll: true });
}

/**
 * The panel beside a camera, and the bar that guides a drawing.
 * @param {string} camera @param {ReturnType<typeof import("./shapes.js").shapesLayer>} shapes
 */
export function controls(camera, shapes) {
  const [arming, tuning, areas, marks] = [el("section"), el("section"), el("section"), el("section")];
  const bar = el("div", { className: "drawing-bar", hidden: true });
  /** Another viewer may have changed the lists. @param {(status: Status) => object} edit */
  const amend = async (edit) => change(camera, edit(await get(`cameras/${camera}`)));

  /** @param {"mask" | "zone"} kind */
  async function draw(kind) {
    const name = el("input", { placeholder: "Zone name", ariaLabel: "Zone name", maxLength: 100 });
    const drawn = shapes.draw();
    await Promise.resolve(); // a drawing that this one replaces hides the bar first
    fill(bar, kind === "zone" && name, el("span", {}, "Drag a box, or tap each corner."),
      button("Finish", shapes.finish, "primary"), button("Cancel", shapes.cancel)).hidden = false;
    const polygon = await drawn;
    bar.hidden = true;
    if (!polygon) return;
    await amend(({ ignore, zones }) => {
      if (kind === "mask") return { ignore: [...ignore, polygon] };
      let number = zones.length + 1;
      while (zones.some((zone) => zone.name === `Zone ${number}`)) number++;
      return { zones: [...zones, { name: name.value.trim() || `Zone ${number}`, polygon }] };
    });
  }

  /** @param {import("./api.js").Polygon} polygon @param {number} i */
  const maskRow = (polygon, i) => el("li", { className: "row" }, el("span", { className: "key mask" }, `Mask ${i + 1}`),
    button("Remove", () => amend(({ ignore }) => ({ ignore: ignore.filter((other) => `${other}` !== `${polygon}`) })), "quiet"));

  /** @param {import("./api.js").Zone} zone @param {number} inherited */
  const zoneRow = ({ name, sensitivity }, inherited) => el("li", {},
    el("div", { className: "row" }, el("span", { className: "key zone" }, name),
      button("Remove", () => amend(({ zones }) => ({ zones: zones.filter((zone) => zone.name !== name) })), "quiet")),
    slider("Sensitivity here", sensitivity ?? inherited, (own) =>
      amend(({ zones }) => ({ zones: zones.map((zone) => (zone.name === name ? { ...zone, sensitivity: own } : zone)) }))));

  /** @typedef {Pick<Status, "sensitivity" | "ignore" | "zones" | "overridden">} Settings */
  const showSettings = onChange((/** @type {Settings} */ { sensitivity, ignore, zones, overridden }) => {
    redraw(tuning, slider("Sensitivity", sensitivity, (value) => change(camera, { sensitivity: value })),
      el("p", { className: "hint" }, "Higher finds more, and raises more false alarms."));
    redraw(areas, el("h2", {}, "Masks and zones"),
      el("p", { className: "hint" }, "Nothing counts in a mask. Alerts name the zones that they touch."),
      el("ul", {}, ...ignore.map(maskRow), ...zones.map((zone) => zoneRow(zone, sensitivity))),
      el("div", { className: "buttons" }, button("Draw mask", () => draw("mask")), button("Draw zone", () => draw("zone")),
        overridden && button("Reset", () => confirm("Return sensitivity, masks and zones to those configured?") && change(camera, { reset: true }), "quiet")));
  });
  const showArming = onChange((/** @type {Pick<Status, "armed" | "snoozed_until">} */ { armed, snoozed_until }) =>
    fill(arming, el("div", { className: "buttons" }, button(armed ? "Disarm" : "Arm", () => change(camera, { armed: !armed })),
      button(snoozed_until ? "End snooze" : "Snooze for an hour", () => change(camera, { snooze_seconds: snoozed_until ? 0 : 3600 }))),
    el("p", { className: "hint" }, snoozed_until ? `Snoozed until ${when(snoozed_until)}.` : armed ? "Armed: any movement alerts." : "Only what is unusual alerts.")));
  const showMarks = onChange((/** @type {Status["normal"]} */ normal) =>
    fill(marks, el("h2", {}, "Marked normal"),
      normal.length === 0 && el("p", { className: "hint" }, "Mark an event normal, and its kind stops alerting."),
      el("ul", {}, ...normal.map((mark) => el("li", { className: "row", title: mark.excuses }, el("span", {}, mark.reason, el("small", {}, when(mark.started_at))),
        button("Undo", () => markNormal(camera, mark.event_id, false), "quiet"))))));

  const temporary = el("section", { className: "hint", hidden: true }, "Changes last until oddcam stops. Start it with ", el("code", {}, "--state"), " to keep them.");
  return {
    node: el("aside", { className: "panel" }, arming, tuning, areas, marks, temporary),
    bar,
    /** @param {Status} status @param {import("./api.js").Overview} overview */
    update({ sensitivity, ignore, zones, overridden, normal, armed, snoozed_until }, overview) {
      showArming({ armed, snoozed_until });
      showSettings({ sensitivity, ignore, zones, overridden });
      showMarks(normal);
      temporary.hidden = !overview.temporary;
    },
  };
}
