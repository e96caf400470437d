// The toolbar's menus. Each lasts as long as the view, so one that is open stays so while the session grows.

import { fill, h, redraw } from "../dom.js";
import { count } from "../format.js";
import { icon } from "../icons.js";
import { arrange } from "../patch.js";
import { button, loading } from "../widgets.js";

/** @typedef {{address: string, text: string, note?: string}} Entry */

export class Menus {
  element = h("div", "group");
  /** @type {Map<string, HTMLElement>} by the noun for its entries */
  #menus = new Map();
  /** @type {Map<string, () => Promise<Entry[]>>} */
  #entries = new Map();

  /** @param {[noun: string, total: number, entries: () => Promise<Entry[]>][]} menus */
  show(menus) {
    const shown = menus.filter(([, total]) => total > 0);
    const elements = shown.map(([noun, total, entries]) => {
      const menu = this.#menus.get(noun) ?? this.#create(noun);
      this.#menus.set(noun, menu);
      this.#entries.set(noun, entries);
      redraw(/** @type {HTMLElement} */ (menu.firstChild), count(total, noun), icon("down"));
      return menu;
    });
    arrange(this.element, elements);
  }

  /** @param {string} noun */
  #create(noun) {
    const list = h("ol", { class: "menu", popover: "auto" }, loading());
    list.addEventListener("click", () => list.hidePopover());
    const entry = (/** @type {Entry} */ { address, text, note }) =>
      h("li", {}, h("a", { href: address }, h("span", "gist", text), h("small", {}, note)));
    return dropDown("", list, async () => fill(list, (await this.#entries.get(noun)?.())?.map(entry)));
  }
}

/**
 * A button that opens a popover below itself.
 * @param {import("../dom.js").Child | import("../dom.js").Child[]} label
 * @param {HTMLElement} popover
 * @param {() => unknown} [opened]
 */
export function dropDown(label, popover, opened) {
  const opener = button("button", label, () => {
    const { left, bottom } = opener.getBoundingClientRect();
    popover.style.setProperty("--left", `${left}px`);
    popover.style.setProperty("--top", `${bottom}px`);
    return opened?.();
  });
  opener.popoverTargetElement = popover;
  return h("span", {}, opener, popover);
}
