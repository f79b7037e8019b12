// A page of events, which follows the server without moving under its reader.
import { get, poll, Refusal } from "./api.js";
import { arrange, button, el, fill, onChange, setText } from "./dom.js";
import { particulars, picture, tags } from "./event.js";
import { capitalised, count } from "./format.js";
import { go, linkTo, param } from "./route.js";
import { isNew, markSeen } from "./seen.js";

/** @import { Listed, Page } from "./types.js" */

/** @param {Listed} first */
function row(first) {
  const link = el("a", { className: "event" });
  const repeats = el("a", { className: "badge", href: `#/events?group=${encodeURIComponent(first.group)}` });
  const node = el("li", { className: "card" }, link, repeats);
  const screen = el("span", { className: "screen" });
  const text = el("span", { className: "text" });
  fill(link, screen, text);
  const showPicture = onChange((/** @type {Parameters<typeof picture>} */ of) => fill(screen, picture(...of)));
  const showText = onChange((/** @type {{reason: string, about: string, badges: string[][]}} */ { reason, about, badges }) =>
    fill(text, el("b", {}, capitalised(reason)), el("small", {}, about),
      el("span", { className: "tags" }, ...badges.map(([className, label]) => el("span", { className }, label)))));
  /** @param {Listed} event */
  function draw(event) {
    link.href = linkTo({ event: event.event_id });
    link.onclick = (click) => {
      if (click.ctrlKey || click.metaKey || click.shiftKey) return;
      click.preventDefault(); // following the link would scroll to the top
      go({ event: event.event_id });
    };
    node.classList.toggle("seen", !isNew(event));
    showPicture([event.event_id, event.evidence ?? {}, event.evidence?.crop ? "crop" : "snapshot", ""]);
    showText({ reason: event.reason.text, about: particulars(event), badges: [...(isNew(event) ? [["badge learning", "new"]] : []), ...tags(event)] });
    repeats.hidden = event.group_size === 1;
    setText(repeats, `${event.group_size} times`);
  }
  return { node, draw };
}

/** @param {() => Record<string, string>} query @param {AbortSignal} signal */
export function eventList(query, signal) {
  const rows = el("ul", { className: "events", ariaBusy: "true" });
  const empty = el("p", { className: "empty", hidden: true });
  const arrivals = button("", () => load(true).then(() => rows.scrollIntoView()), "primary arrivals");
  const showRows = arrange(rows, keyOf, row);
  /** @type {Page | undefined} */
  let page;
  let failure = "";
  let waiting = 0;
  let asked = 0;

  /** @param {Listed} event */
  function keyOf(event) {
    return query().grouped ? event.group : event.event_id;
  }

  /** @param {Page} fresh */
  function take(fresh) {
    const shown = page?.events ?? [];
    const isShown = (/** @type {Listed} */ event) => shown.some((old) => keyOf(old) === keyOf(event));
    // Seen events leave a list of new ones only when it is asked for again.
    if (query().only_new) fresh.events = fresh.events.filter((event) => isNew(event) || isShown(event));
    const isBeingRead = rows.getBoundingClientRect().top < 0 || param("event") !== "";
    waiting = 0;
    if (!page || !isBeingRead || shown.length === 0) {
      page = fresh;
      return;
    }
    waiting = fresh.events.filter((event) => !isShown(event)).length;
    page.events = shown.map((old) => fresh.events.find((event) => event.event_id === old.event_id) ?? old);
  }

  async function load(afresh = false) {
    const turn = ++asked;
    if (afresh) page = undefined;
    try {
      const fresh = await get("events", query());
      if (turn !== asked) return;
      take(fresh);
      failure = "";
    } catch (error) {
      if (turn !== asked || (page && !(error instanceof Refusal))) return; // the page says that it is stale
      failure = `The events cannot be shown: ${error instanceof Error ? error.message : error}.`;
    }
    rows.ariaBusy = null;
    draw();
  }

  function draw() {
    if (page || failure) showRows(page?.events ?? []);
    empty.hidden = !failure && page?.events.length !== 0;
    setText(empty, failure || "No events.");
    arrivals.hidden = waiting === 0;
    setText(arrivals, `Show ${count(waiting, "more event")}`);
    const opened = page?.events.find((event) => event.event_id === param("event"));
    if (opened) markSeen(opened);
  }

  poll(signal, 1500, load);
  arrivals.hidden = true;
  return {
    node: el("div", {}, arrivals, rows, empty), draw, load,
    page: () => page,
    /** From no event, it starts at the first. @param {string} from @param {number} by */
    async step(from, by) {
      const at = page?.events.findIndex((event) => event.event_id === from) ?? -1;
      return page?.events[at < 0 ? 0 : at + by]?.event_id;
    },
  };
}

/** @param {Record<string, string>} query @param {AbortSignal} signal */
export function latestEvents(query, signal) {
  const list = eventList(() => ({ ...query, grouped: "true" }), signal);
  const all = el("a", { href: query.camera ? `#/events?camera=${query.camera}` : "#/events" }, "All events");
  return { ...list, node: el("div", {}, el("div", { className: "row section" }, el("h2", {}, "Latest events"), all), list.node) };
}
