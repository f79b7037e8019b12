import { el, fill, onChange } from "./dom.js";
import { eventList } from "./events.js";
import { livePicture, scoreTrace, stateBadge } from "./live.js";

/** @param {string} camera @param {number} period @param {AbortSignal} signal */
function tile(camera, period, signal) {
  const [picture, badge, trace] = [livePicture(camera, () => "live", period, signal), stateBadge(), scoreTrace()];
  const node = el("a", { className: "card camera", href: `#/cameras/${camera}` },
    el("div", { className: "screen" }, picture.node), el("div", { className: "row" }, el("h2", {}, camera), badge.node), trace.node);
  return { node, parts: [picture, badge, trace] };
}

/** Shows every camera, and the latest events. @param {AbortSignal} signal @returns {import("./api.js").View} */
export function wallView(signal) {
  const wall = el("div", { className: "wall" });
  const events = eventList(() => ({ limit: "8" }), signal);
  /** @type {ReturnType<typeof tile>[]} */
  let tiles = [];
  let built = new AbortController();
  const build = onChange((/** @type {string[]} */ ids) => {
    built.abort();
    built = new AbortController();
    // The whole wall asks for about twenty pictures a second.
    tiles = ids.map((id) => tile(id, Math.min(Math.max(100, 50 * ids.length), 1000), AbortSignal.any([signal, built.signal])));
    fill(wall, ...tiles.map((t) => t.node), ids.length === 0 && el("p", { className: "empty" }, "No camera has started yet."));
  });
  return {
    node: el("div", {}, el("h1", {}, "Cameras"), wall,
      el("div", { className: "row section" }, el("h2", {}, "Latest events"), el("a", { href: "#/events" }, "All events")), events.node),
    update(overview) {
      build(overview.cameras.map((status) => status.camera));
      overview.cameras.forEach((status, i) => {
        for (const part of tiles[i].parts) part.update(status);
      });
      events.update(overview);
    },
  };
}
