// Highlights a search's words in a message that has been drawn, and the place that a link leads to.

import { h } from "../dom.js";
import { densestLine, sharedRuns, spansOf, TELLING_RUN, verbatim, wordsOf } from "./passages.js";

/** @import { Span } from "./passages.js" */

const BLOCKS = "p, li, td, th, pre, h3, h4, h5, h6, figcaption, div, .line > *, .badge";

/** How many characters an excerpt shows on each side of a word. */
const EXCERPT_MARGIN = 80;

/**
 * The marks that the view scrolls to have the class `current`.
 * @param {HTMLElement} element all of the message
 * @param {Message} message
 * @param {import("./rows.js").Surroundings} around
 */
export function marked(element, message, { typed, target }) {
  const isTarget = target?.message === message.id;
  if (!message.words && !isTarget) return element;
  element.append(...excerpts(element, message));
  const drawn = drawnText(element);
  const query = message.words && wordsOf(typed).length > 1 ? typed : "";
  const whole = verbatim(drawn.text, query);
  // Beside a pasted line, its words on their own are noise.
  const isPasted = whole.length > 0 && wordsOf(query).length >= TELLING_RUN;
  const hits = isPasted ? whole : wordSpans(drawn.text, message.words);
  const current = isTarget ? landing(drawn.text, target.quote || query, hits) : [];
  const others = hits.filter((hit) => current.every((span) => hit.end <= span.start || hit.start >= span.end));
  mark(drawn.nodes, others, current);
  return element;
}

/**
 * @param {HTMLElement} element a part of the message, such as its first line
 * @param {Message} message
 */
export function withWordsMarked(element, { words }) {
  if (!words) return element;
  const { text, nodes } = drawnText(element);
  mark(nodes, wordSpans(text, words), []);
  return element;
}

/**
 * The sought text itself, else its longest part, else the line with most of the hits.
 * @param {string} text
 * @param {string} sought
 * @param {Span[]} hits
 */
function landing(text, sought, hits) {
  const [exact] = verbatim(text, sought);
  if (exact) return [exact];
  const [longest, ...others] = sought ? sharedRuns(text, sought) : [];
  if (!longest) return densestLine(text, hits);
  // The view scrolls to the first mark, so a shorter run far before the longest is left out.
  const runs = [longest];
  for (const run of others.filter((run) => run.end > longest.start - sought.length)) {
    if (runs.every((other) => run.end <= other.start || run.start >= other.end)) runs.push(run);
  }
  return runs;
}

/**
 * The source around each hit that the drawing does not show, as in a link's address or a tool's name.
 * @param {HTMLElement} element
 * @param {Message} message
 */
function excerpts(element, { text, words = [] }) {
  let shown = drawnText(element).text;
  return words.flatMap((word) => {
    const at = text.indexOf(word);
    if (at < 0 || wordSpans(shown, [word]).length > 0) return [];
    const before = text.slice(Math.max(at - EXCERPT_MARGIN, 0), at).replace(/^.*\n/s, "");
    const after = text.slice(at + word.length, at + word.length + EXCERPT_MARGIN).replace(/\n.*/s, "");
    shown += `\n${before}${word}${after}`;
    return [h("p", "excerpt", before + word + after)];
  });
}

/**
 * An element's text with a line break between blocks, and where each text node starts in that.
 * @param {HTMLElement} element
 */
function drawnText(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  /** @type {{text: string, nodes: {node: Text, start: number}[]}} */
  const drawn = { text: "", nodes: [] };
  let block;
  while (walker.nextNode()) {
    const node = /** @type {Text} */ (walker.currentNode);
    if (block !== node.parentElement?.closest(BLOCKS)) drawn.text += "\n";
    block = node.parentElement?.closest(BLOCKS);
    drawn.nodes.push({ node, start: drawn.text.length });
    drawn.text += node.data;
  }
  return drawn;
}

/**
 * Colours and emphasis cut the text into nodes, and a span may run across several.
 * @param {{node: Text, start: number}[]} nodes
 * @param {Span[]} plain
 * @param {Span[]} current
 */
function mark(nodes, plain, current) {
  const lastFirst = [...plain, ...current].sort((a, b) => b.start - a.start);
  for (const { node, start } of nodes) {
    const end = start + node.length;
    for (const span of lastFirst.filter((span) => span.start < end && span.end > start)) {
      const part = node.splitText(Math.max(span.start, start) - start);
      part.splitText(Math.min(span.end, end) - Math.max(span.start, start));
      part.replaceWith(h("mark", current.includes(span) ? "current" : {}, part.data));
    }
  }
}

/**
 * The server says how the message spells the words, since it matches by stem and by parts of identifiers.
 * @param {string} text
 * @param {string[]} [words]
 */
function wordSpans(text, words = []) {
  const patterns = words.toSorted((a, b) => b.length - a.length).map(wordPattern);
  return patterns.length > 0 ? spansOf(text, new RegExp(patterns.join("|"), "g")) : [];
}

/**
 * Matches the word, but not inside a longer one. Markup between a phrase's words is gone once it is drawn.
 * @param {string} word
 */
function wordPattern(word) {
  const parts = word.match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
  const before = /^[a-z0-9]/i.test(word) ? "(?<![A-Za-z0-9])" : "";
  const after = /[a-z0-9]$/i.test(word) ? "(?![A-Za-z0-9])" : "";
  return parts.length > 0 ? before + parts.join("[^A-Za-z0-9]{0,40}?") + after : "(?!)";
}
