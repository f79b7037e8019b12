// The view is in the URL: #/PAGE/ID?QUERY. The scroll position is in the history's entry.

/** Tells of "change" when the URL has. */
export const routes = new EventTarget();
const announce = () => routes.dispatchEvent(new Event("change"));

export function route() {
  const [path, query] = location.hash.slice(1).split("?");
  const [, page = "", id = ""] = path.split("/");
  return { path, page, id, query: new URLSearchParams(query) };
}

/** @param {string} name */
export const param = (name) => route().query.get(name) ?? "";

/** Returns the present URL with some values changed. An empty one is left out. @param {Record<string, string>} values */
export function linkTo(values) {
  const { path, query } = route();
  for (const [name, value] of Object.entries(values)) {
    if (value) query.set(name, value);
    else query.delete(name);
  }
  return `#${path || "/"}${query.size > 0 ? `?${query}` : ""}`;
}

/** Changes some values, in a new entry of the history or in this one. @param {Record<string, string>} values */
export function go(values, replace = false) {
  wanted = undefined;
  history[replace ? "replaceState" : "pushState"]({ scroll: scrollY }, "", linkTo(values));
  announce();
}

/** Where to scroll, once there is enough on the page. @type {number | undefined} */
let wanted = history.state?.scroll;
let saving = 0;

function restore() {
  if (wanted === undefined) return;
  scrollTo(0, wanted);
  if (Math.abs(scrollY - wanted) < 1 && !document.querySelector("main [aria-busy=true]")) wanted = undefined;
}

const save = () => wanted === undefined && history.replaceState({ scroll: scrollY }, "");

history.scrollRestoration = "manual";
new ResizeObserver(restore).observe(document.body);
addEventListener("popstate", () => {
  clearTimeout(saving);
  wanted = history.state?.scroll ?? 0;
  announce();
  requestAnimationFrame(restore);
});
addEventListener("scroll", () => {
  clearTimeout(saving);
  saving = setTimeout(save, 150); // browsers limit how often the history may change
});
for (const input of ["wheel", "pointerdown", "keydown"]) {
  addEventListener(input, () => {
    wanted = undefined; // the user has taken over
  }, { passive: true });
}
addEventListener("click", save, { capture: true });
