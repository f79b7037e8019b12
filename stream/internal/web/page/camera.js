import { change } from "./api.js";
import { controls } from "./controls.js";
import { button, el, fill, onChange } from "./dom.js";
import { eventList } from "./events.js";
import { habitsLayer } from "./habits.js";
import { livePicture, scoreTrace, stateBadge } from "./live.js";
import { shapesLayer } from "./shapes.js";

const views = { live: "Live", background: "Background", foreground: "Foreground", traffic: "Where things move", speed: "How fast" };

/** Shows one camera, with its controls. @param {string} camera @param {AbortSignal} signal @returns {import("./api.js").View} */
export function cameraView(camera, signal) {
  let view = "live";
  const picture = livePicture(camera, () => (view === "traffic" || view === "speed" ? "background" : view), 100, signal);
  const [habits, shapes, badge, trace] = [habitsLayer(camera, () => view, signal), shapesLayer(), stateBadge(), scoreTrace()];
  const panel = controls(camera, shapes);
  const events = eventList(() => ({ camera, limit: "12" }), signal);
  picture.node.append(habits.canvas, shapes.node);
  addEventListener("keydown", (event) => event.key === "Escape" && shapes.cancel(), { signal });

  const tabs = Object.entries(views).map(([name, label]) => {
    const tab = button(label, () => {
      view = name;
      for (const other of tabs) other.ariaPressed = String(other === tab);
      return habits.paint();
    });
    tab.ariaPressed = String(name === view);
    return tab;
  });
  const pause = el("span", { className: "end" });
  const showPause = onChange((/** @type {boolean} */ paused) =>
    fill(pause, button(paused ? "Resume" : "Pause", () => change(camera, { paused: !paused }), paused ? "primary" : "")));

  const missing = el("p", { className: "empty", hidden: true }, `There is no camera named ${camera}.`);
  const body = el("div", { hidden: true },
    el("div", { className: "row title" }, el("h1", {}, camera), badge.node, pause),
    el("div", { className: "desk" },
      el("div", { className: "card" }, el("div", { className: "tabs" }, ...tabs), panel.bar,
        el("div", { className: "screen" }, picture.node), habits.legend, trace.node),
      panel.node),
    el("div", { className: "row section" }, el("h2", {}, "Latest events"), el("a", { href: `#/events/${camera}` }, "All events")), events.node);
  return {
    node: el("div", {}, missing, body),
    update(overview) {
      const status = overview.cameras.find((other) => other.camera === camera);
      [missing.hidden, body.hidden] = [status !== undefined, status === undefined];
      if (!status) return;
      for (const part of [picture, shapes, badge, trace]) part.update(status);
      showPause(status.paused);
      panel.update(status, overview);
      events.update(overview);
    },
  };
}
