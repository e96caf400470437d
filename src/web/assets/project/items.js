// An event as a line of a list, with a link to where it was said.

import { shortQuote } from "../address.js";
import { h } from "../dom.js";
import { moment, number, relativeDay, toolName } from "../format.js";
import { asTyped } from "../widgets.js";

/** @import { Child } from "../dom.js" */

/**
 * The address of the words that an event came from. A recorded one has none.
 * @param {Item} item
 * @param {string} project
 */
export function sourceHref(item, project) {
  if (!item.session || !item.message) return null;
  const quote = shortQuote(item.outcome ? (item.failing?.[0] ?? testResult(item)) : item.text);
  return `/sessions/${item.session}?${new URLSearchParams({ project, m: item.message, quote })}`;
}

/**
 * Who said it and when, as a link to the place.
 * @param {Item} item
 * @param {string} project
 */
export function sourceLink(item, project) {
  const who = item.author === "person" ? "you" : item.tool ? toolName(item.tool) : item.author;
  const source = item.source ?? `${item.origin === "recorded" ? "recorded by " : ""}${who}, ${relativeDay(item.at)}`;
  const href = sourceHref(item, project);
  return h(href ? "a" : "span", { href, title: moment(item.at) }, source);
}

/**
 * @param {Item} item
 * @param {string} project
 * @param {{badge?: boolean, controls?: Child}} [options]
 */
export function itemRow(item, project, { badge = false, controls } = {}) {
  const isOver = item.status === "superseded" || item.status === "done";
  const notes = [
    badge && h("span", `badge ${item.kind}`, item.kind === "checkpoint" ? "state" : item.kind.replace("_", " ")),
    sourceLink(item, project),
    isOver && h("span", {}, item.cause ?? item.status),
    item.needs_person && caveat("needs a person"),
  ];
  const text = h(item.status === "superseded" ? "s" : "p", {}, asTyped(item.text));
  return h(
    "li",
    { class: isOver ? "item over" : "item", "data-key": item.id },
    h("div", {}, text, h("small", "facts", notes)),
    controls,
  );
}

/** @param {string} text */
export function caveat(text) {
  return h("span", "caveat", text);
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
