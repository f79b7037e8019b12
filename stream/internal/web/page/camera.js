import { areasPanel } from "./areas.js";
import { armingPanel, marksPanel, sensitivityPanel } from "./controls.js";
import { button, el, setText } from "./dom.js";
import { shapeEditor } from "./editor.js";
import { habitsParts } from "./habits.js";
import { hoursPanel } from "./hours.js";
import { latestEvents } from "./list.js";
import { livePicture, scoreTrace, stateBadges } from "./live.js";
import { go, param } from "./route.js";
import { shapesLayer } from "./shapes.js";
import { change, statusOf, store } from "./store.js";
import { walkPanel } from "./walk.js";

/** @import { View } from "./types.js" */

/** @type {Record<string, {label: string, picture: string, about?: string}>} */
const tabs = {
  "": { label: "Live", picture: "live" },
  background: { label: "Background", picture: "background", about: "The scene with nothing moving in it, as learned. What stays for some seconds becomes part of it." },
  foreground: { label: "Foreground", picture: "foreground", about: "What differs from the background now. Movement is measured only there." },
  traffic: { label: "Where things move", picture: "background" },
  speed: { label: "How fast", picture: "background" },
};

const tabName = () => (Object.hasOwn(tabs, param("view")) ? param("view") : "");

/** Shows one camera, with its controls. @param {string} camera @param {AbortSignal} signal @returns {View} */
export function cameraView(camera, signal) {
  const picture = livePicture(camera, () => tabs[tabName()].picture, 100, signal);
  const habits = habitsParts(camera, tabName, signal);
  const shapes = shapesLayer();
  const editor = shapeEditor(signal);
  const badges = stateBadges();
  const trace = scoreTrace();
  const panels = [armingPanel(camera), hoursPanel(camera), walkPanel(camera), sensitivityPanel(camera, habits.raisedAt), areasPanel(camera, editor), marksPanel(camera, "normal"),
    marksPanel(camera, "always"), habits.panel];
  const events = latestEvents({ camera, limit: "12" }, signal);
  picture.node.append(habits.canvas, shapes.node, editor.layer);

  const buttons = Object.entries(tabs).map(([view, { label }]) => Object.assign(button(label, () => go({ view }, true)), { value: view }));
  const about = el("p", { className: "legend" });
  const pause = button("", () => change(camera, { paused: !statusOf(camera)?.paused }), "end");
  const temporary = el("section", { className: "hint" }, "Changes last until oddcam stops. Start it with ", el("code", {}, "--state"), " to keep them.");
  const missing = el("p", { className: "empty", hidden: true }, `There is no camera named ${camera}.`);
  const body = el("div", { hidden: true },
    el("div", { className: "row title" }, el("h1", {}, camera), badges.node, pause),
    el("div", { className: "desk" },
      el("div", { className: "card" }, el("div", { className: "tabs" }, ...buttons), editor.bar,
        el("div", { className: "screen" }, picture.node), about, habits.legend, trace.node),
      el("aside", { className: "panel", ariaLabel: "Controls" }, ...panels.map((panel) => panel.node), temporary)),
    events.node);
  return {
    node: el("div", {}, missing, body),
    step: events.step,
    draw() {
      const status = statusOf(camera);
      missing.hidden = Boolean(status) || !store.overview;
      body.hidden = !status;
      if (!status) return;
      for (const tab of buttons) tab.ariaPressed = String(tab.value === tabName());
      const isFrozen = tabName() === "foreground" && (status.paused || status.state === "offline");
      setText(about, isFrozen ? "What differed from the background when it was last watching. This picture stands still." : (tabs[tabName()].about ?? ""));
      setText(pause, status.paused ? "Resume" : "Pause watching");
      pause.classList.toggle("primary", status.paused);
      temporary.hidden = !store.overview?.temporary;
      for (const part of [picture, shapes, badges, trace, ...panels]) part.draw(status);
      events.draw();
    },
  };
}
