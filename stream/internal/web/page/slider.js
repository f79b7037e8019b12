import { attempt, el, setText } from "./dom.js";

/** Keys that come within so many milliseconds of each other make one change. */
const keyPause = 700;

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
  let keyed = false;
  /** The timer of a change by keys that has yet to be saved, or 0. */
  let waiting = 0;

  function show() {
    if (scrolled || (!held && saving === 0 && !waiting)) input.valueAsNumber = stored;
    setText(output, input.valueAsNumber.toFixed(2));
    preview?.(input.valueAsNumber);
  }
  input.onpointerdown = () => {
    held = true;
    scrolled = false;
    keyed = false;
  };
  input.onkeydown = () => {
    keyed = true;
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
  input.onchange = () => {
    held = false;
    clearTimeout(waiting);
    if (keyed) waiting = setTimeout(commit, keyPause);
    else commit();
  };
  input.onblur = () => waiting && commit();

  async function commit() {
    clearTimeout(waiting);
    waiting = 0;
    if (!scrolled) {
      saving++;
      await attempt(() => save(input.valueAsNumber));
      saving--;
    }
    show();
  }
  return {
    node: el("label", { className: "slider" }, el("span", { className: "row" }, text, output), input),
    /** @param {number} value */
    draw(value) {
      stored = value;
      show();
    },
  };
}
