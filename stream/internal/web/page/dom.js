// Elements are made from nodes and text, never from HTML, so a name stays text.
import { Refusal } from "./api.js";
import { capitalised } from "./format.js";

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...Child} children
 */
export function el(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, properties);
  return fill(node, ...children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {...Child} children
 */
export function svg(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  return fill(node, ...children);
}

/** @template {Element} Parent @param {Parent} parent @param {...Child} children */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
  return parent;
}

/** Leaves text that is the same alone, so that it stays selected. @param {Element} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * Returns a way to show a list in a parent. An item keeps its element, and so its focus, while its key stays.
 * @template T
 * @param {Element} parent @param {(item: T) => string} keyOf
 * @param {(item: T) => {node: Element, draw: (item: T, index: number) => void}} make
 */
export function arrange(parent, keyOf, make) {
  /** @type {Map<string, ReturnType<typeof make>>} */
  let parts = new Map();
  return (/** @type {T[]} */ items) => {
    const before = parts;
    parts = new Map();
    items.forEach((item, i) => {
      const key = parts.has(keyOf(item)) ? `${i} ${keyOf(item)}` : keyOf(item);
      const part = before.get(key) ?? make(item);
      parts.set(key, part);
      part.draw(item, i);
    });
    for (const [key, part] of before) {
      if (!parts.has(key)) part.node.remove();
    }
    [...parts.values()].forEach(({ node }, i) => {
      if (parent.children[i] !== node) parent.insertBefore(node, parent.children[i] ?? null);
    });
  };
}

/** @param {string} label @param {() => unknown} act */
export function button(label, act, className = "") {
  // By the second half of a double click, another button may be in that place.
  return el("button", { type: "button", className, onclick: (click) => click.detail < 2 && attempt(act) }, label);
}

/** A button that may be clicked quickly, again and again. @param {string} label @param {() => unknown} act */
export function stepButton(label, act, className = "") {
  return el("button", { type: "button", className, onclick: () => attempt(act) }, label);
}

/** @param {unknown} error */
export const describe = (error) => capitalised(error instanceof Error ? error.message.replace(/^refused: /, "") : String(error));

/** Runs what the user asked for, and shows them any failure. @param {() => unknown} act */
export async function attempt(act) {
  try {
    await act();
  } catch (error) {
    toast(describe(error));
  }
}

const notice = el("p", { className: "toast", role: "status" });
let noticeTimer = 0;

/** What can be undone, latest last. @type {{text: string, undo: () => Promise<unknown>}[]} */
const done = [];
const mostUndone = 50;

/** It undoes one thing after another, for as long as the page is open. */
export const undoButton = Object.assign(button("Undo", undoLatest, "quiet"), { hidden: true });

async function undoLatest() {
  const latest = done.pop();
  try {
    await latest?.undo();
    say("It is undone.");
  } catch (error) {
    const mayPass = !(error instanceof Refusal && error.status < 500);
    if (latest && mayPass) done.push(latest);
    say(describe(error), mayPass);
  }
}

/** @param {string} text */
function say(text, withUndo = false) {
  (document.querySelector("dialog[open]") ?? document.body).append(notice);
  fill(notice, el("span", {}, text), withUndo && button("Undo", undoLatest));
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => notice.remove(), withUndo ? 20_000 : 8000);
  undoButton.hidden = done.length === 0;
  undoButton.title = `Undo this: ${done.at(-1)?.text}`;
  undoButton.ariaLabel = undoButton.title;
}

export const dismiss = () => notice.remove();

/** Says what has happened, with a way to undo it if there is one. @param {string} text @param {() => Promise<unknown>} [undo] */
export function toast(text, undo) {
  if (undo) done.push({ text, undo });
  done.splice(0, done.length - mostUndone);
  say(text, Boolean(undo));
}

/** A list that is folded away, so that touch and keys reach what a mouse would hover over. @param {Node | string} summary */
export function foldedList(summary) {
  const list = el("ul");
  const node = el("details", {}, el("summary", {}, summary), list);
  return { node, draw: onChange((/** @type {string[]} */ lines) => fill(list, ...lines.map((line) => el("li", {}, line)))) };
}

/**
 * Wraps a drawing function so that it runs only for a new value, which keeps
 * focus and half-made clicks alive between polls.
 * @template T
 * @param {(value: T) => void} draw
 */
export function onChange(draw) {
  let last = "";
  return (/** @type {T} */ value) => {
    const next = JSON.stringify(value);
    if (next !== last) draw(value);
    last = next;
  };
}
