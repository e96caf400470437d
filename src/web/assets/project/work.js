// Open work, which can be closed, dismissed, reopened and added to.

import { post } from "../api.js";
import { h, redraw } from "../dom.js";
import { shortList } from "../widgets.js";
import { itemRow } from "./items.js";
import { Verdicts } from "./verdicts.js";

const FEW = 6;

const KINDS = { todo: "Todo", bug: "Bug", blocker: "Blocker", decision: "Decision", rule: "Rule" };

/**
 * @param {string} project
 * @param {() => Promise<void>} changed
 */
export function workPanel(project, changed) {
  /** @type {Record<"open" | "closed", Verdicts<Item>>} */
  const verdicts = { open: new Verdicts(changed), closed: new Verdicts(changed) };
  const lists = h("div");
  const draw = (/** @type {Overview} */ overview) => {
    const asItIsNow = (/** @type {Item} */ old) =>
      [...overview.open, ...overview.closed].find((item) => item.id === old.id) ?? { ...old, status: null };
    const list = (/** @type {"open" | "closed"} */ name) => {
      const items = verdicts[name].rows(overview[name], asItIsNow);
      const row = (/** @type {Item} */ item) => {
        const controls = verdicts[name].controls(item, name === "open" ? ["done", "dismissed"] : ["reopened"]);
        return itemRow(item, project, { badge: true, controls });
      };
      return items.length > 0 && shortList(`items ${name}`, items, FEW, row);
    };
    const closed = list("closed");
    redraw(
      lists,
      list("open") || h("p", "aside", "Nothing is open."),
      closed && h("details", {}, h("summary", {}, `${overview.closed.length} closed`), closed),
    );
  };
  return { elements: [form(project, changed), lists], draw };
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
  // A draft lasts as long as the tab, wherever the reader goes meanwhile.
  const draft = `draft ${project}`;
  const saveDraft = () => sessionStorage.setItem(draft, JSON.stringify([kind.value, text.value]));
  [kind.value, text.value] = JSON.parse(sessionStorage.getItem(draft) ?? '["todo", ""]');
  const add = async (/** @type {Event} */ event) => {
    event.preventDefault();
    // Enter pressed twice must not record twice. A refused text stays in its field.
    submit.disabled = true;
    await post("/events", { project, kind: kind.value, text: text.value }).finally(() => {
      submit.disabled = false;
    });
    text.value = "";
    text.focus();
    saveDraft();
    await changed();
  };
  return h("form", { onsubmit: add, oninput: saveDraft }, kind, text, submit);
}
