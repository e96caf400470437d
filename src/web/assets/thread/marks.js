// Highlights a search's words in a message that has been drawn.

import { h } from "../dom.js";

/**
 * The server says how the message spells them, since it matches by stem and by parts of identifiers.
 * @param {HTMLElement} element
 * @param {Message} message
 */
export function marked(element, { words }) {
  if (!words?.length) return element;
  const pattern = new RegExp(
    [...words]
      .sort((a, b) => b.length - a.length)
      .map(wordPattern)
      .join("|"),
    "g",
  );
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  /** @type {Text[]} */
  const texts = [];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  // Colours and emphasis cut the text into nodes, and a phrase may run across them. A separator keeps
  // the words of two paragraphs apart.
  const matches = texts
    .map((text) => `${text.data}\0`)
    .join("")
    .matchAll(pattern);
  const spans = [...matches].map((match) => ({ start: match.index, end: match.index + match[0].length }));
  let position = 0;
  for (const text of texts) {
    const [from, to] = [position, position + text.length];
    position = to + 1;
    for (const { start, end } of spans.filter((span) => span.start < to && span.end > from).reverse()) {
      const range = new Range();
      range.setStart(text, Math.max(start, from) - from);
      range.setEnd(text, Math.min(end, to) - from);
      range.surroundContents(h("mark"));
    }
  }
  return element;
}

/**
 * Matches the word, but not inside a longer one. Markup between a phrase's words is gone once it is drawn.
 * @param {string} word
 */
function wordPattern(word) {
  const parts = word.match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
  const before = /^[a-z0-9]/i.test(word) ? "(?<![A-Za-z0-9])" : "";
  const after = /[a-z0-9]$/i.test(word) ? "(?![A-Za-z0-9])" : "";
  return parts.length > 0 ? before + parts.join("[^A-Za-z0-9]{0,20}?") + after : "(?!)";
}
