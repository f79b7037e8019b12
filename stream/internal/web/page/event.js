// One event: how it is described anywhere, and the dialog that the URL opens on it.
import { eventActions, evidenceURL, markOf, pathOf } from "./actions.js";
import { get, poll, Refusal } from "./api.js";
import { attempt, button, el, fill, onChange, setText, stepButton } from "./dom.js";
import { capitalised, span, when } from "./format.js";
import { closeEvent, go, param } from "./route.js";
import { markSeen } from "./seen.js";

/** @import { Anomaly, Evidence, View } from "./types.js" */

/** @param {string} id @param {Evidence} evidence @param {keyof Evidence} kind @param {string} alt */
export function picture(id, evidence, kind, alt) {
  const missing = () => el("span", { className: "hint" }, "No picture is kept");
  if (!evidence[kind]) return missing();
  const image = el("img", { loading: "lazy", src: evidenceURL(id, evidence, kind), alt });
  image.onerror = () => image.replaceWith(missing());
  return image;
}

/** Returns each tag's class and text. @param {Anomaly} event */
export const tags = (event) => [
  ...(event.ended_at ? [] : [["badge anomaly", "now"]]),
  ...(markOf(event, "normal") ? [["badge watching", "normal"]] : []),
  ...(markOf(event, "always") ? [["badge", "always told"]] : []),
  ...(event.labels ?? []).map((label) => ["badge", label]),
  ...(event.kept ? [["badge paused", "kept"]] : []),
  ...(event.muted ? [["badge paused", "muted"]] : []),
  ...(event.walk_test ? [["badge paused", "walk test"]] : []),
  ...(event.zones ?? []).map((zone) => ["key zone", zone]),
];

/** @param {Anomaly} event */
export function particulars({ camera, started_at, ended_at, score, time_zone, near_miss }) {
  const length = ended_at ? span(Math.max(1, (Date.parse(ended_at) - Date.parse(started_at)) / 1000)) : "going on";
  return `${camera} · ${when(started_at, time_zone)} · ${near_miss ? "no alert" : length} · score ${score.toFixed(near_miss ? 2 : 1)}`;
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
  /** The event that has been marked seen since it was opened. */
  let seen = "";
  /** @type {Promise<unknown>} */
  let stepping = Promise.resolve();

  /** Each step waits for the last, which may be turning a page. @param {number} by */
  function step(by) {
    stepping = stepping.catch(() => {}).then(async () => {
      const from = param("event");
      const to = await view()?.step?.(from, by);
      if (to && from === param("event")) go({ event: to }, from !== "");
    });
    return stepping;
  }

  const title = el("h2");
  const about = el("small");
  const parts = [
    still("usual", "How it usually looks", "Before"), still("snapshot", "How it looked then", "After"),
    still("crop", "Close up"), player(),
  ];
  const actions = eventActions(load);
  const body = el("div", {}, actions.node, el("div", { className: "media" }, ...parts.map((part) => part.node)));
  const dialog = el("dialog", { className: "panel", ariaLabel: "Event" },
    el("div", { className: "buttons steps" },
      stepButton("Previous", () => step(-1), "quiet"), stepButton("Next", () => step(1), "quiet"), button("Close", closeEvent, "quiet")),
    el("div", { className: "heading", ariaLive: "polite" }, title, about), body);
  dialog.oncancel = (cancel) => {
    cancel.preventDefault(); // the URL closes it
    closeEvent();
  };
  signal.addEventListener("abort", () => dialog.remove());
  addEventListener("keydown", (press) => {
    const isTyping = press.target instanceof Element && press.target.matches("input, select, textarea, video");
    const by = press.key.length === 1 || dialog.open ? stepKeys[press.key] : 0;
    if (by && !isTyping && !press.ctrlKey && !press.metaKey && !press.altKey) attempt(() => step(by));
  }, { signal });

  async function load() {
    const id = asked;
    if (!id) return;
    const answer = await get(pathOf(id)).catch((error) => error);
    if (id !== asked) return;
    failure = answer instanceof Refusal || (answer instanceof Error && !event) ? answer.message : "";
    if (!(answer instanceof Error)) event = answer;
    else if (answer instanceof Refusal && answer.status === 404) event = undefined;
    draw();
    if (!event || event.seen || seen === id) return;
    await markSeen(id);
    seen = id;
  }

  function draw() {
    if (asked !== param("event")) {
      asked = param("event");
      event = undefined;
      failure = "";
      seen = "";
      load().catch(() => {}); // it is tried again
    }
    if (!asked || signal.aborted) {
      document.body.append(...dialog.querySelectorAll(".toast"));
      dialog.close();
      dialog.remove(); // which stops its clip
      return;
    }
    if (!dialog.open) document.body.appendChild(dialog).showModal();
    body.classList.toggle("waiting", !event);
    setText(title, capitalised(failure || event?.reason.text || "loading"));
    setText(about, event ? [particulars(event), ...(event.zones ?? [])].join(" · ") : "");
    if (!event) return;
    for (const part of [...parts, actions]) part.draw(event);
    parts[0].node.hidden = Boolean(event.near_miss);
  }
  poll(signal, 1000, load);
  return { draw };
}
