// What is archived, where logs are looked for, and what could not be read.

import { get } from "./api.js";
import { drawOnChange, h } from "./dom.js";
import { count, moment } from "./format.js";
import { backLink, pageView, shortList, toolLabel, withCode } from "./widgets.js";

const FEW_PLACES = 2;
const FEW_PROBLEMS = 3;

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
  /** @type {(status: Status) => void} */
  const draw = drawOnChange(content, (status) => {
    const size = `${(status.archive_bytes / 1e6).toFixed(1)} MB in ${status.data}`;
    const synced = status.last_sync ? `Synced: ${moment(status.last_sync)}` : "Not synced yet";
    const advice = "To read logs from another home directory too, add it to `homes` in `config.toml`.";
    return [
      h("header", {}, backLink(), h("h1", {}, "Status"), h("p", {}, [totals(status), size, synced].join(" · "))),
      h("ul", "card tools", status.tools.toSorted((a, b) => b.sessions - a.sessions).map(tool)),
      h("p", "aside", withCode(advice)),
    ];
  });
  return pageView(content, async () => draw(await get("/status")));
}

/** @param {Totals} totals */
function totals({ sessions, messages, archive_only }) {
  const kept = archive_only > 0 ? ` (${archive_only} only in the archive)` : "";
  return `${count(sessions, "session")}${kept}, ${count(messages, "message")}`;
}

/** @param {ToolStatus} status */
function tool(status) {
  const found = status.places.filter((place) => place.exists);
  const paths = (found.length > 0 ? found : status.places).map((place) => place.path);
  const places = shortList("places", paths, FEW_PLACES, (path) => h("li", "path", path), status.id);
  const problems = [...status.unreadable, ...status.damaged];
  const problem = (/** @type {{path: string, message: string}} */ { path, message }) =>
    h("li", {}, h("span", "path", path), withCode(message));
  return h(
    "li",
    {},
    h("strong", {}, toolLabel(status.id)),
    status.state === "ok"
      ? h("a", { href: `/?tool=${status.id}` }, totals(status))
      : h("span", status.state === "unreadable" ? "badge bad" : "badge", STATES[status.state]),
    places,
    problems.length > 0 && shortList("problems", problems, FEW_PROBLEMS, problem, status.id),
  );
}
