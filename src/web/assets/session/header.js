// What a session is, its parent, forks and subagents, and what can be done with it.

import { projectHref, sessionHref } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { baseName, count, dollars, moment, toolName } from "../format.js";
import { icon } from "../icons.js";
import { backLink, button, copy, iconButton, sessionBadge, toolLabel } from "../widgets.js";
import { dropDown } from "./menu.js";
import { gist } from "./message.js";

const RELATIONS = {
  fork: "Fork of",
  subagent: "Subagent of",
  approval_review: "Approval review for",
  moved: "Moved here from",
  copy: "Imported from",
};

/** @param {SessionDetails} details */
export function heading({ session, parent }) {
  const { project, branch, relation } = session;
  const origin =
    parent && relation && h("a", { href: sessionHref(parent.id) }, `${RELATIONS[relation]} ${parent.title}`);
  const facts = [
    toolLabel(session.tool),
    project && h("a", { href: projectHref(project), title: session.cwd }, baseName(project)),
    branch && h("span", { class: "branch", title: "Branch" }, branch),
    h("time", { datetime: session.started_at }, moment(session.started_at)),
    h("span", {}, count(session.messages, "message")),
    session.model &&
      h("span", { title: "At API prices" }, session.model, session.cost ? `, ${dollars(session.cost)}` : ""),
    sessionBadge(session),
  ];
  return [
    backLink(),
    h("h1", { title: session.title }, session.title),
    h("p", "facts", facts),
    origin && h("p", "facts origin", icon("branch"), origin),
  ];
}

/**
 * Menus of the places that can be jumped to.
 * @param {SessionDetails} details
 * @param {() => Promise<Message[]>} prompts
 * @returns {[noun: string, total: number, entries: () => Promise<import("./menu.js").Entry[]>][]}
 */
export function menus({ session, subagents, forks, artifacts }, prompts) {
  const entries = (/** @type {Session[]} */ sessions) => async () =>
    sessions.map(({ id, title, started_at }) => ({ address: sessionHref(id), text: title, note: moment(started_at) }));
  const promptEntries = async () =>
    (await prompts()).map(({ id, text, at }) => ({
      address: sessionHref(session.id, id),
      text: gist(text),
      note: moment(at),
    }));
  const files = async () =>
    artifacts.map(({ name, message }) => ({ address: sessionHref(session.id, message), text: name }));
  const ofKind = (/** @type {string} */ relation) =>
    [...subagents, ...forks].filter((child) => child.relation === relation);
  const [delegated, reviews, copies] = [ofKind("subagent"), ofKind("approval_review"), ofKind("copy")];
  const [branches, moved] = [ofKind("fork"), ofKind("moved")];
  return [
    ["prompt", session.prompts > 1 ? session.prompts : 0, promptEntries],
    ["subagent", delegated.length, entries(delegated)],
    ["review", reviews.length, entries(reviews)],
    ["import", copies.length, entries(copies)],
    ["fork", branches.length, entries(branches)],
    ["other folder", moved.length, entries(moved)],
    ["file", artifacts.length, files],
  ];
}

/**
 * @param {SessionDetails} details
 * @param {() => boolean} wantsAll whether an export has reasoning and injected text
 */
export function sessionActions(details, wantsAll) {
  const { session } = details;
  const download = async () => {
    /** @type {{markdown: string}} */
    const { markdown } = await get(`/sessions/${session.id}/markdown`, { full: wantsAll() });
    const address = URL.createObjectURL(new Blob([markdown], { type: "text/markdown" }));
    h("a", { href: address, download: `session-${session.id.slice(0, 8)}.md` }).click();
    URL.revokeObjectURL(address);
  };
  const exportButton = button("button", "Export", download);
  exportButton.title = "Save the session as Markdown";
  const choices = h("div", { class: "menu resume", popover: "auto" }, resumeChoices(details));
  return [dropDown(["Resume", icon("down")], choices), exportButton];
}

/**
 * The commands that continue the session, and why one is missing.
 * @param {SessionDetails} details
 */
function resumeChoices({ session, parent, resume, resume_in_tool, resume_obstacle }) {
  if (!resume) {
    const link = parent && h("a", { href: sessionHref(parent.id) }, " Open the session that started it.");
    return [h("p", {}, "A subagent cannot be resumed on its own.", link)];
  }
  const command = (/** @type {string} */ line) =>
    h(
      "div",
      "command",
      h("code", {}, line),
      iconButton("copy", `Copy ${line}`, () => copy(line, "Command")),
    );
  const tool = toolName(session.tool);
  const where = session.cwd ? `in ${session.cwd}` : "in the project's folder";
  const after = session.source === "deleted" ? ", once its log is restored" : "";
  return [
    h("p", {}, "From any folder, even if the project has moved or the log is gone:"),
    command(resume),
    resume_in_tool
      ? [h("p", {}, `${tool}'s own command, to run ${where}${after}:`), command(resume_in_tool)]
      : h("p", {}, `${resume_obstacle}, so that command starts a new session from this one's context.`),
  ].flat();
}
