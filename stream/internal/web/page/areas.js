// The list of a camera's masks and zones, and the edits to them.
import { overrideNote } from "./controls.js";
import { arrange, button, el, setText, toast } from "./dom.js";
import { count } from "./format.js";
import { overlaps } from "./shapes.js";
import { slider } from "./slider.js";
import { edit, statusOf } from "./store.js";

/** @import { Polygon, Status, Zone } from "./types.js" */

/**
 * Replaces the item that the user saw, or with undefined removes it.
 * @template T @param {T[]} list @param {(item: T) => boolean} isSeen @param {(item: T) => T | undefined} next
 */
function replace(list, isSeen, next) {
  const at = list.findIndex(isSeen);
  if (at < 0) throw new Error("Someone else has changed or removed it meanwhile, so nothing was changed.");
  const item = next(list[at]);
  return item === undefined ? list.toSpliced(at, 1) : list.with(at, item);
}

/** Says which of a zone and those that it overlaps rules there. @param {Zone} zone @param {Status} status */
function describeOverlaps(zone, { zones, ignore, sensitivity }) {
  const own = zone.sensitivity ?? sensitivity;
  const sentences = zones.filter((other) => other.name !== zone.name && overlaps(zone.polygon, other.polygon)).map((other) => {
    const theirs = other.sensitivity ?? sensitivity;
    if (theirs === own) return `It overlaps ${other.name}, which is as sensitive.`;
    return `Where it overlaps ${other.name}, ${theirs > own ? other.name : zone.name} rules: it is more sensitive.`;
  });
  if (ignore.some((mask) => overlaps(zone.polygon, mask))) sentences.push("Under a mask, nothing counts.");
  return sentences.join(" ");
}

/** @param {Zone[]} zones */
function freeName(zones) {
  let number = zones.length + 1;
  while (zones.some((zone) => zone.name === `Zone ${number}`)) number++;
  return `Zone ${number}`;
}

/** @param {string} camera @param {ReturnType<typeof import("./editor.js").shapeEditor>} editor */
export function areasPanel(camera, editor) {
  /** @param {string} done @param {(masks: Polygon[]) => Polygon[]} next */
  const editMasks = async (done, next) => toast(done, await edit(camera, "ignore", (status) => next(status.ignore)));
  /** @param {string} done @param {(zones: Zone[]) => Zone[]} next */
  const editZones = async (done, next) => toast(done, await edit(camera, "zones", (status) => next(status.zones)));

  const drawMask = () => editor.open({ save: (polygon) => editMasks("The mask is added.", (masks) => [...masks, polygon]) });
  const drawZone = () => editor.open({
    name: "", save: (polygon, name) => editZones("The zone is added.", (zones) => [...zones, { name: name || freeName(zones), polygon }]),
  });

  /** @param {string} kind @param {() => unknown} reshape @param {() => unknown} remove */
  function heading(kind, reshape, remove) {
    const key = el("span", { className: `key ${kind}` });
    const buttons = [button("Edit", reshape, "quiet"), button("Remove", remove, "quiet")];
    const draw = (/** @type {string} */ name) => {
      setText(key, name);
      for (const control of buttons) control.ariaLabel = `${control.textContent} ${name}`;
    };
    return { node: el("div", { className: "row" }, key, ...buttons), draw };
  }

  /** @param {Polygon} polygon */
  function maskRow(polygon) {
    const isSeen = (/** @type {Polygon} */ other) => `${other}` === `${polygon}`;
    const top = heading("mask",
      () => editor.open({ polygon, save: (next) => editMasks("The mask is changed.", (masks) => replace(masks, isSeen, () => next)) }),
      () => editMasks("The mask is removed.", (masks) => replace(masks, isSeen, () => undefined)));
    return { node: el("li", {}, top.node), draw: (/** @type {Polygon} */ _, /** @type {number} */ i) => top.draw(`Mask ${i + 1}`) };
  }

  /** @param {Zone} first */
  function zoneRow({ name, polygon }) {
    const isSeen = (/** @type {Zone} */ other) => other.name === name && `${other.polygon}` === `${polygon}`;
    /** @param {string} done @param {(zone: Zone) => Zone | undefined} next */
    const editZone = (done, next) => editZones(done, (zones) => replace(zones, isSeen, next));
    /** @param {Polygon} reshaped @param {string} renamed */
    const save = (reshaped, renamed) => editZone("The zone is changed.", (zone) => ({ ...zone, name: renamed, polygon: reshaped }));
    function remove() {
      const { zones, armed_zones = {} } = /** @type {Status} */ (statusOf(camera));
      const wasArmed = zones.find(isSeen)?.armed || Object.hasOwn(armed_zones, name);
      return editZone(wasArmed ? `${name} is removed, so that place is no longer armed.` : `${name} is removed.`, () => undefined);
    }
    const top = heading("zone", () => editor.open({ polygon, name, save }), remove);
    const control = slider(`Sensitivity in ${name}`, (sensitivity) => editZone(`${name} has ${sensitivity.toFixed(2)}.`, (zone) => ({ ...zone, sensitivity })));
    const hint = el("small");
    const follow = button("Use the camera's", () => editZone(`${name} has the camera's sensitivity.`, (zone) => ({ ...zone, sensitivity: undefined })), "quiet");
    follow.ariaLabel = `Use the camera's sensitivity in ${name}`;
    top.draw(name);
    return {
      node: el("li", {}, top.node, control.node, follow, hint),
      /** @param {Zone} zone */
      draw(zone) {
        const status = /** @type {Status} */ (statusOf(camera));
        control.draw(zone.sensitivity ?? status.sensitivity);
        follow.hidden = zone.sensitivity === undefined;
        setText(hint, describeOverlaps(zone, status));
      },
    };
  }

  const masks = el("ul");
  const zones = el("ul");
  const showMasks = arrange(masks, (/** @type {Polygon} */ polygon) => `${polygon}`, maskRow);
  const showZones = arrange(zones, (/** @type {Zone} */ zone) => `${zone.polygon} ${zone.name}`, zoneRow);
  const maskNote = overrideNote(camera, "ignore", "masks");
  const zoneNote = overrideNote(camera, "zones", "zones");
  return {
    node: el("section", {}, el("h2", {}, "Masks and zones"), el("p", { className: "hint" }, "Nothing counts in a mask. Alerts name the zones that they touch."),
      masks, maskNote.node, zones, zoneNote.node, el("div", { className: "buttons" }, button("Draw mask", drawMask), button("Draw zone", drawZone))),
    /** @param {Status} status */
    draw(status) {
      showMasks(status.ignore);
      showZones(status.zones);
      maskNote.draw(status, count(status.configured.ignore?.length ?? 0, "mask"));
      zoneNote.draw(status, status.configured.zones?.map((zone) => zone.name).join(", ") ?? "");
    },
  };
}
