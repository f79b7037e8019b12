// Which events have been seen. The server keeps that, for every browser.
import { get, request } from "./api.js";
import { toast } from "./dom.js";
import { count } from "./format.js";
import { announce } from "./store.js";

/** Tells of "change" once the server has taken one. */
export const seeing = new EventTarget();

/** The events that have been deleted on this page. @type {Set<string>} */
export const deleted = new Set();

export const unseen = { count: 0 };
let asked = 0;

export async function countUnseen() {
  const turn = ++asked;
  const { total } = await get("events", { only_new: "true", limit: "1" });
  if (turn !== asked) return;
  unseen.count = total;
  announce();
}

/** Has the lists and the count follow a change to some events. */
export function eventsChanged() {
  seeing.dispatchEvent(new Event("change"));
  countUnseen().catch(() => {}); // the page says that it is stale
}

/** @param {string} id */
export const markSeen = (id) => request(`events/${encodeURIComponent(id)}/seen`, "PUT").then(eventsChanged);

/** Marks those that pass a filter, on any page. @param {Record<string, string>} filter */
export async function markAllSeen(filter) {
  const { events } = await (await request(`seen?${new URLSearchParams(filter)}`, "PUT")).json();
  eventsChanged();
  if (events.length === 0) toast("None of these is new.");
  else toast(`Marked ${count(events.length, "event")} as seen.`, () => request("seen", "DELETE", { events }).then(eventsChanged));
}
