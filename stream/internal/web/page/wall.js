import { el, fill, onChange } from "./dom.js";
import { latestEvents } from "./list.js";
import { livePicture, scoreTrace, stateBadges } from "./live.js";
import { notifiersHealth } from "./notifiers.js";
import { scorecards } from "./scorecard.js";
import { store } from "./store.js";

/** @import { Status, View } from "./types.js" */

/** @param {string} camera @param {AbortSignal} signal */
export function tile(camera, signal) {
  // All the tiles together ask for about twenty pictures a second.
  const period = Math.min(Math.max(100, 50 * (store.overview?.cameras.length ?? 1)), 1000);
  const picture = livePicture(camera, () => "live", period, signal);
  const badges = stateBadges();
  const trace = scoreTrace();
  const node = el("a", { className: "card camera", href: `#/cameras/${camera}` },
    el("div", { className: "screen" }, picture.node), el("div", { className: "row" }, el("h2", {}, camera), badges.node), trace.node);
  /** @param {Status} status */
  function draw(status) {
    for (const part of [picture, badges, trace]) part.draw(status);
  }
  return { node, draw };
}

/** Shows a part for each camera. @param {(camera: string, signal: AbortSignal) => {node: Node, draw: (status: Status) => void}} make @param {AbortSignal} signal @param {string} className */
export function eachCamera(make, signal, className) {
  const node = el("div", { className });
  let built = new AbortController();
  /** @type {Map<string, ReturnType<typeof make>>} */
  let parts = new Map();
  const build = onChange((/** @type {string[]} */ ids) => {
    built.abort();
    built = new AbortController();
    parts = new Map(ids.map((id) => [id, make(id, AbortSignal.any([signal, built.signal]))]));
    fill(node, ...[...parts.values()].map((part) => part.node));
  });
  function draw() {
    const statuses = store.overview?.cameras ?? [];
    build(statuses.map((status) => status.camera));
    for (const status of statuses) parts.get(status.camera)?.draw(status);
  }
  return { node, draw };
}

/** Shows every camera, the latest events, the scorecards and the notifiers. @param {AbortSignal} signal @returns {View} */
export function wallView(signal) {
  const wall = eachCamera(tile, signal, "wall");
  const empty = el("p", { className: "empty", hidden: true }, "No camera has started yet.");
  const events = latestEvents({ limit: "8" }, signal);
  const notifiers = notifiersHealth();
  const health = el("section", { hidden: true }, el("h2", { className: "section" }, "Notifiers"), notifiers.node);
  wall.node.ariaBusy = "true";
  return {
    node: el("div", {}, el("h1", {}, "Cameras"), wall.node, empty, events.node, scorecards(signal), health),
    step: events.step,
    draw() {
      if (!store.overview) return;
      for (const part of [wall, notifiers, events]) part.draw();
      wall.node.ariaBusy = null;
      empty.hidden = store.overview.cameras.length > 0;
      health.hidden = notifiers.node.hidden;
    },
  };
}
