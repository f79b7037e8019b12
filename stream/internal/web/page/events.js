import { get, markNormal, poll } from "./api.js";
import { button, el, fill, onChange, toast, when } from "./dom.js";

/**
 * @typedef {import("./api.js").Anomaly} Anomaly
 * @typedef {Anomaly & {normal: boolean}} Listed
 */

/** The name changes with the evidence. @param {Anomaly} event @param {"snapshot" | "clip"} kind */
const evidenceURL = (event, kind) =>
  `api/events/${encodeURIComponent(event.event_id)}/${kind}?${encodeURIComponent(event.evidence?.[kind] ?? "")}`;

/** @param {Anomaly} event */
function snapshot(event) {
  const missing = () => el("span", { className: "hint" }, "No snapshot is kept");
  if (!event.evidence?.snapshot) return missing();
  const image = el("img", { loading: "lazy", src: evidenceURL(event, "snapshot"), alt: "The event's best frame" });
  image.onerror = () => image.replaceWith(missing());
  return image;
}

/** @param {Listed} event */
const tags = (event) => el("span", { className: "tags" },
  !event.ended_at && el("span", { className: "badge anomaly" }, "now"),
  event.normal && el("span", { className: "badge watching" }, "normal"),
  event.repeat !== undefined && el("span", { className: "badge" }, `repeat ${event.repeat}`),
  ...(event.zones ?? []).map((zone) => el("span", { className: "key zone" }, zone)));

/** @param {Anomaly} event */
const sentence = ({ reason: { text } }) => text.charAt(0).toUpperCase() + text.slice(1);
/** @param {Anomaly} event */
const particulars = (event) => `${event.camera} · ${when(event.started_at)} · score ${event.score.toFixed(1)}`;

/** Opens an event, and returns how to keep it up to date. @param {AbortSignal} signal */
function openDialog(signal) {
  const [heading, media, actions] = [el("div"), el("div", { className: "media" }), el("div", { className: "buttons" })];
  const dialog = el("dialog", { className: "panel" });
  dialog.onclose = () => dialog.remove();
  fill(dialog, el("div", { className: "row" }, heading, button("Close", () => dialog.close(), "quiet")), media, actions);
  signal.addEventListener("abort", () => dialog.close());
  document.body.append(dialog);
  dialog.showModal();

  const [clip, still] = [el("div", { className: "screen" }), el("div", { className: "screen" })];
  fill(media, clip, still);
  let shownClip = "";
  return onChange((/** @type {Listed} */ event) => {
    fill(heading, el("h2", {}, sentence(event)), el("small", {}, particulars(event)), tags(event));
    fill(still, snapshot(event));
    if (!event.evidence?.clip) {
      fill(clip, el("span", { className: "hint" }, event.ended_at ? "No clip is kept" : "The clip is being recorded"));
    } else if (shownClip !== event.evidence.clip) {
      shownClip = event.evidence.clip;
      const onerror = () => fill(clip, el("span", { className: "hint" }, "The clip is gone, or cannot be played here"));
      fill(clip, el("video", { src: evidenceURL(event, "clip"), controls: true, autoplay: true, muted: true, loop: true, playsInline: true, onerror }));
    }
    const toggle = async () => {
      /** @type {import("./api.js").Status} */
      const status = await (await markNormal(event.camera, event.event_id, !event.normal)).json();
      toast(status.normal.find((mark) => mark.event_id === event.event_id)?.excuses ?? "Events like this will alert again.");
    };
    fill(actions, event.normal ? button("Undo “This is normal”", toggle) : button("This is normal", toggle, "primary"));
  });
}

/**
 * Keeps a list of events up to date.
 * @param {() => Record<string, string>} query @param {AbortSignal} signal @param {(events: Anomaly[]) => void} [loaded]
 */
export function eventList(query, signal, loaded) {
  const node = el("div", { className: "events" });
  /** @type {Anomaly[] | undefined} */
  let events;
  let marked = new Set();
  /** @type {Map<string, {card: HTMLElement, show: (event: Listed) => void}>} */
  let cards = new Map();
  /** @type {{event: Anomaly, show: (event: Listed) => void} | undefined} */
  let opened;

  /** @param {string} id */
  function open(id) {
    const event = events?.find((other) => other.event_id === id);
    if (event) opened = { event, show: openDialog(signal) };
    draw();
  }
  /** @param {string} id */
  function newCard(id) {
    const card = button("", () => open(id), "card event");
    return { card, show: onChange((/** @type {Listed} */ event) => fill(card, el("span", { className: "screen" }, snapshot(event), tags(event)),
      el("b", {}, sentence(event)), el("small", {}, particulars(event)))) };
  }
  const arrange = onChange((/** @type {string[]} */ ids) =>
    fill(node, ...ids.map((id) => cards.get(id)?.card), ids.length === 0 && el("p", { className: "empty" }, "No events.")));

  function draw() {
    if (!events) return;
    cards = new Map(events.map(({ event_id: id }) => [id, cards.get(id) ?? newCard(id)]));
    for (const event of events) {
      cards.get(event.event_id)?.show({ ...event, normal: marked.has(event.event_id) });
      if (opened?.event.event_id === event.event_id) opened.event = event;
    }
    opened?.show({ ...opened.event, normal: marked.has(opened.event.event_id) });
    arrange([...cards.keys()]);
  }
  let asked = 0;
  async function load() {
    const turn = ++asked;
    /** @type {{events: Anomaly[]}} */
    const answer = await get(`events?${new URLSearchParams(query())}`);
    if (turn !== asked) return;
    events = answer.events;
    loaded?.(events);
    draw();
  }
  poll(signal, 1000, load);
  return {
    node, load, open,
    update(/** @type {import("./api.js").Overview} */ overview) {
      const before = [...marked].join();
      marked = new Set(overview.cameras.flatMap((status) => status.normal.map((mark) => mark.event_id)));
      if ([...marked].join() !== before) draw();
    },
  };
}
