// A form that says why it was refused, and keeps what was typed.
import { button, describe, el, setText } from "./dom.js";

/** @import { Child } from "./dom.js" */

/** @param {string} label @param {Partial<HTMLInputElement>} input @param {string} [hint] */
export const field = (label, input, hint) =>
  el("label", {}, label, el("input", { autocomplete: "off", autocapitalize: "none", spellcheck: false, ...input }), hint && el("small", {}, hint));

/**
 * @param {string} label of its button @param {(values: Record<string, string>) => Promise<unknown>} send
 * @param {(() => unknown) | undefined} cancel @param {...Child} fields
 */
export function form(label, send, cancel, ...fields) {
  const failure = el("p", { className: "failure", role: "alert" });
  const submit = el("button", { className: "primary" }, label);
  const node = el("form", { className: "panel" }, ...fields, failure, el("div", { className: "buttons" }, submit, cancel && button("Cancel", cancel)));
  node.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    setText(failure, "");
    await send(Object.fromEntries([...new FormData(node)].map(([name, value]) => [name, String(value)]))).catch((error) => setText(failure, describe(error)));
    submit.disabled = false;
  };
  return node;
}
