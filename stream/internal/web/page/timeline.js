import { attempt, button, el, fill, onChange, when } from "./dom.js";
import { eventList } from "./events.js";

const [pageSize, mostEvents] = [48, 1000];
const spans = { "Any time": "", "Last hour": "1", "Last 24 hours": "24", "Last 7 days": "168", "Between…": "between" };

/** @param {HTMLSelectElement} select @param {string} all */
const offer = (select, all) => onChange((/** @type {string[]} */ names) => {
  const chosen = select.value;
  const choices = [...new Set([...names, chosen])].filter(Boolean).sort();
  fill(select, new Option(all, ""), ...choices.map((name) => new Option(name, name))).value = chosen;
});

/** Shows the events that pass the user's filters. @param {AbortSignal} signal @returns {import("./api.js").View} */
export function timelineView(signal) {
  const camera = el("select", { name: "camera" }, new Option("", location.hash.split("/")[2] ?? ""));
  const zone = el("select", { name: "zone" });
  const span = el("select", { name: "span" }, ...Object.entries(spans).map(([label, value]) => new Option(label, value)));
  const [from, to] = [el("input", { type: "datetime-local" }), el("input", { type: "datetime-local" })];
  const between = [el("label", { hidden: true }, "From", from), el("label", { hidden: true }, "To", to)];
  const [offerCameras, offerZones] = [offer(camera, "All cameras"), offer(zone, "All zones")];
  /** @type {Set<string>} */
  const pastZones = new Set();
  let limit = pageSize;

  function query() {
    const time = (/** @type {string | number} */ value) => (value ? new Date(value).toISOString() : "");
    const recent = span.value && Date.now() - Number(span.value) * 3_600_000;
    const [since, until] = span.value === "between" ? [time(from.value), time(to.value)] : [time(recent), ""];
    return { camera: camera.value, zone: zone.value, since, until, limit: String(limit) };
  }

  const axis = el("div", { className: "axis panel" });
  const drawAxis = onChange((/** @type {{event_id: string, started_at: string, score: number}[]} */ listed) => {
    axis.hidden = listed.length < 2;
    if (axis.hidden) return;
    const times = listed.map((event) => event.started_at).sort((a, b) => Date.parse(a) - Date.parse(b));
    const [first, last] = [times[0], times[times.length - 1]];
    const ticks = listed.map((event) => {
      const tick = el("button", { type: "button", title: when(event.started_at), tabIndex: -1, onclick: () => events.open(event.event_id) });
      tick.style.left = `${(100 * (Date.parse(event.started_at) - Date.parse(first))) / (Date.parse(last) - Date.parse(first) || 1)}%`;
      tick.style.height = `${100 - 60 / Math.max(event.score, 1)}%`;
      return tick;
    });
    fill(axis, el("div", { className: "ticks" }, ...ticks), el("small", { className: "row" }, el("span", {}, when(first)), when(last)));
  });
  const more = button("Show older events", () => {
    limit = Math.min(limit + pageSize, mostEvents);
    return events.load();
  });
  more.hidden = axis.hidden = true;
  const events = eventList(query, signal, (listed) => {
    for (const name of listed.flatMap((event) => event.zones ?? [])) pastZones.add(name);
    more.hidden = listed.length < limit || limit === mostEvents;
    drawAxis(listed.map(({ event_id, started_at, score }) => ({ event_id, started_at, score })));
  });

  const onchange = () => {
    for (const label of between) label.hidden = span.value !== "between";
    limit = pageSize;
    attempt(events.load);
  };
  return {
    node: el("div", { className: "timeline" }, el("h1", {}, "Events"),
      el("div", { className: "filters", onchange }, el("label", {}, "Camera", camera), el("label", {}, "Zone", zone), el("label", {}, "Time", span), ...between),
      axis, events.node, more),
    update(overview) {
      offerCameras(overview.cameras.map((status) => status.camera));
      offerZones([...pastZones, ...overview.cameras.flatMap((status) => status.zones.map(({ name }) => name))]);
      events.update(overview);
    },
  };
}
