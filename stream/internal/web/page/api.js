/** Tells of "signed-out". */
export const news = new EventTarget();

/** An answer that the server gave, and that is not a success. */
export class Refusal extends Error {
  /** @param {string} text @param {number} status */
  constructor(text, status) {
    super(text);
    this.status = status;
  }
}

/** @param {string} path @param {object} [body] */
export async function request(path, method = "GET", body = undefined) {
  const response = await fetch(`api/${path}`, { method, body: JSON.stringify(body), signal: AbortSignal.timeout(20_000) }).catch(() => {
    throw new Error("oddcam is not answering");
  });
  if (response.status === 401 && path !== "session") news.dispatchEvent(new Event("signed-out"));
  if (response.ok) return response;
  const failure = await response.json().catch(() => ({}));
  throw new Refusal(failure.error ?? `oddcam is not answering (${response.status})`, response.status);
}

/** Resolves to undefined if there is nothing yet. @param {string} path @param {Record<string, string>} [query] */
export async function get(path, query) {
  const response = await request(query ? `${path}?${new URLSearchParams(query)}` : path);
  return response.status === 204 ? undefined : response.json();
}

/**
 * Repeats some work, one call at a time, so a slow link just gets fewer updates.
 * It rests while the tab is hidden, unless it is to go on always.
 * @param {AbortSignal} signal @param {number} period @param {() => Promise<unknown>} work
 */
export async function poll(signal, period, work, always = false) {
  await Promise.resolve(); // the caller may not have finished its view
  while (!signal.aborted) {
    const pause = new Promise((resolve) => setTimeout(resolve, period));
    if (always || !document.hidden) await work().catch(() => new Promise((resolve) => setTimeout(resolve, 1000)));
    await pause;
  }
}
