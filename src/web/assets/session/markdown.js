// Draws the tree that the server made of a message's Markdown.

import { h } from "../dom.js";
import { copy, iconButton } from "../widgets.js";
import { highlighted } from "./code.js";

/** @param {ProseNode[]} tree */
export function prose(tree) {
  return h("div", "prose", tree.map(node));
}

/**
 * @param {ProseNode} source
 * @returns {Node | string}
 */
function node(source) {
  if (typeof source === "string") return source;
  const { tag, value, children } = source;
  if (tag === "pre") return codeBlock(children.join("").replace(/\n$/, ""), value ?? "");
  const inside = children.map(node);
  switch (tag) {
    case "a":
      return h("a", { href: value, title: value, target: "_blank", rel: "noreferrer" }, inside.length ? inside : value);
    case "span":
      return h("span", { class: "reference", title: value }, inside.length ? inside : value);
    case "ol":
      return h("ol", { start: value }, inside);
    case "table":
      return h("div", { class: "table", tabindex: "0" }, h("table", {}, inside));
    case "thead":
      return h("tr", {}, inside);
    default:
      return h(tag, { dir: tag === "p" && "auto" }, inside);
  }
}

/**
 * @param {string} code
 * @param {string} language
 */
function codeBlock(code, language) {
  const copyButton = iconButton("copy", "Copy the code", () => copy(code, "Code"));
  return h(
    "div",
    { class: "code-block", "data-language": language },
    h("pre", { tabindex: "0" }, highlighted(code, language)),
    copyButton,
  );
}
