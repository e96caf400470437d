// Shows an edit as a diff. An edit's text is a path and then signed lines, for each file, or a `*** Begin Patch`.

import { h } from "../dom.js";
import { shortenPaths } from "../format.js";
import { highlighted } from "./code.js";

/** @typedef {{sign: string, text: string}} Line */
/** @typedef {keyof typeof VERBS} FileChange */
/** @typedef {{path: string, change: FileChange, lines: Line[]}} FileEdit */

/** Only a patch says that a file is new. A log of a file that was written whole seldom tells whether it was there. */
export const VERBS = { added: "Add", created: "Write", changed: "Edit", moved: "Move", removed: "Delete" };

const BADGES = { added: "added", created: "written whole", moved: "moved here", removed: "deleted" };

/** @type {Record<string, FileChange>} */
const HEADINGS = { "Add File": "added", "Update File": "changed", "Move to": "moved", "Delete File": "removed" };

/** Comparing takes the product of two sides' lengths, so larger replacements are shown as they are. */
const MOST_COMPARISONS = 250_000;

/**
 * @param {Message} call
 * @returns {FileEdit[]}
 */
export function parseEdit({ text, files: known = [] }) {
  const isPatch = /^\*\*\* Begin Patch/m.test(text);
  /** @type {FileEdit[]} */
  const files = [];
  for (const line of text.trimEnd().split("\n")) {
    const isSigned = /^([-+ @\\]|$)/.test(line);
    const [, heading = "", named] = line.match(/^\*\*\* (\w+ File|Move to): (.*)/) ?? [];
    const path = isPatch ? named : isSigned ? undefined : line;
    if (path !== undefined) {
      const change = HEADINGS[heading] ?? known.find((file) => file.path === path)?.change ?? "changed";
      files.push({ path, change, lines: [] });
    } else if (!/^\*\*\* (Begin|End) /.test(line)) {
      if (files.length === 0) files.push({ path: "", change: "changed", lines: [] });
      const sign = /^[-+ ]/.test(line) ? line.charAt(0) : "";
      files.at(-1)?.lines.push({ sign, text: line.slice(sign.length) });
    }
  }
  return files.map((file) => ({ ...file, lines: narrowed(file.lines) }));
}

/**
 * @param {FileEdit[]} files
 * @param {string | null} cwd
 */
export function diffView(files, cwd) {
  const file = (/** @type {FileEdit} */ { path, change, lines }) => {
    const language = path.split(".").at(-1) ?? "";
    const line = (/** @type {Line} */ { sign, text }) => {
      const tag = sign === "+" ? "ins" : sign === "-" ? "del" : "span";
      return h(tag, sign ? "" : "hunk", sign ? [h("span", "sign", sign), ...highlighted(text, language)] : text, "\n");
    };
    const body = h("pre", { tabindex: "0" }, lines.map(line));
    const badge = change !== "changed" && h("span", change === "removed" ? "badge bad" : "badge good", BADGES[change]);
    return h(
      "figure",
      "diff",
      h("figcaption", { title: path }, shortenPaths(path, cwd), badge),
      lines.length > 0 && body,
    );
  };
  return h("div", {}, files.map(file));
}

/**
 * Most tools log the old text whole and then the new. This turns the lines that both have into context.
 * @param {Line[]} lines
 */
function narrowed(lines) {
  const signs = lines.map((line) => line.sign || " ").join("");
  return [...signs.matchAll(/(-+)(\++)|./g)].flatMap(({ index, 0: run, 1: removed = "" }) => {
    const [old, fresh] = [
      lines.slice(index, index + removed.length),
      lines.slice(index + removed.length, index + run.length),
    ];
    return old.length * fresh.length > MOST_COMPARISONS ? [...old, ...fresh] : merged(old, fresh);
  });
}

/**
 * Merges two sides along their longest common subsequence.
 * @param {Line[]} old
 * @param {Line[]} fresh
 */
function merged(old, fresh) {
  const width = fresh.length + 1;
  const table = new Uint32Array((old.length + 1) * width);
  /** @type {(i: number, j: number) => number} how many lines the sides share from these on */
  const shared = (i, j) => table[i * width + j] ?? 0;
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = fresh.length - 1; j >= 0; j--) {
      const isSame = old[i]?.text === fresh[j]?.text;
      table[i * width + j] = isSame ? shared(i + 1, j + 1) + 1 : Math.max(shared(i + 1, j), shared(i, j + 1));
    }
  }
  /** @type {Line[]} */
  const lines = [];
  let [i, j] = [0, 0];
  for (;;) {
    const [before, after] = [old[i], fresh[j]];
    if (!before || !after) return [...lines, ...old.slice(i), ...fresh.slice(j)];
    if (before.text === after.text) {
      lines.push({ sign: " ", text: before.text });
      [i, j] = [i + 1, j + 1];
    } else if (shared(i + 1, j) >= shared(i, j + 1)) {
      lines.push(before);
      i += 1;
    } else {
      lines.push(after);
      j += 1;
    }
  }
}
