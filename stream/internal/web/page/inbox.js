import { get } from "./api.js";
import { button, el, onChange, setText, stepButton } from "./dom.js";
import { filterQuery, filters, pageQuery } from "./filters.js";
import { eventList } from "./list.js";
import { go, linkTo, param } from "./route.js";
import { markAllSeen } from "./seen.js";
import { timeline } from "./timeline.js";

/** @import { View } from "./types.js" */

/** Shows the events that pass the user's filters, a page at a time. @param {AbortSignal} signal @returns {View} */
export function inboxView(signal) {
  const fields = filters();
  const overview = timeline(filterQuery, signal);
  const list = eventList(pageQuery, signal);
  const place = el("span", { role: "status" });
  const ungroup = button("These are one event's repeats. Show all events", () => go({ group: "", after: "" }), "quiet");
  /** @type {Promise<unknown>} */
  let loading = Promise.resolve();

  /** @param {string | undefined} after */
  async function turn(after, replace = false) {
    if (after === undefined) return false;
    go({ after }, replace);
    await loading;
    list.node.scrollIntoView();
    return true;
  }
  const back = stepButton("Previous page", () => turn(list.page()?.previous ?? ""));
  const on = stepButton("Next page", () => turn(list.page()?.next));
  const pages = el("nav", { className: "row pages", ariaLabel: "Pages" }, back, place, on);

  async function seeAll() {
    const [newest] = (await get("events", { limit: "1" })).events;
    if (newest) markAllSeen(newest.started_at);
  }
  const reload = onChange((/** @type {string} */ _url) => {
    loading = list.load(true).then(draw);
  });
  const reloadTimeline = onChange((/** @type {string} */ _url) => overview.load());

  function draw() {
    reload(linkTo({ event: "" }));
    reloadTimeline(linkTo({ event: "", after: "" }));
    const page = list.page();
    fields.draw(page?.events.flatMap((event) => event.zones ?? []) ?? []);
    list.draw();
    ungroup.hidden = !param("group");
    back.disabled = !param("after");
    on.disabled = page?.next === undefined;
    if (page) setText(place, page.total > 0 ? `${page.offset + 1}–${page.offset + page.events.length} of ${page.total.toLocaleString("en")}` : "");
  }
  return {
    node: el("div", { className: "inbox" }, el("div", { className: "row" }, el("h1", {}, "Events"), button("Mark all as seen", seeAll)),
      fields.node, overview.node, ungroup, list.node, pages, el("p", { className: "hint keys" }, "J and K step through the events.")),
    draw,
    async step(from, by) {
      const beside = await list.step(from, by);
      if (beside || !(await turn(by > 0 ? list.page()?.next : list.page()?.previous, true))) return beside;
      return list.page()?.events.at(by > 0 ? 0 : -1)?.event_id;
    },
  };
}
