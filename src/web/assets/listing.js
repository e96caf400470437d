// What the list shows: sessions by day, or the results of a search.

import { filteredHref, filters, href, parameter, projectHref, sessionHref, unfilteredHref } from "./address.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { baseName, clock, count, relativeDay } from "./format.js";
import { fixRow } from "./lookback/fix.js";
import { search } from "./search.js";
import { notice, sessionBadge, toolLabel, withCode } from "./widgets.js";

const SESSIONS_PER_STEP = 50;
const RESULTS_PER_STEP = 20;
const HITS_SHOWN = 2;

/** A row has two short lines for a snippet, so only this many characters may come before its first mark. */
const LONGEST_LEAD = 20;

/** The most that the server returns at once. */
const LARGEST_PAGE = 500;

/** @type {Partial<Record<MessageKind, string>>} */
const SPEAKERS = { user: "you", assistant: "agent", reasoning: "thought", tool_call: "call", tool_result: "output" };

/** @typedef {{query: string, summary: string, content: import("./dom.js").Child[], more: boolean}} Listing */

/**
 * @param {number} steps
 * @returns {Promise<Listing>}
 */
export async function sessionsByDay(steps) {
  const wanted = steps * SESSIONS_PER_STEP;
  const offsets = Array.from({ length: Math.ceil(wanted / LARGEST_PAGE) }, (_, page) => page * LARGEST_PAGE);
  /** @type {(offset: number) => Promise<{sessions: Session[], total: number}>} */
  const page = (offset) => get("/sessions", { ...filters(), offset, limit: Math.min(wanted - offset, LARGEST_PAGE) });
  const pages = await Promise.all(offsets.map(page));
  const [sessions, total] = [pages.flatMap((page) => page.sessions), pages[0]?.total ?? 0];
  const days = Map.groupBy(sessions, (session) => relativeDay(session.updated_at));
  const rows = [...days].map(([day, sessions]) =>
    h("section", { "data-key": day }, h("h2", {}, day), dayRows(sessions)),
  );
  const content = rows.length > 0 ? rows : [whyEmpty()];
  return { query: "", summary: count(total, "session"), content, more: sessions.length < total };
}

/**
 * One day's sessions. Automated ones come last, folded, unless there is only one.
 * @param {Session[]} sessions
 */
function dayRows(sessions) {
  const row = (/** @type {Session} */ session) =>
    sessionRow(session, sessionHref(session.id), clock(session.updated_at), count(session.messages, "message"));
  const automated = sessions.filter((session) => session.automated);
  if (automated.length < 2) return sessions.map(row);
  const folded = h(
    "details",
    {},
    h("summary", "hint aside", count(automated.length, "automated session")),
    automated.map(row),
  );
  return [...sessions.filter((session) => !session.automated).map(row), folded];
}

/**
 * @param {number} steps
 * @returns {Promise<Listing>}
 */
export async function searchResults(steps) {
  const limit = Math.min(steps * RESULTS_PER_STEP, LARGEST_PAGE);
  const { query, found } = await search(limit);
  const { results, events, fix, period, did_you_mean: suggestion, nearest = [] } = found;
  const byMeaning = Boolean(parameter("meaning"));
  const sessions = found.more ? `Best ${results.length} sessions` : count(results.length, "session");
  const rows = [...events.map(recordedRow), ...results.map((result) => resultRow(result, events, byMeaning))];
  const nearRows = nearest.map((result) => resultRow(result, [], true));
  const how = byMeaning ? ", by meaning" : found.match === "partial" ? ", with some of the words" : "";
  const corrected = suggestion && h("a", { href: href("/", { q: suggestion }) }, suggestion);
  return {
    query,
    summary: sessions + how,
    content: [
      corrected && h("p", "hint", "Did you mean ", corrected, "?"),
      period && h("p", "hint aside", `Sessions from ${period.words} are favoured. Others are found too.`),
      fix && fixRow(fix),
      found.meaning && shortfall(found.meaning),
      ...(rows.length + nearRows.length > 0 ? rows : [whyEmpty()]),
      nearRows.length > 0 && h("section", { "data-key": "nearest" }, h("h2", {}, "Nearest in meaning"), nearRows),
    ],
    more: found.more && limit < LARGEST_PAGE,
  };
}

