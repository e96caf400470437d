// What is archived, where logs are looked for, and what could not be read.

import { get } from "./api.js";
import { drawOnChange, h } from "./dom.js";
import { count, moment, number, relativeDay } from "./format.js";
import { backLink, pageView, shortList, toolLabel, withCode } from "./widgets.js";

const FEW_PLACES = 2;
const FEW_PROBLEMS = 3;
const FEW_DELETED = 5;

const STATES = {
  unreadable: "cannot be read",
  pending: "not read yet",
  empty: "no history yet",
  not_found: "not found",
  disabled: "turned off",
};

export function statusView() {
  document.title = "Status · session-memory";
  const content = h("div");
  /** @type {(answers: [Status, {sessions: Session[]}]) => void} */
  const draw = drawOnChange(content, ([status, deleted]) => {
    const size = `${(status.archive_bytes / 1e6).toFixed(1)} MB in ${status.data}`;
    const synced = status.last_sync ? `Synced: ${moment(status.last_sync)}` : "Not synced yet";
    const advice = "To read logs from another home directory too, add it to `homes` in `config.toml`.";
    const alerts = status.alerts.map(({ message, fix }) => h("li", {}, withCode(`${message}; ${fix}`)));
    return [
      h("header", {}, backLink(), h("h1", {}, "Status"), h("p", {}, [totals(status), size, synced].join(" · "))),
      alerts.length > 0 && h("ul", { class: "problems", "data-key": "alerts" }, alerts),
      status.archive_only > 0 && onlyInArchive(deleted.sessions, status.archive_only),
      h("ul", "card tools", status.tools.toSorted((a, b) => b.sessions - a.sessions).map(tool)),
      h("p", "aside", withCode(advice)),
    ];
  });
  const load = () => Promise.all([get("/status"), get("/sessions", { deleted: true, limit: FEW_DELETED })]);
  return pageView(content, async () => draw(await load()));
}

/** @param {Totals} totals */
function totals({ sessions, messages }) {
  return `${count(sessions, "session")}, ${count(messages, "message")}`;
}

/**
 * @param {Session[]} latest
 * @param {number} total
 */
function onlyInArchive(latest, total) {
  const row = (/** @type {Session} */ { id, title, tool, updated_at }) => {
    const link = h("a", { class: "name", href: `/sessions/${id}?deleted=true` }, title);
    return h("li", { "data-key": id }, link, h("span", "facts", toolLabel(tool), relativeDay(updated_at)));
  };
  return h(
    "section",
    { class: "card deleted", "aria-label": "Only in the archive" },
    h("h2", {}, `${count(total, "session")} only in the archive`),
    h("p", "aside", withCode("Their tools have deleted the logs. `session-memory restore` writes them back.")),
    h("ul", "sessions", latest.map(row)),
    total > latest.length && h("a", { class: "link", href: "/?deleted=true" }, `List all ${number(total)}`),
  );
}

/** @param {ToolStatus} status */
function tool(status) {
  const { id, state, archive_only } = status;
  const found = status.places.filter((place) => place.exists);
  const paths = (found.length > 0 ? found : status.places).map((place) => place.path);
  const problems = [...status.unreadable, ...status.faulty_logs];
  const problem = (/** @type {(typeof problems)[number]} */ log) => {
    const explanation = "message" in log ? withCode(log.message) : faults(log, status.damaged);
    return h("li", { "data-key": log.path }, h("span", "path", log.path), explanation);
  };
  const links = [
    h("a", { href: `/?tool=${id}` }, totals(status)),
    archive_only > 0 && h("a", { href: `/?tool=${id}&deleted=true` }, `${number(archive_only)} only in the archive`),
  ];
  return h(
    "li",
    { "data-key": id },
    h("strong", {}, toolLabel(id)),
    state === "ok"
      ? h("span", "facts", links)
      : h("span", state === "unreadable" ? "badge bad" : "badge", STATES[state]),
    shortList("places", paths, FEW_PLACES, (path) => h("li", "path", path), id),
    problems.length > 0 && shortList("problems", problems, FEW_PROBLEMS, problem, id),
    unknownTypes(status.unknown_types),
  );
}

/**
 * @param {FaultyLog} log
 * @param {ToolStatus["damaged"]} named the first few damaged records of each log
 */
function faults({ path, session, damaged_records, unfinished_since }, named) {
  const reasons = named.filter((record) => record.path === path).map(({ message }) => h("p", {}, withCode(message)));
  const which = reasons.length < damaged_records ? `The first ${reasons.length}` : "Why";
  return [
    damaged_records > 0 && `${count(damaged_records, "record")} could not be read. `,
    unfinished_since && `It ends in the middle of a record, last written ${moment(unfinished_since)}. `,
    session ? "The rest was read, and every byte is archived. " : "Every byte is archived. ",
    session && h("a", { href: `/sessions/${session}` }, "Open the session"),
    reasons.length > 0 && h("details", {}, h("summary", {}, which), reasons),
  ];
}

/** @param {Record<string, number>} types */
function unknownTypes(types) {
  const total = Object.values(types).reduce((sum, records) => sum + records, 0);
  const names = Object.entries(types).map(([name, records]) => `${name} (${number(records)})`);
  const summary = h("summary", {}, `${count(total, "record")} of unknown type, archived but not searchable`);
  return total > 0 && h("details", "unknown", summary, h("p", "path", names.join(", ")));
}
