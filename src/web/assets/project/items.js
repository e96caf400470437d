// An event as a line of a list, with a link to where it was said.

import { h } from "../dom.js";
import { moment, relativeDay, shortenPaths, toolName } from "../format.js";
import { withCode } from "../widgets.js";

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
  const source = `${item.origin === "recorded" ? "recorded by " : ""}${who}, ${relativeDay(item.at)}`;
  const notes = [
    badge && h("span", `badge ${item.kind}`, item.kind.replace("_", " ")),
    h(address ? "a" : "span", { href: address, title: moment(item.at) }, source),
    isOver && h("span", {}, item.cause ?? item.status),
  ];
  // Emphasis marks are noise in a quotation.
  const text = withCode(shortenPaths(item.text, project).replaceAll("**", ""));
  const struck = item.status === "superseded";
  return h(
    "li",
    isOver ? "item over" : "item",
    h("div", {}, h(struck ? "s" : "p", {}, text), h("small", "facts", notes)),
    controls,
  );
}
