// The inbox's filters. Their values are in the URL.
import { el, fill, onChange } from "./dom.js";
import { moment, wallClock } from "./format.js";
import { go, param, route } from "./route.js";
import { store, zoneOf } from "./store.js";

/** @param {string} date @param {number} days */
const dayAfter = (date, days) => (Date.parse(date) ? new Date(Date.parse(date) + days * 86_400_000).toISOString().slice(0, 10) : date);

/**
 * Returns the bounds of the chosen time, by the cameras' clock. A date alone stands for all of its day, and a
 * time alone is on the other bound's. From 22:00 to 06:00 is a night: with no date, the latest that has begun.
 */
function bounds() {
  const zone = zoneOf(param("camera"));
  const [fromTime, toTime] = [param("from_time"), param("to_time")];
  const [today, now] = wallClock(Date.now(), zone).split("T");
  const nights = toTime && toTime <= fromTime ? 1 : 0;
  let from = param("from") || (fromTime && (dayAfter(param("to"), -nights) || dayAfter(today, now < fromTime ? -nights : 0)));
  let to = param("to") || (toTime && (from || today));
  if (to === from) to = dayAfter(to, nights);
  from &&= `${from}T${fromTime || "00:00"}`;
  to &&= `${to}T${toTime || "24:00"}`;
  return [from, to].map((shown) => moment(shown, zone)).map((time) => (time ? new Date(time).toISOString() : ""));
}

export const showsNearMisses = () => route().page === "near-misses";

/** Returns the filters, as the server takes them. @returns {Record<string, string>} */
export function filterQuery() {
  const hours = Number(param("span"));
  const recent = hours > 0 && hours < 1e5 ? new Date(Date.now() - hours * 3_600_000).toISOString() : "";
  const [since, until] = param("span") === "between" ? bounds() : [recent, ""];
  return { camera: param("camera"), zone: param("zone"), label: param("label"), since, until };
}

/** Returns the query for all the events that the URL names, on any page. @returns {Record<string, string>} */
export const listQuery = () => ({
  ...filterQuery(), group: param("group"), near_misses: showsNearMisses() ? "true" : "",
  only_new: param("show") === "new" ? "true" : "", kept: param("show") === "kept" ? "true" : "",
});

/** Returns the query for its page of them. @returns {Record<string, string>} */
export const pageQuery = () => ({
  ...listQuery(), order: param("order"), grouped: param("group") ? "" : "true", after: param("after"), limit: param("size") || "50",
});

/** @param {string} name @param {Record<string, string>} options */
const choice = (name, options) => el("select", { name }, ...Object.entries(options).map(([label, value]) => new Option(label, value)));

/** @param {HTMLSelectElement} select @param {string} all */
const offer = (select, all) => onChange((/** @type {string[]} */ names) =>
  fill(select, new Option(all, ""), ...[...new Set(names)].filter(Boolean).sort().map((name) => new Option(name, name))));

export function filters() {
  const camera = choice("camera", {});
  const zone = choice("zone", {});
  const offerCameras = offer(camera, "All cameras");
  const offerZones = offer(zone, "All zones");
  const always = {
    Show: choice("show", { All: "", "Only new": "new", Kept: "kept" }),
    Order: choice("order", { "Newest first": "", "Rarest first": "rarity" }), Camera: camera, Zone: zone,
    What: choice("label", { Anything: "", People: "person", Vehicles: "vehicle", Animals: "animal" }),
    Time: choice("span", { "Any time": "", "Last hour": "1", "Last 24 hours": "24", "Last 7 days": "168", "Between…": "between" }),
    "Per page": choice("size", { 50: "", 200: "200", 1000: "1000" }),
  };
  const between = {
    "From date": el("input", { type: "date", name: "from" }), "From time": el("input", { type: "time", name: "from_time" }),
    "To date": el("input", { type: "date", name: "to" }), "To time": el("input", { type: "time", name: "to_time" }),
  };
  const fields = [...Object.values(always), ...Object.values(between)];
  for (const field of fields) field.onchange = () => go({ [field.name]: field.value, after: "" }, field instanceof HTMLInputElement);
  const labelled = (/** @type {Record<string, HTMLElement>} */ named) => Object.entries(named).map(([label, field]) => el("label", {}, label, field));
  const limits = labelled(between);
  /** @type {Set<string>} */
  const zones = new Set();
  return {
    node: el("div", { className: "filters" }, ...labelled(always), ...limits),
    /** @param {string[]} listedZones those of past events, which a camera may no longer have */
    draw(listedZones) {
      const cameras = store.overview?.cameras ?? [];
      for (const name of [...listedZones, ...cameras.flatMap((status) => status.zones.map((own) => own.name))]) zones.add(name);
      offerCameras([param("camera"), ...cameras.map((status) => status.camera)]);
      offerZones([param("zone"), ...zones]);
      for (const field of fields) {
        if (field.value !== param(field.name)) field.value = param(field.name);
      }
      for (const label of limits) label.hidden = param("span") !== "between";
    },
  };
}
