// Elements are made from nodes and text, never from HTML, so a name stays text.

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

/** @param {string} label @param {() => unknown} act */
export function button(label, act, className = "") {
  return el("button", { type: "button", className, onclick: () => attempt(act) }, label);
}

/** Runs what the user asked for, and shows them any failure. @param {() => unknown} act */
export async function attempt(act) {
  try {
    await act();
  } catch (error) {
    toast(error instanceof Error ? error.message : String(error));
  }
}

const notice = el("p", { className: "toast", role: "status" });
let noticeTimer = 0;

/** @param {string} text */
export function toast(text) {
  (document.querySelector("dialog[open]") ?? document.body).append(fill(notice, text));
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => notice.remove(), 5000);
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

/** @param {string} time */
export function when(time) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], { dateStyle: today ? undefined : "medium", timeStyle: "medium" });
}
