import { attempt, el, setText } from "./dom.js";

/**
 * A sensitivity's slider. It shows the server's value, except while it is held or being saved.
 * @param {string} label @param {(value: number) => Promise<unknown>} save @param {(value: number) => void} [preview]
 */
export function slider(label, save, preview) {
  const output = el("span", { ariaHidden: "true" });
  const input = el("input", { type: "range", min: "0", max: "1", step: "0.01", name: label });
  const text = el("span", {}, label);
  let stored = 0;
  let saving = 0;
  let held = false;
  // A browser cancels the pointer of a touch that scrolls the page, but may still move the slider to it.
  let scrolled = false;

  function show() {
    if (scrolled || (!held && saving === 0)) input.valueAsNumber = stored;
    setText(output, input.valueAsNumber.toFixed(2));
    preview?.(input.valueAsNumber);
  }
  input.onpointerdown = () => {
    held = true;
    scrolled = false;
  };
  input.onkeydown = () => {
    scrolled = false;
  };
  input.onpointercancel = () => {
    held = false;
    scrolled = true;
    show();
  };
  input.oninput = () => {
    held = !scrolled;
    show();
  };
  // The change event comes after this one.
  input.onpointerup = () => setTimeout(() => {
    held = false;
  }, 100);
  input.onchange = async () => {
    held = false;
    if (!scrolled) {
      saving++;
      await attempt(() => save(input.valueAsNumber));
      saving--;
    }
    show();
  };
  return {
    node: el("label", { className: "slider" }, el("span", { className: "row" }, text, output), input),
    /** @param {number} value */
    draw(value) {
      stored = value;
      show();
    },
  };
}
