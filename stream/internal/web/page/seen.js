// Which events this browser has shown its user. A group of repeats is new again when it grows.
import { announce } from "./store.js";

/** @import { Listed } from "./types.js" */

const key = "oddcam-seen-1";
const mostKept = 2000;

/** All events up to a time, and later groups with how many of each. @typedef {{until: number, groups: [string, number][]}} Seen */

/** @returns {Seen} */
function load() {
  try {
    return { until: 0, groups: [], ...JSON.parse(localStorage.getItem(key) ?? "{}") };
  } catch {
    return { until: 0, groups: [] }; // a frame may have no storage
  }
}

let seen = load();
addEventListener("storage", () => {
  seen = load();
  announce();
});

/** @param {Seen} next */
function save(next) {
  seen = next;
  announce();
  try {
    localStorage.setItem(key, JSON.stringify(seen));
  } catch {
    // Without storage, it lasts until the page is closed.
  }
}

/** @param {Listed} event */
export const isNew = (event) =>
  Date.parse(event.started_at) > seen.until && !seen.groups.some(([group, size]) => group === event.group && size >= event.group_size);

/** The time from which an event may be new. */
export const newSince = () => new Date(seen.until + 1).toISOString();

/** @param {Listed} event */
export function markSeen(event) {
  if (!isNew(event)) return;
  /** @type {[string, number]} */
  const entry = [event.group, event.group_size];
  save({ ...seen, groups: [...seen.groups.filter(([group]) => group !== event.group), entry].slice(-mostKept) });
}

/** @param {string} newest when the newest event started, by the server's clock */
export const markAllSeen = (newest) => save({ until: Date.parse(newest), groups: [] });
