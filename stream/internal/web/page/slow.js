// What is said of a camera whose pictures are too far apart to show movement.
import { span, when } from "./format.js";

/** @import { Status } from "./types.js" */

/** What each cue that needs no movement watches for. @type {Record<string, string>} */
const watchedBy = { dwell: "things that arrive or go", scene: "an unusual scene" };

/** @param {Status} status */
export function describeSlow({ period_seconds, picture_at, cues, time_zone }) {
  const pace = period_seconds ? `A picture about every ${span(period_seconds)} is` : "Its pictures are";
  const watched = (cues ?? []).flatMap((cue) => watchedBy[cue] ?? []);
  return [
    `${pace} too slow to show movement.`,
    watched.length > 0 && `It watches for ${watched.join(", and for ")}.`,
    picture_at && `The latest picture came at ${when(picture_at, time_zone)}.`,
  ].filter(Boolean).join(" ");
}
