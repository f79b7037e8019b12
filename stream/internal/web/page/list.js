// A page of events, which follows the server without moving under its reader.
import { get, poll, Refusal } from "./api.js";
import { arrange, button, el, fill, onChange, setText } from "./dom.js";
import { particulars, picture, tags } from "./event.js";
import { capitalised, count } from "./format.js";
import { opening, param } from "./route.js";
import { deleted, seeing } from "./seen.js";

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
    opening(link, event.event_id);
    node.classList.toggle("seen", event.unseen === 0);
    const news = event.unseen === 0 ? [] : [["badge learning", event.group_size > 1 ? `${event.unseen} new` : "new"]];
    showPicture([event.event_id, event.evidence ?? {}, event.evidence?.crop ? "crop" : "snapshot", ""]);
    showText({ reason: event.reason.text, about: particulars(event), badges: [...news, ...tags(event)] });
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
  /** The latest load, until it is done. @type {Promise<void> | undefined} */
  let loading;

  /** @param {Listed} event */
  function keyOf(event) {
    return query().grouped ? event.group : event.event_id;
  }

  /** @param {Page} fresh */
  function take(fresh) {
    const shown = page?.events ?? [];
    const isBeingRead = rows.getBoundingClientRect().top < 0 || param("event") !== "";
    waiting = 0;
    if (!page || !isBeingRead || shown.length === 0) {
      page = fresh;
      return;
    }
    const { only_new, kept } = query();
    const newest = Math.max(...shown.map((event) => Date.parse(event.started_at)));
    const keys = new Set(shown.map(keyOf));
    // As new events are seen, older ones move up to take their places. Those are no arrivals.
    waiting = fresh.events.filter((event) => Date.parse(event.started_at) > newest || !(only_new || keys.has(keyOf(event)))).length;
    const latest = new Map(fresh.events.map((event) => [keyOf(event), event]));
    const isAllHere = fresh.next === undefined;
    page.events = shown.flatMap((old, at) => {
      const now = latest.get(keyOf(old));
      // A row that arrivals have pushed off the page has none after it that is still there.
      const isGone = !now && !only_new && !kept && (isAllHere || shown.slice(at).some((event) => latest.has(keyOf(event))));
      if (isGone || deleted.has(old.event_id) || now?.event_id === old.event_id) return now ?? [];
      if (now) return { ...old, group_size: now.group_size, unseen: now.unseen };
      return only_new && (isAllHere || waiting === 0) ? { ...old, unseen: 0 } : old;
    });
  }

  /** A later load takes the place of any that is under way. */
  function load(afresh = false) {
    if (afresh) page = undefined;
    /** @type {Promise<void>} */
    const own = get("events", query()).catch((error) => error).then((answer) => {
      if (loading !== own) return;
      loading = undefined;
      if (!(answer instanceof Error)) take(answer);
      else if (page && !(answer instanceof Refusal)) return; // the page says that it is stale
      failure = answer instanceof Error ? `The events cannot be shown: ${answer.message}.` : "";
      rows.ariaBusy = null;
      draw();
    });
    loading = own;
    return loaded();
  }

  async function loaded() {
    while (loading) await loading;
  }

  /** The events of the row that was last stepped into, its own first. @type {string[]} */
  let repeats = [];

  /** Returns the event at which a step comes into a row. @param {number} index @param {number} by */
  async function enter(index, by) {
    const row = page?.events[index];
    if (!row) return undefined;
    /** @type {Listed[]} */
    const group = row.group_size > 1 ? (await get("events", { ...query(), grouped: "", after: "", group: row.group, limit: "1000" })).events : [];
    repeats = [...new Set([row, ...group].map((event) => event.event_id))];
    return repeats.at(by > 0 ? 0 : -1);
  }

  function draw() {
    if (page || failure) showRows(page?.events ?? []);
    empty.hidden = !failure && page?.events.length !== 0;
    setText(empty, failure || "No events.");
    arrivals.hidden = waiting === 0;
    setText(arrivals, `Show ${count(waiting, "more event")}`);
  }

  poll(signal, 1500, () => loading ?? load());
  seeing.addEventListener("change", () => load(), { signal });
  arrivals.hidden = true;
  return {
    node: el("div", {}, arrivals, rows, empty), draw, load, loaded,
    page: () => page,
    enter,
    /** It goes through each row's repeats. From no event, it starts at the first. @param {string} from @param {number} by */
    async step(from, by) {
      if (!page) await loaded();
      const rowOf = (/** @type {string} */ id) => page?.events.findIndex((event) => event.event_id === id) ?? -1;
      if (!repeats.includes(from) || rowOf(repeats[0]) < 0) {
        if (rowOf(from) < 0) return enter(0, 1);
        await enter(rowOf(from), 1);
      }
      return repeats[repeats.indexOf(from) + by] ?? enter(rowOf(repeats[0]) + by, by);
    },
  };
}

/** @param {Record<string, string>} query @param {AbortSignal} signal */
export function latestEvents(query, signal) {
  const list = eventList(() => ({ ...query, grouped: "true" }), signal);
  const all = el("a", { href: query.camera ? `#/events?camera=${query.camera}` : "#/events" }, "All events");
  return { ...list, node: el("div", {}, el("div", { className: "row section" }, el("h2", {}, "Latest events"), all), list.node) };
}
