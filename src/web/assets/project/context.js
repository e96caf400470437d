// What the next agent in the project will be told. It is drawn from that very text, so the two cannot differ.

import { h, redraw } from "../dom.js";
import { number } from "../format.js";
import { asTyped, button, copy, notice, shortList } from "../widgets.js";
import { caveat, sourceLink } from "./items.js";
import { Verdicts } from "./verdicts.js";

const FEW = 4;

/** The text cites an item in brackets: its caveats, date and tool, and the start of its id. */
const CITATION = /( \((?:(?:[^()]|\([^()]*\))*, )?[0-9a-f]{8}\))/;

/** What tells of something that happened cannot be dismissed. */
const FACTS = ["test_result", "commit", "file_change"];

/**
 * @typedef {object} Line
 * @property {string} id that of its item, or else its text
 * @property {string} title
 * @property {string} text
 * @property {Item[]} cited
 * @property {boolean} [isGone]
 */

/**
 * Returns a function that draws a context into `element`.
 * @param {HTMLElement} element
 * @param {string} project
 * @param {() => Promise<void>} changed
 */
export function contextCard(element, project, changed) {
  /** @type {Verdicts<Line>} */
  const verdicts = new Verdicts(changed);
  const row = (/** @type {Line} */ { id, text, cited, isGone }) => {
    const parts = text.split(CITATION).flatMap((part, index) => {
      const item = index % 2 ? cited.find((item) => isCitationOf(part, item)) : undefined;
      return item ? ["  ", citation(part, item, project)] : asTyped(part);
    });
    const item = cited.find((item) => item.id === id && !FACTS.includes(item.kind));
    return h(
      "li",
      { class: isGone ? "item over" : "item", "data-key": id },
      h(isGone ? "s" : "p", {}, parts),
      item && verdicts.controls(item, ["dismissed"]),
    );
  };
  return (/** @type {Context} */ context) => {
    const { lines, remarks } = read(context);
    const shown = verdicts.rows(lines, (line) => ({ ...line, isGone: true }));
    const groups = [...Map.groupBy(shown, (line) => line.title)].flatMap(([title, lines]) => [
      h("dt", { "data-key": title }, title),
      h("dd", { "data-key": title }, shortList("items", lines, FEW, row, title)),
    ]);
    const advice = "Goals, decisions and open work are picked up from sessions. You can also add to the open work.";
    redraw(
      element,
      groups.length > 0 ? h("dl", "context", groups) : notice("Nothing to hand over yet", advice),
      groups.length > 0 && h("p", "remarks", remarks.join(" ")),
      exactText(context.markdown),
    );
  };
}

/**
 * The text's list items, each under its section's heading or its own label, and its other sentences.
 * @param {Context} context
 */
function read(context) {
  const { goal, state, next_action, work, conflicts, markdown } = context;
  const { goals, rules, decisions, changes, discoveries, todos, bugs, blockers, tests } = context;
  const items = [
    [goal, state, next_action].filter((item) => item !== null),
    work.map((piece) => piece.goal),
    conflicts.flatMap(({ earlier, later }) => [earlier, later]),
    [goals, rules, decisions, changes, discoveries, todos, bugs, blockers, tests].flat(),
  ].flat();
  /** @type {{lines: Line[], remarks: string[]}} */
  const parts = { lines: [], remarks: [] };
  let heading = "";
  for (const line of markdown.split("\n")) {
    if (line.startsWith("## ")) heading = line.slice("## ".length);
    else if (line.startsWith("- ")) parts.lines.push(listItem(line.slice("- ".length), heading, items));
    else if (!/^(#|<!--|$)/.test(line)) parts.remarks.push(line);
  }
  return parts;
}

/**
 * @param {string} line
 * @param {string} heading
 * @param {Item[]} items
 * @returns {Line}
 */
function listItem(line, heading, items) {
  const [, title = heading, text = line] = (!heading && line.match(/^(.+?): (.*)/s)) || [];
  const citations = text.split(CITATION).filter((_, index) => index % 2);
  const cited = citations.flatMap((part) => items.find((item) => isCitationOf(part, item)) ?? []);
  return { id: (cited.length === 1 && cited[0]?.id) || line, title, text, cited };
}

/**
 * @param {string} text
 * @param {Item} item
 */
function isCitationOf(text, item) {
  return text.endsWith(`${item.id.slice(0, 8)})`);
}

/**
 * The date, the tool and the id become a link. Whatever else the citation says is a caveat.
 * @param {string} text
 * @param {Item} item
 * @param {string} project
 */
function citation(text, item, project) {
  const parts = text.slice(" (".length, -1).split(", ").slice(0, -1);
  const caveats = parts.filter((part) => part !== item.tool && !/^\d{4}-\d\d-\d\d$/.test(part));
  return h(
    "small",
    "citation",
    caveats.flatMap((text) => [caveat(text), " "]),
    sourceLink(item, project),
  );
}

/** @param {string} markdown */
function exactText(markdown) {
  // Each line is an element of its own, so that a selection outlives a change to another line.
  const lines = markdown.split(/(?<=\n)/).map((line) => h("span", { "data-key": line }, line));
  return h(
    "details",
    {},
    h("summary", {}, `The exact text: ${number(new TextEncoder().encode(markdown).length)} bytes`),
    h("pre", "exact", lines),
    button("button", "Copy", () => copy(markdown, "Context")),
  );
}
