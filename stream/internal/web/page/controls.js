// The panels beside a camera, but for its masks and zones.
import { button, el, fill, onChange, setText, toast } from "./dom.js";
import { when } from "./format.js";
import { opening } from "./route.js";
import { slider } from "./slider.js";
import { change, edit, judge, statusOf, store, zoneOf } from "./store.js";

/** @import { Mark, Settings, Status, Verdict } from "./types.js" */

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

/** @param {Status} status */
function describeHours({ sensitivity_during = {}, configured }) {
  const hours = Object.entries(sensitivity_during).map(([window, value]) => `${value.toFixed(2)} during ${window}`).join(", ");
  return hours && `The config has ${hours}. ${"sensitivity" in configured ? "The value set here takes their place." : "Setting a value here takes their place."}`;
}

/** @param {string} camera @param {(sensitivity: number) => string} raisedAt */
export function sensitivityPanel(camera, raisedAt) {
  const hint = el("p", { className: "hint" });
  const during = el("p", { className: "hint" });
  const note = overrideNote(camera, "sensitivity", "sensitivity");
  const save = async (/** @type {number} */ value) => toast(`Sensitivity is ${value.toFixed(2)}.`, await edit(camera, "sensitivity", () => value));
  const control = slider("Sensitivity", save, (value) => setText(hint, `Higher finds more, and raises more false alarms. ${raisedAt(value)}`));
  return {
    node: el("section", {}, control.node, hint, during, note.node),
    /** @param {Status} status */
    draw(status) {
      control.draw(status.sensitivity);
      setText(during, describeHours(status));
      note.draw(status, status.configured.sensitivity?.toFixed(2) ?? "");
    },
  };
}

/** @param {Status} status */
function describeArming({ arming_text, armed_until, away, snoozed_until, muted_until, muted_text, time_zone }) {
  if (store.staleSince) return "oddcam is not answering, so this camera may not be armed.";
  return [
    arming_text,
    snoozed_until && `Snoozed until ${when(snoozed_until, time_zone)}: it is not watching, and records nothing.`,
    muted_until && `Muted until ${when(muted_until, time_zone)}. ${muted_text}`,
    away && "Away: it stays armed until you end that.",
    armed_until && `Switched by hand, until ${when(armed_until, time_zone)}.`,
  ].filter(Boolean).join(" ");
}

/** @param {string} camera @param {string} [like] the event, if it is to cover only what is no more serious */
export const toggleMute = (camera, like) => change(camera, statusOf(camera)?.muted_until ? { mute_seconds: 0 } : { mute_seconds: 3600, mute_like: like });

/** @param {string} camera */
export function armingPanel(camera) {
  const arm = button("", () => change(camera, { armed: !statusOf(camera)?.armed }));
  const snooze = button("", () => change(camera, { snooze_seconds: statusOf(camera)?.snoozed_until ? 0 : 3600 }));
  const mute = button("", () => toggleMute(camera));
  const animals = button("", () => change(camera, { mute_animals: !statusOf(camera)?.mute_animals }));
  const whole = button("Arm all", () => change(camera, { armed: true }));
  const away = button("", () => change(camera, { away: !statusOf(camera)?.away }));
  const back = button("Follow the config", () => change(camera, { revert: ["armed"] }), "quiet");
  const hint = el("p", { className: "hint" });
  return {
    node: el("section", {}, el("div", { className: "buttons" }, arm, whole, away, mute, animals, snooze, back), hint,
      el("small", {}, "Away stays armed, whatever the hours. A mute still records, and lets what is armed through. Snooze and Pause stop watching.")),
    /** @param {Status} status */
    draw(status) {
      setText(arm, status.armed ? "Disarm" : "Arm");
      setText(away, status.away ? "I am back" : "Away");
      setText(animals, status.mute_animals ? "Tell me of animals again" : "No more animals");
      setText(mute, status.muted_until ? "End the mute" : "Mute for an hour");
      setText(snooze, status.snoozed_until ? "End snooze" : "Snooze for an hour");
      setText(hint, describeArming(status));
      whole.hidden = !status.armed_in;
      back.hidden = !("armed" in status.configured);
    },
  };
}

/** Takes a verdict back, and says what follows. @param {string} camera @param {Verdict} verdict @param {string} event */
export async function unmark(camera, verdict, event) {
  const { normal } = await judge(camera, verdict, event, false);
  const others = normal.length === 1 ? "the other mark" : `one of the ${normal.length} other marks`;
  if (verdict === "always") toast("Events like this will alert only if they are unusual.");
  else toast(normal.length === 0 ? "Events like this will alert again." : `The mark is removed. Events like this will alert again, unless ${others} excuses them.`);
}

const verdicts = {
  normal: { heading: "Marked normal", hint: "Mark an event normal, and its kind stops alerting." },
  always: { heading: "Always told", hint: "Press “Always tell me” on an event or a near miss, and its like never becomes usual." },
};

/** @param {string} camera @param {Verdict} verdict */
export function marksPanel(camera, verdict) {
  const node = el("section", { className: `marks ${verdict}` });
  /** @param {Mark} mark */
  function row(mark) {
    const time = when(mark.started_at, zoneOf(camera));
    return el("li", { className: "row" },
      el("span", {}, opening(el("a", {}, mark.reason), mark.event_id), el("small", {}, `${time}. ${mark.excuses ?? ""}`)),
      Object.assign(button("Undo", () => unmark(camera, verdict, mark.event_id), "quiet"), { ariaLabel: `Undo the mark of ${time}` }));
  }
  const show = onChange((/** @type {Mark[]} */ marks) => fill(node, el("h2", {}, verdicts[verdict].heading),
    marks.length === 0 && el("p", { className: "hint" }, verdicts[verdict].hint), el("ul", {}, ...marks.map(row))));
  return { node, draw: (/** @type {Status} */ status) => show(status[verdict]) };
}
