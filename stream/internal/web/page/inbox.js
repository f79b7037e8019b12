import { button, el, onChange, setText, stepButton } from "./dom.js";
import { filterQuery, filters, listQuery, pageQuery, showsNearMisses } from "./filters.js";
import { eventList } from "./list.js";
import { go, linkTo, param } from "./route.js";
import { markAllSeen } from "./seen.js";
import { timeline } from "./timeline.js";

/** @import { View } from "./types.js" */

/** Shows the events or the near misses that pass the user's filters, a page at a time. @param {AbortSignal} signal @returns {View} */
export function inboxView(signal) {
  const fields = filters();
  const overview = showsNearMisses() ? undefined : timeline(filterQuery, signal);
  const about = el("p", { className: "hint" }, "Each camera's 20 moments a day that came nearest to an alert, for a week. Nobody was told of them.");
  const list = eventList(pageQuery, signal);
  const place = el("span", { role: "status" });
  const ungroup = button("These are one event's repeats. Show all events", () => go({ group: "", after: "" }), "quiet");

  /** @param {string | undefined} after */
  async function turn(after, replace = false) {
    if (after === undefined) return false;
    go({ after }, replace);
    await list.loaded();
    list.node.scrollIntoView();
    return true;
  }
  const back = stepButton("Previous page", () => turn(list.page()?.previous ?? ""));
  const on = stepButton("Next page", () => turn(list.page()?.next));
  const pages = el("nav", { className: "row pages", ariaLabel: "Pages" }, back, place, on);

  const reload = onChange((/** @type {unknown} */ _view) => list.load(true).then(draw));
  const reloadTimeline = onChange((/** @type {string} */ _url) => overview?.load());

  function draw() {
    reload([linkTo({ event: "" }), param("span") === "between" && filterQuery()]); // the cameras' zone may only now be known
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
    node: el("div", { className: "inbox" }, el("div", { className: "row" }, el("h1", {}, overview ? "Events" : "Near misses"),
      button("Mark all as seen", () => markAllSeen(listQuery()).then(() => list.load(true)))),
      fields.node, overview?.node ?? about, ungroup, list.node, pages, el("p", { className: "hint keys" }, "J and K step through the events.")),
    draw,
    async step(from, by) {
      const beside = await list.step(from, by);
      if (beside || !(await turn(by > 0 ? list.page()?.next : list.page()?.previous, true))) return beside;
      return list.enter(by > 0 ? 0 : (list.page()?.events.length ?? 0) - 1, by);
    },
  };
}
