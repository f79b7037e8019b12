// The panels beside a camera, but for its masks and zones.
import { button, el, fill, onChange, setText, toast } from "./dom.js";
import { when } from "./format.js";
import { linkTo } from "./route.js";
import { slider } from "./slider.js";
import { change, edit, markNormal, statusOf, store } from "./store.js";
import { armedWeeks } from "./week.js";

/** @import { Mark, Settings, Status } from "./types.js" */

/**
 * Says that a setting is not the configured one, with the way back.
 * @param {string} camera @param {keyof Settings} name @param {string} what
 */
export function overrideNote(camera, name, what) {
  const text = el("span");
  const back = button("Use that", async () => toast(`Returned to the configured ${what}.`, await edit(camera, name, () => undefined)), "quiet");
  back.ariaLabel = `Use the configured ${what}`;
  const node = el("p", { className: "override row" }, text, back);
  /** @param {Status} status @param {string} configured */
  const draw = (status, configured) => {
    // Masks and zones that were only ever drawn here hide nothing of the config's.
    node.hidden = `${status.configured[name] ?? ""}` === "";
    setText(text, `Changed here. The config has ${configured}.`);
  };
  return { node, draw };
}

/** @param {string} camera @param {(sensitivity: number) => string} raisedAt */
export function sensitivityPanel(camera, raisedAt) {
  const hint = el("p", { className: "hint" });
  const note = overrideNote(camera, "sensitivity", "sensitivity");
  const save = async (/** @type {number} */ value) => toast(`Sensitivity is ${value.toFixed(2)}.`, await edit(camera, "sensitivity", () => value));
  const control = slider("Sensitivity", save, (value) => setText(hint, `Higher finds more, and raises more false alarms. ${raisedAt(value)}`));
  return {
    node: el("section", {}, control.node, hint, note.node),
    /** @param {Status} status */
    draw(status) {
      control.draw(status.sensitivity);
      note.draw(status, status.configured.sensitivity?.toFixed(2) ?? "");
    },
  };
}

/** @param {Status} status */
function describeArming({ arming_text, armed_until, snoozed_until }) {
  if (store.staleSince) return "oddcam is not answering, so this camera may not be armed.";
  return [
    arming_text,
    snoozed_until && `Snoozed until ${when(snoozed_until)}.`,
    armed_until && `Switched by hand, until ${when(armed_until)}.`,
  ].filter(Boolean).join(" ");
}

/** @param {string} camera */
export function armingPanel(camera) {
  const arm = button("", () => change(camera, { armed: !statusOf(camera)?.armed }));
  const snooze = button("", () => change(camera, { snooze_seconds: statusOf(camera)?.snoozed_until ? 0 : 3600 }));
  const whole = button("Arm all", () => change(camera, { armed: true }));
  const weeks = armedWeeks();
  const back = button("Follow the config", () => change(camera, { revert: ["armed"] }), "quiet");
  const hint = el("p", { className: "hint" });
  return {
    node: el("section", {}, el("div", { className: "buttons" }, arm, whole, snooze, back), hint, weeks.node),
    /** @param {Status} status */
    draw(status) {
      setText(arm, status.armed ? "Disarm" : "Arm");
      setText(snooze, status.snoozed_until ? "End snooze" : "Snooze for an hour");
      setText(hint, describeArming(status));
      weeks.draw(status);
      whole.hidden = !status.armed_in;
      back.hidden = !("armed" in status.configured);
    },
  };
}

/** Takes a mark back, and says what follows. @param {string} camera @param {string} event */
export async function unmark(camera, event) {
  const { normal } = await markNormal(camera, event, false);
  const others = normal.length === 1 ? "the other mark" : `one of the ${normal.length} other marks`;
  toast(normal.length === 0 ? "Events like this will alert again." : `The mark is removed. Events like this will alert again, unless ${others} excuses them.`);
}

/** @param {string} camera */
export function marksPanel(camera) {
  const node = el("section", { className: "marks" });
  /** @param {Mark} mark */
  const row = (mark) => el("li", { className: "row" },
    el("span", {}, el("a", { href: linkTo({ event: mark.event_id }) }, mark.reason), el("small", {}, `${when(mark.started_at)}. ${mark.excuses}`)),
    Object.assign(button("Undo", () => unmark(camera, mark.event_id), "quiet"), { ariaLabel: `Undo the mark of ${when(mark.started_at)}` }));
  const show = onChange((/** @type {Mark[]} */ marks) => fill(node, el("h2", {}, "Marked normal"),
    marks.length === 0 && el("p", { className: "hint" }, "Mark an event normal, and its kind stops alerting."), el("ul", {}, ...marks.map(row))));
  return { node, draw: (/** @type {Status} */ status) => show(status.normal) };
}
