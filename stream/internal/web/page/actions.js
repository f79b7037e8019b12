// What can be done with one event.
import { request } from "./api.js";
import { toggleMute, unmark } from "./controls.js";
import { button, el, setText, toast } from "./dom.js";
import { fileName } from "./format.js";
import { closeEvent } from "./route.js";
import { deleted, eventsChanged } from "./seen.js";
import { judge, statusOf } from "./store.js";

/** @import { Anomaly, Evidence, Verdict } from "./types.js" */

/** @param {string} id */
export const pathOf = (id) => `events/${encodeURIComponent(id)}`;

/** The URL changes with the evidence. @param {string} id @param {Evidence} evidence @param {keyof Evidence} kind */
export const evidenceURL = (id, evidence, kind) => `api/${pathOf(id)}/${kind}?${encodeURIComponent(evidence[kind] ?? "")}`;

/** @param {Anomaly} event @param {Verdict} verdict */
export const markOf = (event, verdict) => statusOf(event.camera)?.[verdict].find((mark) => mark.event_id === event.event_id);

/** @param {() => Promise<unknown>} reload gets the event again */
export function eventActions(reload) {
  /** @type {Anomaly} */
  let event;
  /** The event whose Delete has been pressed once. */
  let doomed = "";

  /** @param {Verdict} verdict */
  const toggle = (verdict) => (markOf(event, verdict) ? unmark(event.camera, verdict, event.event_id) : judge(event.camera, verdict, event.event_id, true));
  async function toggleKeep() {
    await request(`${pathOf(event.event_id)}/keep`, event.kept ? "DELETE" : "PUT");
    eventsChanged();
    await reload();
  }
  async function remove() {
    if (doomed !== event.event_id) {
      doomed = event.event_id;
      return draw(event);
    }
    await request(pathOf(event.event_id), "DELETE");
    deleted.add(event.event_id);
    closeEvent();
    eventsChanged();
    toast("The event and its pictures are deleted.");
  }

  const normal = button("", () => toggle("normal"));
  const always = button("", () => toggle("always"));
  const keep = button("", toggleKeep);
  const mute = button("", () => toggleMute(event.camera, event.event_id));
  const exported = el("a", {}, "Export");
  const saveClip = el("a", {}, "Save the clip");
  const recording = el("a", { rel: "noreferrer", target: "_blank" }, "In Frigate");
  const link = el("a", {}, "Link to this event");
  const deletion = button("", remove, "quiet danger");
  const effect = el("p", { className: "hint", role: "status" });

  /** @param {Anomaly} shown */
  function draw(shown) {
    if (doomed !== shown.event_id) doomed = "";
    event = shown;
    const [isNormal, isWanted] = [markOf(event, "normal"), markOf(event, "always")];
    setText(normal, isNormal ? "Undo “This is normal”" : "This is normal");
    setText(always, isWanted ? "Undo “Always tell me”" : "Always tell me");
    normal.hidden = Boolean(event.near_miss);
    always.hidden = event.reason.kind === "armed";
    (event.near_miss ? always : normal).classList.toggle("primary", !isNormal && !isWanted);
    if (!event.near_miss) always.classList.remove("primary");
    setText(keep, event.kept ? "Stop keeping" : "Keep");
    setText(mute, statusOf(event.camera)?.muted_until ? "End the mute" : "Mute for an hour");
    setText(deletion, doomed ? "Delete it for good" : "Delete");
    deletion.hidden = !event.ended_at;
    setText(effect, [
      isNormal?.excuses, isWanted && "As much of the same at that place always alerts, however usual it becomes.",
      event.kept && "It is kept, and no limit removes it.",
      event.copy_until && "It is no longer kept. For a day, Keep can still bring back all of it.",
    ].filter(Boolean).join(" "));
    exported.href = `api/${pathOf(event.event_id)}/export`;
    link.href = `#/${event.near_miss ? "near-misses" : "events"}?event=${encodeURIComponent(event.event_id)}`;
    recording.hidden = !/^https?:/.test(event.recording_url ?? "");
    recording.href = recording.hidden ? "#" : String(event.recording_url);
    saveClip.hidden = !event.evidence?.clip;
    saveClip.href = evidenceURL(event.event_id, event.evidence ?? {}, "clip");
    saveClip.download = `${event.camera}-${fileName(event.started_at, event.time_zone)}.mp4`;
  }
  return {
    node: el("div", { className: "actions" }, el("div", { className: "buttons" }, normal, always, keep, mute),
      el("div", { className: "buttons" }, exported, saveClip, recording, link, deletion), effect),
    draw,
  };
}
