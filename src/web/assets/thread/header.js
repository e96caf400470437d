// What a thread is, its kin, and what can be done with it.

import { projectHref, sessionHref } from "../address.js";
import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { baseName, count, moment } from "../format.js";
import { icon } from "../icons.js";
import { backLink, button, copy, loading, sessionBadge, toolLabel } from "../widgets.js";
import { gist } from "./message.js";

/** @typedef {{address: string, text: string, note?: string}} Entry */

const RELATIONS = { fork: "Fork of", subagent: "Subagent of", approval_review: "Approval review for" };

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
 */
export function menus({ session, subagents, forks, artifacts }, prompts) {
  const kin = (/** @type {Session[]} */ sessions) => async () =>
    sessions.map(({ id, title, started_at }) => ({ address: sessionHref(id), text: title, note: moment(started_at) }));
  const promptEntries = async () =>
    (await prompts()).map(({ id, text, at }) => ({
      address: sessionHref(session.id, id),
      text: gist(text),
      note: moment(at),
    }));
  const files = async () =>
    artifacts.map(({ name, message }) => ({ address: sessionHref(session.id, message), text: name }));
  const ofKind = (/** @type {string} */ relation) => subagents.filter((child) => child.relation === relation);
  const [delegated, reviews] = [ofKind("subagent"), ofKind("approval_review")];
  return [
    session.prompts > 1 && menu(count(session.prompts, "prompt"), promptEntries),
    delegated.length > 0 && menu(count(delegated.length, "subagent"), kin(delegated)),
    reviews.length > 0 && menu(count(reviews.length, "review"), kin(reviews)),
    forks.length > 0 && menu(count(forks.length, "fork"), kin(forks)),
    artifacts.length > 0 && menu(count(artifacts.length, "file"), files),
  ];
}

/**
 * @param {SessionDetails} details
 * @param {() => boolean} wantsAll whether an export has reasoning and injected text
 */
export function sessionActions({ session, resume }, wantsAll) {
  const download = async () => {
    /** @type {{markdown: string}} */
    const { markdown } = await get(`/sessions/${session.id}/markdown`, { full: wantsAll() });
    const address = URL.createObjectURL(new Blob([markdown], { type: "text/markdown" }));
    h("a", { href: address, download: `session-${session.id.slice(0, 8)}.md` }).click();
    URL.revokeObjectURL(address);
  };
  const copyResume = resume && button("button", [icon("copy"), "Resume"], () => copy(resume, "Resume command"));
  if (copyResume) copyResume.title = `Copy: ${resume}`;
  const exportButton = button("button", "Export", download);
  exportButton.title = "Save the session as Markdown";
  return [copyResume, exportButton];
}

/**
 * @param {string} label
 * @param {() => Promise<Entry[]>} entries
 */
function menu(label, entries) {
  const list = h("ol", { class: "menu", popover: "auto" }, loading());
  list.addEventListener("click", () => list.hidePopover());
  const entry = (/** @type {Entry} */ { address, text, note }) =>
    h("li", {}, h("a", { href: address }, h("span", "gist", text), h("small", {}, note)));
  const opener = button("button", [label, icon("down")], async () => {
    const { left, bottom } = opener.getBoundingClientRect();
    list.style.setProperty("--left", `${left}px`);
    list.style.setProperty("--top", `${bottom}px`);
    fill(list, (await entries()).map(entry));
  });
  opener.popoverTargetElement = list;
  return h("span", {}, opener, list);
}
