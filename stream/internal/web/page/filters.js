// The inbox's filters. Their values are in the URL.
import { el, fill, onChange } from "./dom.js";
import { go, param } from "./route.js";
import { newSince } from "./seen.js";
import { store } from "./store.js";

/**
 * Returns a bound of the chosen time. A date alone stands for all of its day.
 * @param {"from" | "to"} name
 */
function bound(name) {
  const time = param(`${name}_time`);
  const date = param(name) || (time && new Date().toLocaleDateString("sv")); // Sweden writes ISO dates
  const moment = new Date(`${date}T${time || (name === "from" ? "00:00" : "24:00")}`);
  return Number.isNaN(moment.getTime()) ? "" : moment.toISOString();
}

/** Returns the filters, as the server takes them. @returns {Record<string, string>} */
export function filterQuery() {
  const hours = Number(param("span"));
  const recent = hours > 0 && hours < 1e5 ? new Date(Date.now() - hours * 3_600_000).toISOString() : "";
  const between = param("span") === "between";
  return { camera: param("camera"), zone: param("zone"), since: between ? bound("from") : recent, until: between ? bound("to") : "" };
}

/** Returns the query for the page of events that the URL names. @returns {Record<string, string>} */
export function pageQuery() {
  const query = filterQuery();
  const only_new = param("show") === "new" ? "true" : "";
  const since = only_new && newSince() > query.since ? newSince() : query.since;
  return { ...query, since, only_new, order: param("order"), group: param("group"), grouped: param("group") ? "" : "true", after: param("after"), limit: param("size") || "50" };
}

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
    Show: choice("show", { All: "", "Only new": "new" }), Order: choice("order", { "Newest first": "", "Rarest first": "rarity" }), Camera: camera, Zone: zone,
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
  const bounds = labelled(between);
  /** @type {Set<string>} */
  const zones = new Set();
  return {
    node: el("div", { className: "filters" }, ...labelled(always), ...bounds),
    /** @param {string[]} listedZones those of past events, which a camera may no longer have */
    draw(listedZones) {
      const cameras = store.overview?.cameras ?? [];
      for (const name of [...listedZones, ...cameras.flatMap((status) => status.zones.map((own) => own.name))]) zones.add(name);
      offerCameras([param("camera"), ...cameras.map((status) => status.camera)]);
      offerZones([param("zone"), ...zones]);
      for (const field of fields) {
        if (field.value !== param(field.name)) field.value = param(field.name);
      }
      for (const label of bounds) label.hidden = param("span") !== "between";
    },
  };
}
