/**
 * @typedef {[number, number][]} Polygon
 * @typedef {{name: string, polygon: Polygon, sensitivity?: number, armed?: boolean}} Zone
 * @typedef {{event_id: string, started_at: string, reason: string, excuses: string}} Mark
 * @typedef {{camera: string, worker?: string, state: string, detail?: string, progress: number, history_seconds: number,
 *   score: number, alerting: boolean, width: number, height: number, paused: boolean, armed: boolean, snoozed_until?: string,
 *   sensitivity: number, ignore: Polygon[], zones: Zone[],
 *   overridden: boolean, normal: Mark[]}} Status
 * @typedef {{camera?: string, summary: string, cause: string, blocking: boolean}} Fault
 * @typedef {{cameras: Status[], faults: Fault[], temporary: boolean}} Overview
 * @typedef {{camera: string, event_id: string, started_at: string, ended_at?: string, score: number, repeat?: number, zones?: string[],
 *   reason: {kind: string, text: string}, evidence?: {snapshot?: string, clip?: string, example?: string}}} Anomaly
 * @typedef {{node: HTMLElement, update: (overview: Overview) => void}} View
 */

/** Tells of "signed-out", and of "changed" after every change. */
export const news = new EventTarget();

/** @param {string} path @param {object} [body] */
export async function request(path, method = "GET", body = undefined) {
  const response = await fetch(`api/${path}`, { method, body: JSON.stringify(body), signal: AbortSignal.timeout(20_000) });
  if (response.status === 401 && path !== "session") news.dispatchEvent(new Event("signed-out"));
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).error ?? response.statusText);
  if (method !== "GET") news.dispatchEvent(new Event("changed"));
  return response;
}

/** Resolves to undefined if there is nothing yet. @param {string} path */
export async function get(path) {
  const response = await request(path);
  return response.status === 204 ? undefined : response.json();
}

/** @param {string} camera @param {object} values */
export const change = (camera, values) => request(`cameras/${camera}`, "PATCH", values);

/** @param {string} camera @param {string} event @param {boolean} normal */
export const markNormal = (camera, event, normal) =>
  request(`cameras/${camera}/normal/${encodeURIComponent(event)}`, normal ? "PUT" : "DELETE");

/**
 * Repeats some work, one call at a time, so a slow link just gets fewer updates.
 * It rests while the tab is hidden.
 * @param {AbortSignal} signal @param {number} period @param {() => Promise<unknown>} work
 */
export async function poll(signal, period, work) {
  await Promise.resolve(); // the caller may not have finished its view
  while (!signal.aborted) {
    const pause = new Promise((resolve) => setTimeout(resolve, period));
    if (!document.hidden) await work().catch(() => new Promise((resolve) => setTimeout(resolve, 1000)));
    await pause;
  }
}
