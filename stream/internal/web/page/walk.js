// The walk test, and what alerts after it.
import { button, el, setText } from "./dom.js";
import { when } from "./format.js";
import { describeLearning } from "./scorecard.js";
import { change, statusOf } from "./store.js";

/** @import { Status } from "./types.js" */

/** What follows a test is shown for so many milliseconds. */
const lately = 3_600_000;

/** @param {Status} status */
function whatAlerts({ armed_weeks = {}, arming_text, armed, learning = [], state }) {
  const places = Object.keys(armed_weeks).map((zone) => (zone ? `in ${zone}` : "anywhere in the picture"));
  return [
    "The test is over.",
    armed && arming_text,
    places.length > 0 && `In the armed hours, any movement ${places.join(" or ")} alerts.`,
    "While it is not armed, only what is unusual here alerts, so people who often walk by soon do not.",
    state === "learning" ? "It has only begun to learn what is usual." : learning.length > 0 && `It is still learning ${describeLearning(learning)}, which takes up to three days.`,
  ].filter(Boolean).join(" ");
}

/** @param {Status} status */
function describeTest(status) {
  const { walk_test, walk_test_until, time_zone, guarding, arming_text } = status;
  if (!walk_test_until || Date.now() - Date.parse(walk_test_until) > lately) return "For two minutes every passer is announced, and nothing is learned.";
  if (!walk_test) return whatAlerts(status);
  return guarding ? `Walk past the camera. Until ${when(walk_test_until, time_zone)} every passer is announced, and nothing is learned.` : String(arming_text);
}

/** @param {string} camera */
export function walkPanel(camera) {
  const toggle = button("", () => change(camera, { walk_test: !statusOf(camera)?.walk_test }));
  const hint = el("p", { className: "hint", role: "status" });
  /** @param {Status} status */
  function draw(status) {
    setText(toggle, status.walk_test ? "End the walk test" : "Start a walk test");
    setText(hint, describeTest(status));
  }
  return { node: el("section", { className: "walk" }, el("div", { className: "buttons" }, toggle), hint), draw };
}
