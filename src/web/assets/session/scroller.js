// The session's scrolling area. It swaps rows in without moving what the reader is looking at, and keeps the
// keyboard's focus there.

import { all, h } from "../dom.js";
import { arrange } from "../patch.js";

/** More messages are fetched when the reader is this many pixels from an end. */
const LOOKAHEAD = 1200;

/** Within this many pixels of the end, the view follows a running session. */
const NEAR_END = 40;

/** A message that is jumped to starts this many pixels down. */
const MARGIN = 16;

/** @typedef {{message: string, top: number}} Position a message, and how far below the top it is */

export class Scroller {
  #rows = h("div", "rows");
  element = h("div", { class: "scroller", tabindex: "0", role: "region", "aria-label": "Messages" }, this.#rows);

  /** @param {() => unknown} scrolled */
  constructor(scrolled) {
    this.element.addEventListener("scroll", scrolled);
    // Tab goes on from what is in sight, however the reader got there.
    this.element.addEventListener("keydown", ({ key, shiftKey, target }) => {
      if (key !== "Tab" || !(target instanceof Element)) return;
      const isLeftBehind = target === this.element ? !shiftKey : !this.#isInSight(target);
      const positions = this.positions();
      const first = positions.find(({ top }) => top >= MARGIN) ?? positions[0];
      if (isLeftBehind && first && this.element.scrollTop > 0) this.focus(first.message);
    });
  }

  get isNearStart() {
    return this.element.scrollTop < LOOKAHEAD;
  }

  get isNearEnd() {
    return this.#below < LOOKAHEAD;
  }

  /** Whether new messages are to be scrolled to. Not while the reader has text selected. */
  get isFollowing() {
    const selection = getSelection();
    return this.#below < NEAR_END && !(selection?.type === "Range" && this.element.contains(selection.anchorNode));
  }

  get #below() {
    return this.element.scrollHeight - this.element.scrollTop - this.element.clientHeight;
  }

  /** @param {HTMLElement[]} rows */
  show(rows) {
    const positions = this.positions();
    const focused = this.#rows.querySelector(":scope > :focus-within");
    arrange(this.#rows, rows);
    const kept = positions.find((position) => this.#row(position.message));
    if (kept) this.restore(kept);
    if (focused instanceof HTMLElement && !focused.isConnected) this.focus(firstMessage(focused));
  }

  /** @returns {Position[]} of the messages in sight */
  positions() {
    const rows = all(this.#rows, ":scope > [data-ids]").filter((row) => this.#isInSight(row));
    return rows.map((row) => ({ message: firstMessage(row), top: this.#top(row) }));
  }

  /** @param {Position} position */
  restore({ message, top }) {
    const row = this.#row(message);
    const shift = row ? this.#top(row) - top : 0;
    if (Math.abs(shift) >= 1) this.element.scrollTop += shift;
  }

  /** @param {string} message without a row, the area itself takes the focus */
  focus(message) {
    const row = this.#row(message);
    (row?.querySelector("summary") ?? row ?? this.element).focus({ preventScroll: true });
  }

  /**
   * Opens a message, and brings it into sight at its current mark.
   * @param {string} message
   */
  reveal(message) {
    const row = this.#row(message);
    if (!row) return;
    row.dispatchEvent(new Event("reveal"));
    const height = this.element.clientHeight;
    this.restore({ message, top: Math.min(MARGIN * 6, height / 6) });
    const [mark] = all(row, "mark.current");
    if (!mark) return;
    const box = mark.closest("pre, .table");
    if (box) {
      const [inner, outer] = [mark.getBoundingClientRect(), box.getBoundingClientRect()];
      box.scrollBy(
        inner.right > outer.right ? inner.left - outer.left - MARGIN : 0,
        inner.top - outer.top - outer.height / 3,
      );
    }
    if (this.#top(mark) > height * 0.6) this.element.scrollTop += this.#top(mark) - height / 3;
  }

  /**
   * Scrolls to the next prompt that is drawn, and says whether there was one.
   * @param {1 | -1} direction
   */
  stepToPrompt(direction) {
    const beyond = all(this.#rows, ".user").filter((row) => (this.#top(row) - MARGIN) * direction > 1);
    const row = beyond.at(direction > 0 ? 0 : -1);
    if (!row) return false;
    this.element.scrollTop += this.#top(row) - MARGIN;
    row.focus({ preventScroll: true });
    return true;
  }

  toEnd() {
    this.element.scrollTop = this.element.scrollHeight;
  }

  /** @param {string} message */
  #row(message) {
    return all(this.#rows, `[data-ids~="${CSS.escape(message)}"]`)[0];
  }

  /** @param {Element} element */
  #isInSight(element) {
    const top = this.#top(element);
    return top + element.getBoundingClientRect().height > 0 && top < this.element.clientHeight;
  }

  /** @param {Element} element */
  #top(element) {
    return element.getBoundingClientRect().top - this.element.getBoundingClientRect().top;
  }
}

/** @param {HTMLElement} row */
function firstMessage(row) {
  return row.dataset.ids?.split(" ")[0] ?? "";
}
