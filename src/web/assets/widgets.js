// Small pieces that several views share.

import { href } from "./address.js";
import { isDisconnected } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { baseName, distinction, toolColor, toolName } from "./format.js";
import { icon } from "./icons.js";
import { patch } from "./patch.js";

/** @import { Child } from "./dom.js" */

const TOAST_MILLISECONDS = 3000;
const TOAST_WITH_BUTTON_MILLISECONDS = 10_000;

/** A session that changed this recently is taken to be running. */
const RUNNING_MILLISECONDS = 120_000;

/**
 * @param {string} className
 * @param {Child | Child[]} content
 * @param {(event: Event) => unknown} action
 */
export function button(className, content, action) {
  return h("button", { type: "button", class: className, onclick: action }, content);
}

/**
 * @param {import("./icons.js").IconName} name
 * @param {string} label
 * @param {(event: Event) => unknown} action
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

/**
 * A project's name, with what tells it from others of that name.
 * @param {string} project
 * @param {string[]} projects
 */
export function projectLabel(project, projects) {
  const folders = distinction(project, projects);
  return h("span", {}, baseName(project), folders && h("small", {}, ` ${folders}`));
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
 * The page's own text, in which `backticks` mark code.
 * @param {string} text
 */
export function withCode(text) {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

/**
 * Someone else's text, with every character that they typed. Code between backticks is only set off.
 * @param {string} text
 */
export function asTyped(text) {
  const code = (/** @type {string} */ part) => h("code", part.includes("\n") ? "fenced" : {}, part);
  return text.split(/(^```.*\n[\s\S]*?^```$|`[^`\n]+`)/m).map((part, index) => (index % 2 ? code(part) : part));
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

let toastTimer = 0;

/**
 * @param {Child | Child[]} content
 * @param {HTMLElement} [offer] a button
 */
export function toast(content, offer) {
  fill(byId("toast"), h("span", {}, content), offer);
  clearTimeout(toastTimer);
  const duration = offer ? TOAST_WITH_BUTTON_MILLISECONDS : TOAST_MILLISECONDS;
  toastTimer = window.setTimeout(() => fill(byId("toast")), duration);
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
  const key = `${className} ${name}`;
  const toggle = (/** @type {Event} */ event) => {
    if (!expanded.delete(key)) expanded.add(key);
    const list = /** @type {Element} */ (event.target).closest("ul");
    if (list) patch(list, rows());
  };
  /** @returns {HTMLElement[]} */
  const rows = () => {
    if (items.length <= few) return items.map(draw);
    const showsAll = expanded.has(key);
    const more = button("link", showsAll ? "Show fewer" : `Show ${items.length - few} more`, toggle);
    return [...(showsAll ? items : items.slice(0, few)).map(draw), h("li", { class: "more", "data-key": key }, more)];
  };
  return h("ul", className, rows());
}

/**
 * A view that scrolls as one page. `load` fills `content`, and is run again when the archive changes.
 * @param {HTMLElement} content
 * @param {() => Promise<void>} load
 * @returns {View}
 */
export function pageView(content, load) {
  const element = h("div", { class: "page", tabindex: "-1" }, loading());
  const isShown = () => content.parentElement === element;
  const refresh = async () => {
    try {
      await load();
      if (!isShown()) fill(element, content);
    } catch (error) {
      if (!(isDisconnected(error) && isShown())) fill(element, backLink(), failure(error, refresh));
    }
  };
  const update = async (/** @type {number | undefined} */ top) => {
    if (!isShown()) {
      // The keys that scroll need the focus, which a link that led here has taken with it.
      if (document.activeElement === document.body) element.focus();
      await refresh();
    }
    element.scrollTop ||= top ?? 0;
  };
  return { element, refresh, update, place: () => element.scrollTop };
}
