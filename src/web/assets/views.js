// Swaps the third column's views. The last few are kept whole, so that Back finds each one as it was left.

import { all, fill } from "./dom.js";

const MOST_KEPT = 6;

export class Views {
  /** @type {View | undefined} */
  current;
  name = "";
  #column;
  /** @type {Map<string, {view: View, restore: () => void}>} the one that was left longest ago first */
  #kept = new Map();

  /** @param {HTMLElement} column */
  constructor(column) {
    this.#column = column;
  }

  /**
   * @param {string} name
   * @param {() => View} create
   * @param {boolean} isReturn whether the reader came by Back or Forward
   * @param {unknown} place where they were then
   */
  async show(name, create, isReturn, place) {
    if (name === this.name) return this.current?.update(place);
    const kept = isReturn ? this.#kept.get(name) : undefined;
    this.#kept.delete(name);
    if (this.current) this.#kept.set(this.name, { view: this.current, restore: restorer(this.current.element) });
    for (const oldest of [...this.#kept.keys()].slice(0, -MOST_KEPT)) this.#kept.delete(oldest);
    document.title = "session-memory";
    const view = kept?.view ?? create();
    [this.name, this.current] = [name, view];
    fill(this.#column, view.element);
    kept?.restore();
    await view.update(place);
    if (kept) await view.refresh();
  }
}

/**
 * Returns a function that gives back what a view loses when it is taken off the page.
 * @param {HTMLElement} element
 */
function restorer(element) {
  const [title, focused] = [document.title, element.querySelector(":focus")];
  const scrolled = [element, ...all(element, "div, pre")].filter((part) => part.scrollTop || part.scrollLeft);
  const offsets = scrolled.map((part) => ({ part, top: part.scrollTop, left: part.scrollLeft }));
  return () => {
    document.title = title;
    for (const { part, top, left } of offsets) part.scrollTo(left, top);
    if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  };
}
