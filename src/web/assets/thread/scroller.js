// The thread's scrolling area. It swaps rows in without moving what the reader is looking at.

import { all, debounced, h } from "../dom.js";

/** More messages are fetched when the reader is this many pixels from an end. */
const LOOKAHEAD = 1200;

/** Within this many pixels of the end, the view follows a running session. */
const NEAR_END = 40;

/** A message that is jumped to starts this many pixels down. */
const MARGIN = 16;

const SETTLE_MILLISECONDS = 200;

/** @typedef {{message: string, top: number}} Position a message, and how far below the top it is */

export class Scroller {
  #rows = h("div", "rows");
  element = h("div", { class: "scroller", tabindex: "0", role: "region", "aria-label": "Messages" }, this.#rows);

  /** @param {() => unknown} scrolled */
  constructor(scrolled) {
    // The position goes into the history, so that Back returns to it.
    const remember = debounced(SETTLE_MILLISECONDS, () => {
      if (this.element.isConnected) history.replaceState({ position: this.position() }, "");
    });
    this.element.addEventListener("scroll", scrolled);
    this.element.addEventListener("scroll", remember);
  }

  get isNearStart() {
    return this.element.scrollTop < LOOKAHEAD;
  }

  get isNearEnd() {
    return this.#below < LOOKAHEAD;
  }

  get isAtEnd() {
    return this.#below < NEAR_END;
  }

  get #below() {
    return this.element.scrollHeight - this.element.scrollTop - this.element.clientHeight;
  }

  /** @param {HTMLElement[]} rows */
  show(rows) {
    const positions = this.#positions();
    // Rows that stay are not moved, since that would cost their focus and their own scrolling.
    const staying = new Set(rows);
    for (const row of all(this.#rows, ":scope > *")) if (!staying.has(row)) row.remove();
    let next = this.#rows.firstElementChild;
    for (const row of rows) {
      if (row === next) next = row.nextElementSibling;
      else this.#rows.insertBefore(row, next);
    }
    const kept = positions.find((position) => this.#row(position.message));
    if (kept) this.restore(kept);
  }

  /** The first message in sight. */
  position() {
    return this.#positions()[0];
  }

  /** @param {Position} position */
  restore({ message, top }) {
    const row = this.#row(message);
    const shift = row ? this.#top(row) - top : 0;
    if (Math.abs(shift) >= 1) this.element.scrollTop += shift;
  }

  /**
   * Opens a message, and brings it or its first hit into sight.
   * @param {string} message
   */
  reveal(message) {
    const row = this.#row(message);
    for (const other of all(this.#rows, ".target")) other.classList.remove("target");
    if (!row) return;
    row.classList.add("target");
    row.dispatchEvent(new Event("reveal"));
    this.restore({ message, top: Math.min(MARGIN * 6, this.element.clientHeight / 6) });
    all(row, "mark:not(summary mark)")[0]?.scrollIntoView({ block: "nearest" });
  }

  /**
   * Scrolls to the next prompt that is drawn, and says whether there was one.
   * @param {1 | -1} direction
   */
  stepToPrompt(direction) {
    const beyond = all(this.#rows, ".user").filter((row) => (this.#top(row) - MARGIN) * direction > 1);
    const row = beyond.at(direction > 0 ? 0 : -1);
    if (row) this.element.scrollTop += this.#top(row) - MARGIN;
    return Boolean(row);
  }

  toEnd() {
    this.element.scrollTop = this.element.scrollHeight;
  }

  /** @returns {Position[]} of the messages in sight */
  #positions() {
    const rows = all(this.#rows, ":scope > [data-ids]");
    const inSight = rows.filter(
      (row) => this.#top(row) + row.offsetHeight > 0 && this.#top(row) < this.element.clientHeight,
    );
    return inSight.map((row) => ({ message: row.dataset.ids?.split(" ")[0] ?? "", top: this.#top(row) }));
  }

  /** @param {string} message */
  #row(message) {
    return all(this.#rows, `[data-ids~="${CSS.escape(message)}"]`)[0];
  }

  /** @param {HTMLElement} row */
  #top(row) {
    return row.offsetTop - this.element.scrollTop;
  }
}
