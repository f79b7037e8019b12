// The page's one copy of what the server has said, and the only way to change it.
import { get, poll, Refusal, request } from "./api.js";
import { clocks } from "./format.js";

/** @import { Overview, Settings, Status, Verdict } from "./types.js" */

/** After this many milliseconds with no answer, what is shown may no longer be true. */
const staleAfter = 3000;

export const store = {
  /** @type {Overview | undefined} */
  overview: undefined,
  /** When the server last answered, if that is too long ago. @type {number | undefined} */
  staleSince: undefined,
};

/** Tells of "change" after any to the store, or to the count of new events. */
export const changes = new EventTarget();
export const announce = () => changes.dispatchEvent(new Event("change"));

/** @param {string} camera */
export const statusOf = (camera) => store.overview?.cameras.find((status) => status.camera === camera);

/** Returns a camera's time zone or, for no camera, the one that all share. @param {string} camera */
export function zoneOf(camera) {
  const zones = new Set(store.overview?.cameras.filter((status) => !camera || status.camera === camera).map((status) => status.time_zone));
  return zones.size === 1 ? [...zones][0] : undefined;
}

let heardAt = 0;
/** Counts the answers to changes. An overview that was asked for before one would undo it on the page. */
let changesAnswered = 0;

async function refresh() {
  const before = changesAnswered;
  const overview = await get("cameras");
  heardAt = Date.now();
  clocks.serverZone = overview.time_zone;
  store.staleSince = undefined;
  if (before === changesAnswered) store.overview = overview;
  announce();
}

/** Keeps the store up to date. @param {AbortSignal} signal */
export function follow(signal) {
  heardAt = Date.now();
  poll(signal, 250, refresh);
  poll(signal, 500, async () => {
    if (store.staleSince || Date.now() - heardAt < staleAfter) return;
    store.staleSince = heardAt;
    announce();
  });
}

/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * Sends changes one at a time, so that each is made to the result of the last.
 * @param {string} camera @param {(status: Status) => Promise<Response>} send @returns {Promise<Status>}
 */
function enqueue(camera, send) {
  const answered = queue.then(async () => {
    const present = statusOf(camera);
    if (!present) throw new Error(`There is no camera named ${camera}.`);
    const status = await (await send(present)).json();
    changesAnswered++;
    if (store.overview) store.overview.cameras = store.overview.cameras.map((other) => (other.camera === camera ? status : other));
    announce();
    return status;
  });
  // A refusal may mean that the page is behind, which the next change must not be.
  queue = answered.catch(refresh).catch(() => {});
  return answered;
}

/** Makes a change that depends on no other setting. @param {string} camera @param {object} values */
export const change = (camera, values) => enqueue(camera, () => request(`cameras/${camera}`, "PATCH", values));

/**
 * Replaces one setting, or with undefined returns it to the configured value. The server refuses
 * if the page's copy is stale. It resolves to a way to undo the edit.
 * @template {keyof Settings} Name
 * @param {string} camera @param {Name} name @param {(status: Status) => Settings[Name] | undefined} next
 */
export async function edit(camera, name, next) {
  /** @param {Settings[Name] | undefined} value */
  const setting = (value) => (value === undefined ? { revert: [name] } : { [name]: value });
  /** @param {Status} status */
  const own = (status) => (name in status.configured ? status[name] : undefined);
  /** @param {(status: Status) => Settings[Name] | undefined} value */
  const send = (value) => enqueue(camera, (status) => request(`cameras/${camera}`, "PATCH", { ...setting(value(status)), revision: status.revision }));
  /** @type {Settings[Name] | undefined} */
  let earlier;
  const edited = await send((status) => {
    earlier = own(status);
    return next(status);
  });
  // Only a change to this same setting stands in the way.
  return () => refresh().then(() => send((status) => {
    if (JSON.stringify(own(status)) !== JSON.stringify(own(edited))) throw new Refusal("someone else has changed it meanwhile, so nothing was changed", 409);
    return earlier;
  }));
}

/** @param {string} camera @param {Verdict} verdict @param {string} event @param {boolean} holds */
export const judge = (camera, verdict, event, holds) =>
  enqueue(camera, () => request(`cameras/${camera}/${verdict}/${encodeURIComponent(event)}`, holds ? "PUT" : "DELETE"));
