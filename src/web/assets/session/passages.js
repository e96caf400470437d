// Finds the place in a message's text that a search or a quotation means.

/** @typedef {{start: number, end: number}} Span */

/** Scripts without spaces count each character as a word. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`;
const WORD = new RegExp(String.raw`${UNSPACED}|(?:(?!${UNSPACED})[\p{L}\p{N}\p{M}])+`, "gu");

/** Fewer words in a row could be shared by chance. */
export const TELLING_RUN = 4;

/**
 * @param {string} text
 * @param {RegExp} pattern
 * @returns {Span[]}
 */
export function spansOf(text, pattern) {
  return [...text.matchAll(pattern)].map((match) => ({ start: match.index, end: match.index + match[0].length }));
}

/** @param {string} text */
export function wordsOf(text) {
  return spansOf(text, WORD).map((span) => ({ ...span, word: text.slice(span.start, span.end).toLowerCase() }));
}

/**
 * Where `sought` stands character for character, but for the spacing. Letter case counts only to choose between places.
 * @param {string} text
 * @param {string} sought
 */
export function verbatim(text, sought) {
  if (!sought.trim()) return [];
  const pattern = sought
    .trim()
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/\s+/g, String.raw`\s+`);
  const exact = spansOf(text, new RegExp(pattern, "g"));
  return exact.length > 0 ? exact : spansOf(text, new RegExp(pattern, "gi"));
}

/**
 * The runs of words that `text` shares with `sought`, the longest first. This finds a quotation whose Markdown is no
 * longer there, or that was shortened or joined from several sentences.
 * @param {string} text
 * @param {string} sought
 * @returns {Span[]}
 */
export function sharedRuns(text, sought) {
  const [words, wanted] = [wordsOf(text), wordsOf(sought)];
  const places = Map.groupBy(words.keys(), (index) => words[index]?.word);
  const runs = [];
  for (let from = 0; from < wanted.length; ) {
    let best = { index: 0, length: 0 };
    for (const index of places.get(wanted[from]?.word) ?? []) {
      let length = 1;
      while (from + length < wanted.length && words[index + length]?.word === wanted[from + length]?.word) length++;
      if (length > best.length) best = { index, length };
    }
    const isTelling = best.length >= Math.min(TELLING_RUN, wanted.length);
    if (isTelling) runs.push(best);
    from += isTelling ? best.length : 1;
  }
  return runs
    .sort((a, b) => b.length - a.length)
    .map(({ index, length }) => ({ start: words[index]?.start ?? 0, end: words[index + length - 1]?.end ?? 0 }));
}

/**
 * Of `spans`, those on the line that has the most different words. A long word counts for more than a short one.
 * @param {string} text
 * @param {Span[]} spans
 */
export function densestLine(text, spans) {
  const lines = Map.groupBy(spans, ({ start }) => text.lastIndexOf("\n", start));
  const weight = (/** @type {Span[]} */ line) =>
    [...new Set(line.map(({ start, end }) => text.slice(start, end).toLowerCase()))].join("").length;
  return [...lines.values()].sort((a, b) => weight(b) - weight(a))[0] ?? [];
}
