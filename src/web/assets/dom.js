// Builds elements. A string always becomes a text node, so nothing from a log is read as markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | boolean | null | undefined | ((event: Event) => unknown)>} Attributes */

/**
 * A function under `onclick` and the like becomes a listener, and a name that starts with `--` a style property.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} [attributes] or only the class
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else if (value) element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children. Focus stays on the child with the same `data-key`, if there is one.
 * @param {Element} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  const fragment = document.createDocumentFragment();
  for (const child of children.flat()) if (child) fragment.append(child);
  element.replaceChildren(fragment);
  if (focused) all(element, `[data-key="${CSS.escape(focused)}"]`)[0]?.focus({ preventScroll: true });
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
 * Returns a function that draws data into `element` unless it is what was drawn last, so that a live update leaves
 * open folds and selections alone.
 * @template Data
 * @param {Element} element
 * @param {(data: Data) => Child | Child[]} draw
 * @returns {(data: Data) => void}
 */
export function drawOnChange(element, draw) {
  let drawn = "";
  return (data) => {
    const json = JSON.stringify(data);
    if (json !== drawn) fill(element, draw(data));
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