/** @param {NonNullable<Found["meaning"]>} coverage */
function shortfall({ sessions, embedded, problem }) {
  const incomplete = `Search by meaning is up to date for ${embedded} of ${count(sessions, "session")}.`;
  const text = problem ? `Cannot search by meaning: ${problem}.` : embedded < sessions && incomplete;
  return text && h("p", "hint aside", withCode(text));
}

/**
 * @param {SearchResult} result
 * @param {ItemHit[]} events
 * @param {boolean} isNear whether its hits are passages that are near in meaning, which the session's view marks whole
 */
function resultRow({ session, matches, matches_with_copies = matches, hits }, events, isNear) {
  const address = (/** @type {Hit | undefined} */ hit) =>
    sessionHref(hit?.session ?? session.id, hit?.message, isNear ? hit?.snippet : "");
  const hitLink = (/** @type {Hit} */ hit) =>
    h(
      "a",
      { class: "hit", href: address(hit), "data-key": hit.message },
      h("small", {}, SPEAKERS[hit.kind] ?? hit.kind),
      withMarks(hit.snippet, hit.marks),
    );
  const distinct = hits.filter((hit, index) => hits.findIndex((other) => other.snippet === hit.snippet) === index);
  const elsewhere = events.some((event) => event.session === session.id) ? "in a recorded item" : "in the title";
  // The session's view shows what a fork copied too, and steps through the hits in that.
  const size = matches > 0 ? count(matches_with_copies, "hit") : elsewhere;
  const row = sessionRow(session, address(hits[0]), relativeDay(session.updated_at), size);
  row.append(...distinct.slice(0, HITS_SHOWN).map(hitLink));
  return row;
}

/**
 * @param {Session} session
 * @param {string} address
 * @param {string} time
 * @param {string} size
 */
function sessionRow(session, address, time, size) {
  const project = session.project && !parameter("project") && h("span", "project", baseName(session.project));
  const link = h(
    "a",
    { href: address, "data-key": session.id },
    h("span", "title", session.title),
    h("time", { datetime: session.updated_at }, time),
    h("span", "facts", toolLabel(session.tool), project, sessionBadge(session) || h("span", {}, size)),
  );
  return h("div", { class: "session", "data-key": `row ${session.id}` }, link);
}

/** @param {ItemHit} hit */
function recordedRow({ id, kind, text, marks, project, at }) {
  const badge = h("span", "badge", `recorded ${kind.replace("_", " ")}`);
  const link = h(
    "a",
    { href: href("/project", { project }), "data-key": id },
    h("span", "title", withMarks(text, marks)),
    h("time", { datetime: at }, relativeDay(at)),
    h("span", "facts", h("span", "project", baseName(project)), badge),
  );
  return h("div", { class: "session recorded", "data-key": `row ${id}` }, link);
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
    if (index % 2) return h("mark", {}, text);
    const isLongLead = index === 0 && marks.length > 0 && end > LONGEST_LEAD;
    return isLongLead
      ? `…${characters
          .slice(end - LONGEST_LEAD, end)
          .join("")
          .replace(/^\S* /, "")}`
      : text;
  });
}

export function summaryLinks() {
  const [project, file, set] = [parameter("project"), parameter("file"), Object.keys(filters()).length];
  const lifted = { class: "badge", href: filteredHref({ file: "" }), title: `Changed ${file}` };
  const [meaning, method] = parameter("meaning") ? ["", "By words"] : ["true", "By meaning"];
  return [
    parameter("q") && h("a", { class: "method", href: filteredHref({ meaning }) }, method),
    file && h("a", lifted, `${baseName(file)} ×`),
    project && h("a", { class: "to-project", href: projectHref(project) }, "Project page"),
    !project && h("a", { class: "to-projects", href: "/home" }, "Projects"),
    set > 0 && h("a", { href: unfilteredHref() }, set === 1 ? "Clear filter" : `Clear ${set} filters`),
  ];
}

function whyEmpty() {
  if (Object.keys(filters()).length > 0) {
    const clear = h("a", { class: "button", href: unfilteredHref() }, "Clear the filters");
    return notice("Nothing passes these filters", "Lift one, or look in all sessions.", clear);
  }
  if (parameter("q")) {
    return notice("Nothing matches", "Try fewer words, `one OR other`, or the start of a word: `auth*`.");
  }
  const status = h("a", { class: "button", href: "/status" }, "See where logs are looked for");
  return notice("No sessions yet", "They appear here as soon as a coding agent writes one.", status);
}
