// Leads an owner from no camera to a phone that gets its alerts.
import { get, poll, request } from "./api.js";
import { cameraForm, notifierForm } from "./definitions.js";
import { arrange, button, describe, el, fill, onChange, setText } from "./dom.js";
import { hoursPanel } from "./hours.js";
import { latestEvents } from "./list.js";
import { notifiersHealth, subscribing } from "./notifiers.js";
import { store } from "./store.js";
import { walkPanel } from "./walk.js";
import { eachCamera, tile } from "./wall.js";

/** @import { Definer } from "./definitions.js" */
/** @import { Defined, Setup, Status, View } from "./types.js" */

/**
 * Lists the cameras or the notifiers, with the ways to add, change and remove one.
 * @param {keyof Setup} kind @param {string} noun @param {Definer} definer @param {(setup: Setup) => void} changed
 * @param {(defined: Defined) => Node | false} more is shown with each
 */
function definitions(kind, noun, definer, changed, more) {
  const list = el("ul");
  const adding = el("div");
  /** @type {Defined[]} */
  let all = [];
  /** @param {string} method @param {string} name @param {object} [body] */
  const send = async (method, name, body) => changed(await (await request(`setup/${kind}/${encodeURIComponent(name)}`, method, body)).json());

  /** @param {string} name @param {object} definition */
  async function add(name, definition) {
    if (all.some((other) => other.name === name)) throw new Error(`There is a ${noun} named ${name} already.`);
    await send("PUT", name, definition);
    offer();
  }
  function offer() {
    fill(adding, all.length === 0 ? definer(add) : button(`Add another ${noun}`, () => fill(adding, definer(add, offer))));
  }

  /** @param {Defined} defined */
  function row(defined) {
    const { name, server, given_by } = defined;
    const editing = el("div");
    const close = () => fill(editing);
    const change = button("Change", () => fill(editing, definer((_, definition) => send("PUT", name, definition).then(close), close, defined)), "quiet");
    const remove = button("Remove", () => fill(editing, el("div", { className: "buttons" }, button(`Remove ${name}`, () => send("DELETE", name)), button("Cancel", close))), "quiet danger");
    change.ariaLabel = `Change ${name}`;
    const about = el("span", {}, el("b", {}, name), el("small", {}, server), given_by && el("small", {}, `From ${given_by}, so it is changed there.`));
    return { node: el("li", {}, el("div", { className: "row" }, about, !given_by && change, !given_by && remove), editing, more(defined)), draw() {} };
  }
  const show = arrange(list, (/** @type {Defined} */ defined) => JSON.stringify(defined), row);
  const showOffer = onChange(offer);
  /** @param {Setup} setup */
  function draw(setup) {
    all = setup[kind];
    show(all);
    showOffer(all.length === 0);
  }
  return { node: el("div", { className: "definitions" }, list, adding), draw };
}

/** @param {string} camera @param {{node: Node, draw: (status: Status) => void}} part */
const titled = (camera, { node, draw }) => ({ node: el("div", { className: "panel" }, el("b", {}, camera), node), draw });

/** @param {AbortSignal} signal @returns {View} */
export function setupView(signal) {
  const refusal = el("p", { className: "failure", role: "alert" });
  const cameras = definitions("cameras", "camera", cameraForm, showPictures, () => false);
  const notifiers = definitions("notifiers", "notifier", notifierForm, show, ({ name, type }) => type === "ntfy" && subscribing(name));
  const pictures = eachCamera(tile, signal, "wall");
  const health = notifiersHealth();
  const hours = eachCamera((id) => titled(id, hoursPanel(id)), signal, "each");
  const walks = eachCamera((id) => titled(id, walkPanel(id)), signal, "each");
  const events = latestEvents({ limit: "4" }, signal);
  /** @param {string} title @param {string} hint @param {...Node} parts */
  const step = (title, hint, ...parts) => el("section", {}, el("h2", {}, title), el("p", { className: "hint" }, hint), ...parts);
  const later = el("div", {},
    step("2. Your phone", "It gets a hello with each camera's picture, and then the alerts.", notifiers.node, health.node),
    step("3. Armed hours", "While it is armed, anyone who moves is an alert. At other times only what is unusual is.", hours.node),
    step("4. A walk test", "See that an alert reaches you, and from where.", walks.node), events.node);

  /** Counts the answers, so that a late one undoes no change. */
  let shown = 0;
  /** @param {Setup} setup */
  function show(setup) {
    shown++;
    setText(refusal, "");
    cameras.draw(setup);
    notifiers.draw(setup);
  }
  /** @param {Setup} setup */
  function showPictures(setup) {
    show(setup);
    scrollTo(0, 0);
  }
  poll(signal, 2000, async () => {
    if (store.overview?.setup === false) return setText(refusal, "This oddcam takes its cameras and notifiers only from its command line, its config file or its fleet.");
    const before = shown;
    await get("setup").then((setup) => before === shown && show(setup), (error) => setText(refusal, describe(error)));
  });
  return {
    node: el("div", { className: "setup" }, el("h1", {}, "Set-up"), refusal,
      step("1. Cameras", "Each shows its picture here, or why it has none.", pictures.node, cameras.node), later),
    step: events.step,
    draw() {
      later.hidden = !store.overview?.cameras.length && !store.overview?.notifiers.length;
      for (const part of [pictures, health, hours, walks, events]) part.draw();
    },
  };
}
