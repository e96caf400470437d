// The second column: sessions by day, or the results of a search.

import { filters, href, openSession, parameter, projectHref, sessionHref, unfilteredHref } from "./address.js";
import { get, newestOnly } from "./api.js";
import { all, byId, fill, h } from "./dom.js";
import { baseName, clock, count, relativeDay } from "./format.js";
import { button, failure, loading, notice, sessionBadge, toolLabel } from "./widgets.js";

const SESSIONS_PER_STEP = 50;
const RESULTS_PER_STEP = 20;
const HITS_SHOWN = 2;

/** The most that the server returns at once. */
const LARGEST_PAGE = 500;

/** @type {Partial<Record<MessageKind, string>>} */
const SPEAKERS = { user: "you", assistant: "agent", reasoning: "thought", tool_call: "call", tool_result: "output" };

/** @typedef {{query: string, summary: string, rows: HTMLElement[], more: boolean, suggestion?: string | null}} Listing */

export class SessionList {
  #element = byId("list");
  #newest = newestOnly();
  #loadFilters;
  /** The search and filters that are shown, as an address. */
  #shown = "";
  /** How many times more sessions were asked for, plus one. */
  #steps = 1;
  #loading = Promise.resolve();
  #end = new IntersectionObserver((seen) => seen.some((end) => end.isIntersecting) && this.#extend(), {
    root: this.#element,
    rootMargin: "400px",
  });

  /** @param {(query: string) => Promise<void>} loadFilters */
  constructor(loadFilters) {
    this.#loadFilters = loadFilters;
    fill(this.#element, loading());
  }

  async update() {
    this.#markOpen();
    if (this.#shown === href("/")) return;
    [this.#shown, this.#steps] = [href("/"), 1];
    await this.refresh();
    this.#element.scrollTop = 0;
    this.#markOpen()?.scrollIntoView({ block: "nearest" });
  }

  refresh() {
    this.#loading = this.#load();
    return this.#loading;
  }

  async openFirst() {
    await this.#loading;
    all(this.#element, ".session > a")[0]?.click();
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const links = all(this.#element, ".session:not(.recorded) > a:first-child");
    const next = links[links.findIndex((link) => link.ariaCurrent) + direction];
    next?.scrollIntoView({ block: "nearest" });
    next?.click();
  }

  async #load() {
    try {
      const query = parameter("q");
      if (!query) this.#loadFilters("");
      const listing = await this.#newest(query ? searchResults(query, this.#steps) : sessionsByDay(this.#steps));
      if (!listing) return;
      if (query) this.#loadFilters(listing.query);
      this.#draw(listing);
    } catch (error) {
      fill(byId("list-summary"), summaryLinks());
      const retry = () => this.refresh();
      fill(this.#element, failure(error, retry));
    }
  }

  /** @param {Listing} listing */
  #draw({ query, summary, rows, more, suggestion }) {
    const hint = suggestion && h("p", "hint", "Did you mean ", searchLink(suggestion), "?");
    const end = more && button("button more", "Show more", () => this.#extend());
    fill(byId("list-summary"), h("span", {}, summary), summaryLinks());
    fill(this.#element, hint, rows.length > 0 ? rows : whyEmpty(query), end);
    this.#end.disconnect();
    if (end) this.#end.observe(end);
    this.#markOpen();
  }

  #extend() {
    this.#end.disconnect();
    this.#steps += 1;
    this.refresh();
  }

  #markOpen() {
    for (const link of all(this.#element, ".session > a:first-child")) {
      link.ariaCurrent = link.dataset.key === openSession() ? "page" : null;
    }
    return all(this.#element, "[aria-current]")[0];
  }
}

/**
 * @param {number} steps
 * @returns {Promise<Listing>}
 */
async function sessionsByDay(steps) {
  const wanted = steps * SESSIONS_PER_STEP;
  const offsets = Array.from({ length: Math.ceil(wanted / LARGEST_PAGE) }, (_, page) => page * LARGEST_PAGE);
  /** @type {(offset: number) => Promise<{sessions: Session[], total: number}>} */
  const page = (offset) => get("/sessions", { ...filters(), offset, limit: Math.min(wanted - offset, LARGEST_PAGE) });
  const pages = await Promise.all(offsets.map(page));
  const [sessions, total] = [pages.flatMap((page) => page.sessions), pages[0]?.total ?? 0];
  const days = Map.groupBy(sessions, (session) => relativeDay(session.updated_at));
  const row = (/** @type {Session} */ session) =>
    h("div", "session", sessionLink(session, sessionHref(session.id), clock(session.updated_at)));
  const rows = [...days].map(([day, sessions]) => h("section", {}, h("h2", {}, day), sessions.map(row)));
  return { query: "", summary: count(total, "session"), rows, more: sessions.length < total };
}

/**
 * @param {string} typed
 * @param {number} steps
 * @returns {Promise<Listing>}
 */
async function searchResults(typed, steps) {
  const limit = Math.min(steps * RESULTS_PER_STEP, LARGEST_PAGE);
  /** @type {(q: string) => Promise<Found>} */
  const search = (q) => get("/search", { ...filters(), q, limit });
  let [query, found] = [typed, await search(typed)];
  // The last word may be half typed.
  if (found.match !== "all" && /[\p{L}\p{N}]{2}$/u.test(typed)) {
    const completed = await search(`${typed}*`);
    if (completed.match === "all") [query, found] = [`${typed}*`, completed];
  }
  const sessions = found.more ? `Best ${found.results.length} sessions` : count(found.results.length, "session");
  return {
    query,
    summary: found.match === "partial" ? `${sessions}, with some of the words` : sessions,
    rows: [...found.events.map(recordedRow), ...found.results.map((result) => resultRow(result, query))],
    more: found.more && limit < LARGEST_PAGE,
    suggestion: found.did_you_mean,
  };
}

/**
 * @param {SearchResult} result
 * @param {string} q
 */
function resultRow({ session, matches, hits }, q) {
  const address = (/** @type {Hit | undefined} */ hit) =>
    href(`/sessions/${hit?.session ?? session.id}`, { q, m: hit?.message ?? "" });
  const hitLink = (/** @type {Hit} */ hit) =>
    h(
      "a",
      { class: "hit", href: address(hit) },
      h("small", {}, SPEAKERS[hit.kind] ?? hit.kind),
      withMarks(hit.snippet, hit.marks),
    );
  const distinct = hits.filter((hit, index) => hits.findIndex((other) => other.snippet === hit.snippet) === index);
  const link = sessionLink(session, address(hits[0]), relativeDay(session.updated_at), count(matches, "hit"));
  return h("div", "session", link, distinct.slice(0, HITS_SHOWN).map(hitLink));
}

/**
 * @param {Session} session
 * @param {string} address
 * @param {string} time
 * @param {string} [size]
 */
function sessionLink(session, address, time, size = count(session.messages, "message")) {
  const project = session.project && !parameter("project") && h("span", "project", baseName(session.project));
  return h(
    "a",
    { href: address, "data-key": session.id },
    h("span", "title", session.title),
    h("time", { datetime: session.updated_at }, time),
    h("span", "facts", toolLabel(session.tool), project, sessionBadge(session) || h("span", {}, size)),
  );
}

/** @param {ItemHit} hit */
function recordedRow({ id, kind, text, marks, project, at }) {
  const link = h(
    "a",
    { href: href("/project", { project }), "data-key": id },
    h("span", "title", withMarks(text, marks)),
    h("time", { datetime: at }, relativeDay(at)),
    h(
      "span",
      "facts",
      h("span", "project", baseName(project)),
      h("span", "badge", `recorded ${kind.replace("_", " ")}`),
    ),
  );
  return h("div", "session recorded", link);
}

/**
 * @param {string} source
 * @param {[number, number][]} marks
 */
function withMarks(source, marks) {
  const characters = [...source];
  const bounds = [0, ...marks.flat(), characters.length];
  return bounds.slice(1).map((end, index) => {
    const text = characters.slice(bounds[index], end).join("");
    return index % 2 ? h("mark", {}, text) : text;
  });
}

/** @param {string} q */
function searchLink(q) {
  return h("a", { href: href("/", { q }) }, q);
}

function summaryLinks() {
  const [project, file, set] = [parameter("project"), parameter("file"), Object.keys(filters()).length];
  return [
    file && h("a", { class: "badge", href: href("/", { file: "" }), title: `Changed ${file}` }, `${baseName(file)} ×`),
    project && h("a", { class: "to-project", href: projectHref(project) }, "Project page"),
    set > 0 && h("a", { href: unfilteredHref() }, set === 1 ? "Clear filter" : `Clear ${set} filters`),
  ];
}

/** @param {string} query */
function whyEmpty(query) {
  if (Object.keys(filters()).length > 0) {
    const clear = h("a", { class: "button", href: unfilteredHref() }, "Clear the filters");
    return notice("Nothing passes these filters", "Lift one, or look in all sessions.", clear);
  }
  if (query) return notice("Nothing matches", "Try fewer words, `one OR other`, or the start of a word: `auth*`.");
  const status = h("a", { class: "button", href: "/status" }, "See where logs are looked for");
  return notice("No sessions yet", "They appear here as soon as a coding agent writes one.", status);
}
