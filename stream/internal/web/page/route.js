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
  if (replace) history.replaceState({ ...history.state, scroll: scrollY }, "", linkTo(values));
  else history.pushState({ scroll: scrollY, from: linkTo({}) }, "", linkTo(values));
  announce();
}

/** Goes back if that leads to the same view, which would otherwise be in the history twice. */
export function closeEvent() {
  const isOver = history.state?.from === linkTo({ event: "" });
  history.replaceState({ scroll: scrollY }, "");
  if (isOver) history.back();
  else go({ event: "" }, true);
}

/** Has a link open an event over the present view. @param {HTMLAnchorElement} link @param {string} event */
export function opening(link, event) {
  link.href = linkTo({ event });
  link.onclick = (click) => {
    if (click.ctrlKey || click.metaKey || click.shiftKey) return;
    click.preventDefault(); // following the link would scroll to the top
    go({ event });
  };
  return link;
}

/** Where to scroll, once there is enough on the page. @type {number | undefined} */
let wanted = history.state?.scroll;
let saving = 0;

function restore() {
  if (wanted === undefined) return;
  scrollTo(0, wanted);
  if (Math.abs(scrollY - wanted) < 1 && !document.querySelector("main [aria-busy=true]")) wanted = undefined;
}

const save = () => wanted === undefined && history.replaceState({ ...history.state, scroll: scrollY }, "");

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
