// Making a format takes far longer than using one.
const timeOnly = new Intl.DateTimeFormat([], { timeStyle: "medium" });
const dateAndTime = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "medium" });

/** Leaves today's date out. @param {string | number} time */
export function when(time) {
  const date = new Date(time);
  return (date.toDateString() === new Date().toDateString() ? timeOnly : dateAndTime).format(date);
}

/** Gives seconds in the largest unit of which there are two. @param {number} seconds */
export function span(seconds) {
  const [unit, length] = Object.entries({ day: 86400, hour: 3600, minute: 60 }).find(([, length]) => seconds >= 2 * length) ?? ["second", 1];
  return count(Math.floor(seconds / length), unit);
}

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${n < 1000 ? n : n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** Leaves a URL, a file's name and "oddcam" as they are. @param {string} text */
export const capitalised = (text) => text.replace(/^(?!oddcam)[a-z](?=[a-z]*( |$))/, (first) => first.toUpperCase());
