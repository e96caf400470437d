// What the next agent in the project will be told.

import { h } from "../dom.js";
import { number } from "../format.js";
import { button, copy, notice, shortList } from "../widgets.js";
import { itemRow } from "./items.js";

const FEW = 3;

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
  const { goal, state, next_action, markdown } = context;
  const leading = [goal, state, next_action].map((item) => item?.id);
  /** @type {[string, (Item | null)[]][]} */
  const groups = [
    ["Goal", [goal]],
    ["State", [state]],
    ["Next", [next_action]],
  ];
  for (const [name, title] of LISTS) groups.push([title, context[name].filter((item) => !leading.includes(item.id))]);
  const rows = groups.flatMap(([title, candidates]) => {
    const items = candidates.filter((item) => item !== null);
    const list = shortList("items", items, FEW, (item) => itemRow(item, project));
    return items.length > 0 ? [h("dt", {}, title), h("dd", {}, list)] : [];
  });
  const size = number(new TextEncoder().encode(markdown).length);
  const copyButton = button("button", "Copy", () => copy(markdown, "Context"));
  const advice = "Goals, decisions and open work are picked up from sessions. You can also add to the open work.";
  return [
    rows.length > 0 ? h("dl", "context", rows) : notice("Nothing to hand over yet", advice),
    h("details", {}, h("summary", {}, `The exact text, ${size} bytes`), h("pre", "exact", markdown), copyButton),
  ];
}
