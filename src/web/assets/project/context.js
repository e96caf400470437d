// What the next agent in the project will be told.

import { h } from "../dom.js";
import { count, number } from "../format.js";
import { button, copy, notice, shortList } from "../widgets.js";
import { itemRow } from "./items.js";

const FEW = 3;

/** In characters. */
const CITED_ID = 8;
const QUOTED_START = 40;

/** @type {[ContextList, string][]} */
const LISTS = [
  ["blockers", "Blockers"],
  ["bugs", "Bugs"],
  ["todos", "To do"],
  ["rules", "Rules"],
  ["decisions", "Decisions"],
  ["discoveries", "Discoveries"],
  ["goals", "Other goals"],
  ["tests", "Tests"],
  ["files", "Files"],
];

/**
 * @param {Context} context
 * @param {string} project
 */
export function contextParts(context, project) {
  const { goal, state, next_action, conflicts, markdown } = context;
  // What an earlier session left is the next action for want of a better one, but the text has it as open work at most.
  const nextLine = markdown.match(/^- Next: .*/m)?.[0] ?? "";
  /** @type {[string, (Item | null)[]][]} */
  const groups = [
    ["Goal", [goal]],
    ["State", [state]],
    ["Next", [next_action && isIn(nextLine, next_action) ? next_action : null]],
  ];
  for (const { later, earlier } of conflicts) groups.push(["Conflict", [later, earlier]]);
  const leading = groups.flatMap(([, items]) => items.map((item) => item?.id));
  let leftOut = 0;
  for (const [name, title] of LISTS) {
    const items = context[name].filter((item) => !leading.includes(item.id));
    const told = items.filter((item) => isIn(markdown, item));
    groups.push([title, told]);
    leftOut += items.length - told.length;
  }
  const rows = groups.flatMap(([title, candidates]) => {
    const items = candidates.filter((item) => item !== null);
    const list = shortList("items", items, FEW, (item) => itemRow(item, project), title);
    return items.length > 0 ? [h("dt", {}, title), h("dd", {}, list)] : [];
  });
  const size = number(new TextEncoder().encode(markdown).length);
  const copyButton = button("button", "Copy", () => copy(markdown, "Context"));
  const advice = "Goals, decisions and open work are picked up from sessions. You can also add to the open work.";
  return [
    rows.length > 0 ? h("dl", "context", rows) : notice("Nothing to hand over yet", advice),
    h(
      "details",
      {},
      h(
        "summary",
        {},
        `The exact text: ${size} bytes${leftOut > 0 ? `, with no room for ${count(leftOut, "more item")}` : ""}`,
      ),
      h("pre", "exact", markdown),
      copyButton,
    ),
  ];
}

/**
 * Whether an item found room in the text, which cites it by the start of its id, or else quotes it.
 * @param {string} markdown
 * @param {Item} item
 */
function isIn(markdown, item) {
  const isQuoted = Boolean(item.source) || item.kind === "file_change";
  return markdown.includes(isQuoted ? item.text.slice(0, QUOTED_START) : item.id.slice(0, CITED_ID));
}
