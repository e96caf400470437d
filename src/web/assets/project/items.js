// An event as a line of a list, with a link to where it was said.

import { post } from "../api.js";
import { h } from "../dom.js";
import { moment, number, relativeDay, shortenPaths, toolName } from "../format.js";
import { toast, withCode } from "../widgets.js";

/** @import { Child } from "../dom.js" */

/**
 * The address of the message or session that an event came from. A recorded one may have neither.
 * @param {Item} item
 * @param {string} project
 */
export function sourceHref({ session, message }, project) {
  return session && message && `/sessions/${session}?${new URLSearchParams({ project, m: message })}`;
}

/**
 * @param {Item} item
 * @param {string} project
 * @param {{badge?: boolean, controls?: Child}} [options]
 */
export function itemRow(item, project, { badge = false, controls } = {}) {
  const isOver = item.status === "superseded" || item.status === "done";
  const who = item.author === "person" ? "you" : item.tool ? toolName(item.tool) : item.author;
  const address = sourceHref(item, project);
  const source = item.source ?? `${item.origin === "recorded" ? "recorded by " : ""}${who}, ${relativeDay(item.at)}`;
  const notes = [
    badge && h("span", `badge ${item.kind}`, item.kind.replace("_", " ")),
    h(address ? "a" : "span", { href: address, title: moment(item.at) }, source),
    isOver && h("span", {}, item.cause ?? item.status),
  ];
  // Emphasis marks are noise in a quotation.
  const plain = shortenPaths(item.text, project).replaceAll("**", "");
  const text = item.outcome ? [testBadge(item), " ", h("code", {}, plain)] : withCode(plain);
  const struck = item.status === "superseded";
  return h(
    "li",
    isOver ? "item over" : "item",
    h("div", {}, h(struck ? "s" : "p", {}, text), h("small", "facts", notes)),
    controls,
  );
}

const VERDICTS = { done: "Marked as done", dismissed: "Dismissed", reopened: "Reopened" };

/**
 * What a button does to give an item a verdict.
 * @param {Item} item
 * @param {keyof typeof VERDICTS} verdict
 * @param {() => Promise<void>} changed
 */
export function resolving(item, verdict, changed) {
  return async () => {
    await post(`/events/${item.id}/resolve`, { verdict });
    toast(VERDICTS[verdict]);
    await changed();
  };
}

/** @param {Item} run */
export function testResult({ outcome, passed, failed }) {
  const counts = [failed && `${number(failed)} failed`, passed && `${number(passed)} passed`].filter(Boolean);
  return counts.join(", ") || (outcome === "pass" ? "passed" : "failed");
}

/** @param {Item} run */
export function testBadge(run) {
  return h("span", run.outcome === "pass" ? "badge good" : "badge bad", testResult(run));
}
