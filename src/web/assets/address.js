// The address is the page's whole state: the path names the view, and the query holds the search and the filters.

export const FILTERS = ["project", "tool", "branch", "machine", "file", "since", "until", "deleted"];

/** As much of a quotation as goes into an address, in characters. */
const LONGEST_QUOTE = 400;

/** @param {string} name */
export function parameter(name) {
  return new URLSearchParams(location.search).get(name) ?? "";
}

/** The filters that are set. */
export function filters() {
  return Object.fromEntries(FILTERS.map((name) => [name, parameter(name)]).filter(([, value]) => value));
}

/** The id of the session that is open, if any. */
export function openSession() {
  return location.pathname.match(/^\/sessions\/([^/]+)/)?.[1];
}

/**
 * An address with the present search and filters, changed by `changes`. An empty value removes a parameter.
 * @param {string} path
 * @param {Record<string, string>} [changes]
 */
export function href(path, changes = {}) {
  const values = Object.entries({ q: parameter("q"), meaning: parameter("meaning"), ...filters(), ...changes });
  const query = new URLSearchParams(values.filter(([, value]) => value)).toString();
  return query ? `${path}?${query}` : path;
}

/**
 * @param {string} session
 * @param {string | null} [message]
 * @param {string} [quote] the words to mark in it
 */
export function sessionHref(session, message, quote = "") {
  return href(`/sessions/${session}`, { m: message ?? "", quote: shortQuote(quote) });
}

/** @param {string} text */
export function shortQuote(text) {
  return [...text].slice(0, LONGEST_QUOTE).join("");
}

/** @param {string} project */
export function projectHref(project) {
  return `/project?${new URLSearchParams({ project })}`;
}

/**
 * The address with other filters. A session that is open stays so.
 * @param {Record<string, string>} changes
 */
export function filteredHref(changes) {
  if (!openSession()) return href("/", changes);
  return href(location.pathname, { m: parameter("m"), quote: parameter("quote"), ...changes });
}

/** The address with no filter set. */
export function unfilteredHref() {
  return filteredHref(Object.fromEntries(FILTERS.map((name) => [name, ""])));
}

const changes = new EventTarget();

/**
 * @param {string} address
 * @param {{replace?: boolean}} [options] `replace` for a small step that Back should skip
 */
export function go(address, { replace = false } = {}) {
  changes.dispatchEvent(new Event("leave"));
  if (replace || address === location.pathname + location.search) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  changes.dispatchEvent(new Event("change"));
}

/**
 * Tells of every change of address, and makes links within the site change it without a reload.
 * @param {() => void} leaving called before a step forward
 * @param {(isReturn: boolean) => void} arrived `isReturn` after Back or Forward
 */
export function follow(leaving, arrived) {
  changes.addEventListener("leave", leaving);
  changes.addEventListener("change", () => arrived(false));
  addEventListener("popstate", () => arrived(true));
  addEventListener("click", (event) => {
    const address = event.target instanceof Element && event.target.closest('a[href^="/"]')?.getAttribute("href");
    if (!address || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(address);
  });
}
