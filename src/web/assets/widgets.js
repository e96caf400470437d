// Small pieces that several views share.

import { href } from "./address.js";
import { byId, debounced, fill, h } from "./dom.js";
import { toolColor, toolName } from "./format.js";
import { icon } from "./icons.js";

/** @import { Child } from "./dom.js" */

const TOAST_MILLISECONDS = 3000;

/** A session that changed this recently is taken to be running. */
const RUNNING_MILLISECONDS = 120_000;

/**
 * @param {string} className
 * @param {Child | Child[]} content
 * @param {() => unknown} action
 */
export function button(className, content, action) {
  return h("button", { type: "button", class: className, onclick: action }, content);
}

/**
 * @param {import("./icons.js").IconName} name
 * @param {string} label
 * @param {() => unknown} action
 */
export function iconButton(name, label, action) {
  return h("button", { type: "button", class: "icon", title: label, "aria-label": label, onclick: action }, icon(name));
}

/** Leads back to the list on a narrow screen, which shows one column at a time. */
export function backLink() {
  return h("a", { class: "icon back", href: href("/"), "aria-label": "Back to the sessions" }, icon("back"));
}

/**
 * @param {string} tool
 * @param {string} [label]
 */
export function toolLabel(tool, label = toolName(tool)) {
  return h("span", { class: "tool", "--color": toolColor(tool) }, label);
}

/** @param {Session} session */
export function sessionBadge(session) {
  if (session.partial)
    return h("span", { class: "badge", title: "Only its prompts were left to read" }, "prompts only");
  if (session.source === "deleted") {
    return h("span", { class: "badge", title: "Its tool has deleted the log" }, "archive only");
  }
  return Date.now() - Date.parse(session.updated_at) < RUNNING_MILLISECONDS && h("span", "badge good", "active");
}

/**
 * Text in which `backticks` mark code.
 * @param {string} text
 */
export function withCode(text) {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

/**
 * Says why there is nothing to show, and what to do.
 * @param {string} title
 * @param {string} advice
 * @param {Child} [action]
 */
export function notice(title, advice, action) {
  return h("div", "notice", h("strong", {}, title), h("p", {}, withCode(advice)), action);
}

export function loading() {
  return h("p", { class: "loading", role: "status" }, "Loading…");
}

/**
 * @param {unknown} error
 * @param {() => unknown} retry
 */
export function failure(error, retry) {
  const element = notice("This cannot be shown", reason(error), button("button", "Try again", retry));
  element.role = "alert";
  return element;
}

/** @param {unknown} error */
export function reason(error) {
  return error instanceof Error ? error.message : String(error);
}

const clearToast = debounced(TOAST_MILLISECONDS, () => fill(byId("toast")));

/** @param {string} text */
export function toast(text) {
  fill(byId("toast"), withCode(text));
  clearToast();
}

/**
 * @param {string} text
 * @param {string} what
 */
export async function copy(text, what) {
  await navigator.clipboard.writeText(text);
  toast(`${what} copied`);
}

/** The keys of the short lists that show all, so that they stay so when they are drawn again. */
const expanded = new Set();

/**
 * The first few of `items`, and a button for the rest.
 * @template Item
 * @param {string} className
 * @param {Item[]} items
 * @param {number} few
 * @param {(item: Item) => HTMLElement} draw
 * @param {string} [name] tells lists of one class apart
 */
export function shortList(className, items, few, draw, name = "") {
  const [list, key] = [h("ul", className), `${className} ${name}`];
  const drawList = () => {
    const showsAll = expanded.has(key);
    const toggle = button("link", showsAll ? "Show fewer" : `Show ${items.length - few} more`, () => {
      if (!expanded.delete(key)) expanded.add(key);
      drawList();
    });
    toggle.dataset.key = key;
    fill(list, (showsAll ? items : items.slice(0, few)).map(draw), items.length > few && h("li", "more", toggle));
  };
  drawList();
  return list;
}

/**
 * A view that scrolls as one page. `load` fills `content`, and is run again when the archive changes.
 * @param {HTMLElement} content
 * @param {() => Promise<void>} load
 * @returns {View}
 */
export function pageView(content, load) {
  const element = h("div", { class: "page", tabindex: "-1" }, loading());
  element.addEventListener("scrollend", () => history.replaceState({ top: element.scrollTop }, ""));
  const refresh = async () => {
    try {
      await load();
      if (content.parentElement === element) return;
      fill(element, content);
      element.scrollTop = history.state?.top ?? 0;
    } catch (error) {
      fill(element, backLink(), failure(error, refresh));
    }
  };
  return { element, refresh, update: async () => (content.isConnected ? undefined : refresh()) };
}
