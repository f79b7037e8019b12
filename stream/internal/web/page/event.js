// One event: how it is described anywhere, and the dialog that the URL opens on it.
import { get, poll, Refusal } from "./api.js";
import { unmark } from "./controls.js";
import { attempt, button, el, fill, onChange, setText, stepButton } from "./dom.js";
import { capitalised, span, when } from "./format.js";
import { go, param } from "./route.js";
import { markNormal, statusOf } from "./store.js";

/** @import { Anomaly, Evidence, View } from "./types.js" */

/** The URL changes with the evidence. @param {string} id @param {Evidence} evidence @param {keyof Evidence} kind */
const evidenceURL = (id, evidence, kind) => `api/events/${encodeURIComponent(id)}/${kind}?${encodeURIComponent(evidence[kind] ?? "")}`;

/** @param {string} id @param {Evidence} evidence @param {keyof Evidence} kind @param {string} alt */
export function picture(id, evidence, kind, alt) {
  const missing = () => el("span", { className: "hint" }, "No picture is kept");
  if (!evidence[kind]) return missing();
  const image = el("img", { loading: "lazy", src: evidenceURL(id, evidence, kind), alt });
  image.onerror = () => image.replaceWith(missing());
  return image;
}

/** @param {Anomaly} event */
const markOf = (event) => statusOf(event.camera)?.normal.find((mark) => mark.event_id === event.event_id);

/** Returns each tag's class and text. @param {Anomaly} event */
export const tags = (event) => [
  ...(event.ended_at ? [] : [["badge anomaly", "now"]]),
  ...(markOf(event) ? [["badge watching", "normal"]] : []),
  ...(event.zones ?? []).map((zone) => ["key zone", zone]),
];

/** @param {Anomaly} event */
export function particulars({ camera, started_at, ended_at, score }) {
  const length = ended_at ? span(Math.max(1, (Date.parse(ended_at) - Date.parse(started_at)) / 1000)) : "going on";
  return `${camera} · ${when(started_at)} · ${length} · score ${score.toFixed(1)}`;
}

/** @param {string} caption */
function figure(caption) {
  const screen = el("div", { className: "screen" });
  const label = el("figcaption", {}, caption);
  return { node: el("figure", {}, screen, label), screen, label };
}

/** Arrivals and removals are told by comparing two pictures. */
const lastingKinds = ["stays_too_long", "gone"];

/** @param {keyof Evidence} kind @param {string} caption @param {string} [ifLasting] the caption for those kinds */
function still(kind, caption, ifLasting = caption) {
  const { node, screen, label } = figure(caption);
  const show = onChange((/** @type {[string, Evidence, string]} */ [id, evidence, text]) => {
    fill(screen, picture(id, evidence, kind, text));
    setText(label, text);
  });
  const draw = (/** @type {Anomaly} */ { event_id, evidence, reason }) =>
    show([event_id, { [kind]: evidence?.[kind] }, lastingKinds.includes(reason.kind) ? ifLasting : caption]);
  return { node, draw };
}

function player() {
  const { node, screen } = figure("The clip");
  const say = (/** @type {string} */ text) => fill(screen, el("span", { className: "hint" }, text));
  const show = onChange((/** @type {{src?: string, text?: string}} */ { src, text }) => {
    const onerror = () => say("The clip is gone, or cannot be played here");
    if (text) say(text);
    else fill(screen, el("video", { src, controls: true, autoplay: true, muted: true, loop: true, playsInline: true, ariaLabel: "The clip", onerror }));
  });
  const draw = (/** @type {Anomaly} */ { event_id, evidence, ended_at }) =>
    show(evidence?.clip ? { src: evidenceURL(event_id, evidence, "clip") } : { text: ended_at ? "No clip is kept" : "The clip is being recorded" });
  return { node, draw };
}

/** @type {Record<string, number>} */
const stepKeys = { j: 1, k: -1, ArrowRight: 1, ArrowLeft: -1 };

/** @param {() => View | undefined} view @param {AbortSignal} signal */
export function eventDialog(view, signal) {
  /** @type {Anomaly | undefined} */
  let event;
  let asked = "";
  let failure = "";

  /** @param {number} by */
  async function step(by) {
    const from = param("event");
    const to = await view()?.step?.(from, by);
    if (to) go({ event: to }, from !== "");
  }
  async function toggleMark() {
    if (event && markOf(event)) await unmark(event.camera, event.event_id);
    else if (event) await markNormal(event.camera, event.event_id, true);
  }

  const title = el("h2");
  const about = el("small");
  const parts = [
    still("usual", "How it usually looks", "Before"), still("snapshot", "How it looked then", "After"),
    still("crop", "Close up"), player(),
  ];
  const mark = button("", toggleMark);
  const excuses = el("p", { className: "hint", role: "status" });
  const saveClip = el("a", {}, "Save the clip");
  const link = el("a", {}, "Link to this event");
  const body = el("div", {}, el("div", { className: "buttons" }, mark, saveClip, link), excuses, el("div", { className: "media" }, ...parts.map((part) => part.node)));
  const dialog = el("dialog", { className: "panel", ariaLabel: "Event" },
    el("div", { className: "row" }, el("div", { ariaLive: "polite" }, title, about), el("div", { className: "buttons" },
      stepButton("Previous", () => step(-1), "quiet"), stepButton("Next", () => step(1), "quiet"), button("Close", () => go({ event: "" }, true), "quiet"))),
    body);
  dialog.oncancel = () => go({ event: "" }, true);
  signal.addEventListener("abort", () => dialog.remove());
  addEventListener("keydown", (press) => {
    const isTyping = press.target instanceof Element && press.target.matches("input, select, video");
    const by = press.key.length === 1 || dialog.open ? stepKeys[press.key] : 0;
    if (by && !isTyping && !press.ctrlKey && !press.metaKey && !press.altKey) attempt(() => step(by));
  }, { signal });

  async function load() {
    const id = asked;
    if (!id) return;
    const answer = await get(`events/${encodeURIComponent(id)}`).catch((error) => error);
    if (id !== asked) return;
    failure = answer instanceof Refusal || (answer instanceof Error && !event) ? answer.message : "";
    if (!(answer instanceof Error)) event = answer;
    draw();
  }

  function draw() {
    if (asked !== param("event")) {
      asked = param("event");
      event = undefined;
      failure = "";
      load();
    }
    if (!asked || signal.aborted) {
      dialog.close();
      dialog.remove(); // which stops its clip
      return;
    }
    if (!dialog.open) document.body.appendChild(dialog).showModal();
    body.classList.toggle("waiting", !event);
    setText(title, capitalised(failure || event?.reason.text || "loading"));
    setText(about, event ? [particulars(event), ...(event.zones ?? [])].join(" · ") : "");
    if (!event) return;
    for (const part of parts) part.draw(event);
    setText(mark, markOf(event) ? "Undo “This is normal”" : "This is normal");
    mark.classList.toggle("primary", !markOf(event));
    setText(excuses, markOf(event)?.excuses ?? "");
    link.href = `#/events?event=${encodeURIComponent(event.event_id)}`;
    saveClip.hidden = !event.evidence?.clip;
    saveClip.href = evidenceURL(event.event_id, event.evidence ?? {}, "clip");
    saveClip.download = `${event.camera}-${event.started_at.slice(0, 19).replaceAll(":", "")}Z.mp4`;
  }
  poll(signal, 1000, load);
  return { draw };
}
