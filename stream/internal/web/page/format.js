/** Leaves today's date out. @param {string | number} time */
export function when(time) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], { dateStyle: today ? undefined : "medium", timeStyle: "medium" });
}

/** Gives seconds in the largest unit of which there are two. @param {number} seconds */
export function span(seconds) {
  const [unit, length] = Object.entries({ day: 86400, hour: 3600, minute: 60 }).find(([, length]) => seconds >= 2 * length) ?? ["second", 1];
  return Math.floor(seconds / length).toLocaleString("en", { style: "unit", unit, unitDisplay: "long" });
}

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** Leaves a URL, a file's name and "oddcam" as they are. @param {string} text */
export const capitalised = (text) => text.replace(/^(?!oddcam)[a-z](?=[a-z]*( |$))/, (first) => first.toUpperCase());
