// Times are shown by a camera's clock. A camera with no zone of its own has the server's.

export const clocks = { serverZone: "" };

/** @type {Record<string, Intl.DateTimeFormatOptions>} */
const styles = {
  time: { timeStyle: "medium" }, dateAndTime: { dateStyle: "medium", timeStyle: "medium" }, iso: { dateStyle: "short", timeStyle: "medium" },
  minute: { timeStyle: "short" }, day: { month: "short", day: "numeric" }, zone: { timeZoneName: "short" },
};
/** Making a format takes far longer than using one. @type {Map<string, Intl.DateTimeFormat>} */
const formats = new Map();

/** @param {string} style @param {string} [zone] */
function format(style, zone) {
  const timeZone = zone || clocks.serverZone || undefined;
  const key = `${style} ${timeZone}`;
  const locale = style === "iso" ? "sv" : []; // Sweden writes ISO dates
  try {
    if (!formats.has(key)) formats.set(key, new Intl.DateTimeFormat(locale, { ...styles[style], timeZone }));
  } catch {
    formats.set(key, new Intl.DateTimeFormat(locale, styles[style])); // the browser does not know the zone
  }
  return /** @type {Intl.DateTimeFormat} */ (formats.get(key));
}

/** Returns what a zone's clocks show, as 2026-03-02T10:00:00. @param {number} time @param {string} [zone] */
export const wallClock = (time, zone) => format("iso", zone).format(time).replace(" ", "T");

/** Returns by how many minutes a zone is ahead of UTC. @param {number} time @param {string} [zone] */
const offset = (time, zone) => Math.round((Date.parse(`${wallClock(time, zone)}Z`) - time) / 60_000);

/** Undoes wallClock, or returns NaN. @param {string} shown @param {string} [zone] */
export function moment(shown, zone) {
  const asUTC = Date.parse(`${shown}Z`);
  return asUTC && asUTC - 60_000 * offset(asUTC - 60_000 * offset(asUTC, zone), zone);
}

/** Returns a zone's name after a space, or nothing if its time is the reader's. @param {number} time @param {string} [zone] */
export function foreignZone(time, zone) {
  if (offset(time, zone) === -new Date(time).getTimezoneOffset()) return "";
  return ` ${format("zone", zone).formatToParts(time).find((part) => part.type === "timeZoneName")?.value}`;
}

/** Leaves today's date out. @param {string | number} time @param {string} [zone] */
export function when(time, zone) {
  const at = new Date(time).getTime();
  const isToday = wallClock(at, zone).slice(0, 10) === wallClock(Date.now(), zone).slice(0, 10);
  return format(isToday ? "time" : "dateAndTime", zone).format(at) + foreignZone(at, zone);
}

/** Returns a day and a time for an axis. @param {number} time @param {string} [zone] */
export const tick = (time, zone) => [format("minute", zone).format(time), format("day", zone).format(time)];

/** Gives a time as 20260302T100000+0100. @param {string} time @param {string} [zone] */
export function fileName(time, zone) {
  const minutes = offset(Date.parse(time), zone);
  const hoursAndMinutes = new Date(60_000 * Math.abs(minutes)).toISOString().slice(11, 16);
  const suffix = minutes === 0 ? "Z" : `${minutes > 0 ? "+" : "-"}${hoursAndMinutes.replace(":", "")}`;
  return wallClock(Date.parse(time), zone).replace(/[-:]/g, "") + suffix;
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
