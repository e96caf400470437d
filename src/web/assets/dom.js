// Builds elements. A string always becomes a text node, so nothing from a log is read as markup.

import { keepingPlace } from "./anchor.js";
import { patch } from "./patch.js";

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | boolean | null | undefined | ((event: Event) => unknown)>} Attributes */

/**
 * A function under `onclick` and the like becomes the handler, and a name that starts with `--` a style property.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} [attributes] or only the class
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else if (value) element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat()) if (child) fragment.append(child);
  element.replaceChildren(fragment);
}

/**
 * As `fill`, for a part that the reader may be using: what is unchanged stays as it is, and where it is on the screen.
 * The rows of a list need a `data-key`, and a handler must find its element through the event.
 * @param {HTMLElement} element
 * @param {(Child | Child[])[]} children
 */
export function redraw(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  keepingPlace(element, () => patch(element, [...h("div", {}, ...children).childNodes]));
  // An element loses the focus when it is moved.
  if (focused && !element.contains(document.activeElement)) {
    all(element, `[data-key="${CSS.escape(focused)}"]`)[0]?.focus({ preventScroll: true });
  }
}

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
export function all(parent, selector) {
  return [.../** @type {NodeListOf<HTMLElement>} */ (parent.querySelectorAll(selector))];
}

/** @param {string} id of an element in index.html */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Returns a function that redraws `element` from data, unless that is what was drawn last.
 * @template Data
 * @param {HTMLElement} element
 * @param {(data: Data) => Child | Child[]} draw
 * @returns {(data: Data) => void}
 */
export function drawOnChange(element, draw) {
  let drawn = "";
  return (data) => {
    const json = JSON.stringify(data);
    if (json !== drawn) redraw(element, draw(data));
    drawn = json;
  };
}

/**
 * @param {number} delay in milliseconds
 * @param {() => void} action run once calls have paused for that long
 */
export function debounced(delay, action) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = window.setTimeout(action, delay);
  };
}
