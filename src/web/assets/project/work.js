// Open work, which can be closed, dismissed, reopened and added to.

import { post } from "../api.js";
import { drawOnChange, h } from "../dom.js";
import { button, iconButton, shortList } from "../widgets.js";
import { itemRow, resolving } from "./items.js";

const FEW = 6;

const KINDS = { todo: "Todo", bug: "Bug", blocker: "Blocker", decision: "Decision", rule: "Rule" };

/**
 * @param {string} project
 * @param {() => Promise<void>} changed
 */
export function workPanel(project, changed) {
  const openRow = (/** @type {Item} */ item) => {
    const done = iconButton("check", "Mark as done", resolving(item, "done", changed));
    const dismiss = iconButton("cross", "Dismiss", resolving(item, "dismissed", changed));
    return itemRow(item, project, { badge: true, controls: h("div", "group", done, dismiss) });
  };
  const closedRow = (/** @type {Item} */ item) =>
    itemRow(item, project, { badge: true, controls: button("link", "Reopen", resolving(item, "reopened", changed)) });

  const [open, closed, closedCount] = [h("div"), h("div"), h("summary")];
  const history = h("details", {}, closedCount, closed);
  /** @type {(items: Item[]) => void} */
  const drawOpen = drawOnChange(open, (items) =>
    items.length > 0 ? shortList("items open", items, FEW, openRow) : h("p", "aside", "Nothing is open."),
  );
  /** @type {(items: Item[]) => void} */
  const drawClosed = drawOnChange(closed, (items) => shortList("items closed", items, FEW, closedRow));
  return {
    elements: [form(project, changed), open, history],
    /** @param {Overview} overview */
    draw(overview) {
      drawOpen(overview.open);
      drawClosed(overview.closed);
      closedCount.textContent = `${overview.closed.length} closed`;
      history.hidden = overview.closed.length === 0;
    },
  };
}

/**
 * @param {string} project
 * @param {() => Promise<void>} changed
 */
function form(project, changed) {
  const options = Object.entries(KINDS).map(([value, name]) => h("option", { value }, name));
  const kind = h("select", { "aria-label": "Kind" }, options);
  const text = h("input", { "aria-label": "What to remember", placeholder: "Tell the next agent…", required: true });
  const submit = h("button", { class: "button", type: "submit" }, "Add");
  const add = async (/** @type {Event} */ event) => {
    event.preventDefault();
    // Enter pressed twice must not record twice. A refused text stays in its field.
    submit.disabled = true;
    await post("/events", { project, kind: kind.value, text: text.value }).finally(() => {
      submit.disabled = false;
    });
    text.value = "";
    await changed();
  };
  return h("form", { onsubmit: add }, kind, text, submit);
}
