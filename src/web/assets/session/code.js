// Colours code by comments, strings, numbers, keywords and calls, which is enough to read it by.

import { h } from "../dom.js";

/** Longer code stays plain, which also bounds the time that a pattern can take. */
const LONGEST = 20_000;

const SLASHES = String.raw`\/\/.*|\/\*[^]*?(?:\*\/|$)`;
const HASH = String.raw`(?<!\S)#.*`;
const DASHES = "--.*";
const DOUBLE = String.raw`"(?:[^"\\\n]|\\.)*"`;
const QUOTES = String.raw`${DOUBLE}|'(?:[^'\\\n]|\\.)*'`;
const BACKTICKS = "`[^`]*`";

const PROGRAM = `abstract and as async await break case catch chan class const continue def default defer del do elif
  else end enum except export extends false False final finally fn for from fun func function go if impl implements
  import in interface is lambda let loop match mod module mut namespace new nil None not null or override package pass
  private protected pub public raise range return select self static struct super switch this throw trait true True try
  type typeof undefined unless use using val var void when where while with yield`;
const SHELL = "case do done elif else esac export fi for function if in local set then until while";
const SQL = `alter and as by create delete drop exists from group having if in index insert into is join key left limit
  not null on or order primary references select set table union unique update values where with`;

/** @type {[names: string, comment: string, string: string, keywords: string][]} */
const FAMILIES = [
  [
    "c cc cpp cs csharp dart go h hpp java javascript js jsx kotlin kt mjs php proto scala swift ts tsx typescript zig",
    SLASHES,
    `${QUOTES}|${BACKTICKS}`,
    PROGRAM,
  ],
  ["rs rust", SLASHES, String.raw`${DOUBLE}|'(?:[^'\\]|\\.)'`, PROGRAM],
  ["elixir ex py python r rb ruby", HASH, `"""[^]*?"""|${QUOTES}`, PROGRAM],
  ["bash console dockerfile fish make makefile powershell ps1 sh shell zsh", HASH, QUOTES, SHELL],
  ["env ini toml yaml yml", HASH, QUOTES, "true false null"],
  ["css json jsonc jsonl scss", SLASHES, QUOTES, "true false null"],
  ["sql", DASHES, QUOTES, `${SQL} ${SQL.toUpperCase()}`],
  ["hs haskell lua", DASHES, DOUBLE, PROGRAM],
  ["html svelte svg vue xml", "<!--[^]*?(?:-->|$)", DOUBLE, String.raw`(?<=<\/?)[\w-]+`],
];

/** @type {Map<string, RegExp>} each group is named after the class that it gets */
const PATTERNS = new Map([
  ["diff", /(?<added>^\+.*)|(?<removed>^-.*)|(?<comment>^@@.*)/gm],
  ...FAMILIES.flatMap(([names, comment, string, keywords]) => {
    const groups = [
      `(?<comment>${comment})`,
      `(?<string>${string})`,
      String.raw`(?<![\w.-])(?<keyword>${keywords.split(/\s+/).join("|")})(?![\w-])`,
      String.raw`(?<![\w.-])(?<number>\d[\w.]*)`,
      String.raw`\b(?<call>\w+)(?=!?\()`,
    ];
    const pattern = new RegExp(groups.join("|"), "g");
    return names.split(" ").map((name) => /** @type {[string, RegExp]} */ ([name, pattern]));
  }),
]);

/**
 * @param {string} code
 * @param {string} language its name, or its files' extension
 */
export function highlighted(code, language) {
  const pattern = PATTERNS.get(language.toLowerCase());
  if (!pattern || code.length > LONGEST) return [code];
  /** @type {(string | HTMLElement)[]} */
  const parts = [];
  let end = 0;
  for (const token of code.matchAll(pattern)) {
    const kind = Object.entries(token.groups ?? {}).find(([, text]) => text !== undefined)?.[0];
    parts.push(code.slice(end, token.index), h("span", `token-${kind}`, token[0]));
    end = token.index + token[0].length;
  }
  return [...parts, code.slice(end)];
}
