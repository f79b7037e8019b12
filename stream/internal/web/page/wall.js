import { el, fill, onChange } from "./dom.js";
import { count, when } from "./format.js";
import { latestEvents } from "./list.js";
import { livePicture, scoreTrace, stateBadges } from "./live.js";
import { scorecards } from "./scorecard.js";
import { store } from "./store.js";

/** @import { Notifier, View } from "./types.js" */

/** @param {string} camera @param {number} period @param {AbortSignal} signal */
function tile(camera, period, signal) {
  const picture = livePicture(camera, () => "live", period, signal);
  const badges = stateBadges();
  const trace = scoreTrace();
  const node = el("a", { className: "card camera", href: `#/cameras/${camera}` },
    el("div", { className: "screen" }, picture.node), el("div", { className: "row" }, el("h2", {}, camera), badges.node), trace.node);
  return { node, parts: [picture, badges, trace] };
}

/** @param {Notifier} notifier */
function notifierRow({ name, sent, given_up, failure, failing_since }) {
  const [kind, text] = failure ? ["anomaly", "failing"] : sent > 0 ? ["watching", "working"] : ["paused", "not tried yet"];
  return el("li", { className: "row" },
    el("span", {}, name, el("small", {}, `${count(sent, "notification")} sent since oddcam started${given_up > 0 ? `, ${given_up} given up` : ""}. ${failing_since ? `Failing since ${when(failing_since)}: ${failure}` : ""}`)),
    el("span", { className: `badge ${kind}` }, text));
}

/** Shows every camera, the latest events, the scorecards and the notifiers. @param {AbortSignal} signal @returns {View} */
export function wallView(signal) {
  const wall = el("div", { className: "wall", ariaBusy: "true" });
  const notifiers = el("section", { className: "notifiers" });
  const events = latestEvents({ limit: "8" }, signal);
  /** @type {ReturnType<typeof tile>[]} */
  let tiles = [];
  let built = new AbortController();
  const build = onChange((/** @type {string[]} */ ids) => {
    built.abort();
    built = new AbortController();
    // The whole wall asks for about twenty pictures a second.
    tiles = ids.map((id) => tile(id, Math.min(Math.max(100, 50 * ids.length), 1000), AbortSignal.any([signal, built.signal])));
    fill(wall, ...tiles.map((t) => t.node), ids.length === 0 && el("p", { className: "empty" }, "No camera has started yet.")).ariaBusy = null;
  });
  const showNotifiers = onChange((/** @type {Notifier[]} */ all) => fill(notifiers,
    ...(all.length > 0 ? [el("h2", { className: "section" }, "Notifiers"), el("ul", { className: "panel" }, ...all.map(notifierRow))] : [])));
  return {
    node: el("div", {}, el("h1", {}, "Cameras"), wall, events.node, scorecards(signal), notifiers),
    step: events.step,
    draw() {
      if (!store.overview) return;
      build(store.overview.cameras.map((status) => status.camera));
      store.overview.cameras.forEach((status, i) => {
        for (const part of tiles[i].parts) part.draw(status);
      });
      showNotifiers(store.staleSince ? [] : store.overview.notifiers);
      events.draw();
    },
  };
}
