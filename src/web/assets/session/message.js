// One row for what a person or an agent said.

import { fill, h } from "../dom.js";
import { clock, moment } from "../format.js";
import { asTyped, button, copy, iconButton } from "../widgets.js";
import { prose } from "./markdown.js";
import { marked } from "./marks.js";

/** @import { Child } from "../dom.js" */
/** @import { Surroundings } from "./rows.js" */

/** A prompt with more is mostly pasted text, and shows only its start. */
const LONG_PROMPT = { characters: 1600, lines: 24 };

const LONGEST_GIST = 300;

/**
 * @param {Message} message
 * @param {Surroundings} around
 */
export function messageRow(message, around) {
  const body = () => [marked(content(message), message, around), rest(message, around)];
  if (message.kind === "summary") {
    const line = [h("b", {}, "Context compacted"), h("span", "gist", "what the agent kept of the conversation so far")];
    return foldedRow("compaction", [message], around, line, body);
  }
  if (message.kind === "injected") {
    return foldedRow("", [message], around, [h("b", {}, "Injected"), h("span", "gist", gist(message.text))], body);
  }
  const isCut = message.kind === "user" && isLong(message.text) && !message.words && !around.opened.has(message.id);
  const showAll = () => {
    around.opened.add(message.id);
    around.redraw();
  };
  return h(
    "article",
    { class: `message ${message.kind}${isCut ? " cut" : ""}`, "data-ids": message.id, tabindex: "-1" },
    message.kind === "user" && speakerLine("You", message),
    message.kind === "reasoning" && h("small", {}, "Reasoning"),
    body(),
    isCut && button("link", "Show the whole prompt", showAll),
    actions(message, around),
  );
}

/**
 * Agents write Markdown. People paste paths, globs and logs, which Markdown would alter.
 * @param {Message} message
 */
function content({ kind, text, tree }) {
  if (kind === "user") return h("div", { class: "prose typed", dir: "auto" }, asTyped(text));
  return tree ? prose(tree) : h("pre", "output", text);
}

/**
 * @param {string} name
 * @param {Message} message
 */
export function speakerLine(name, { at }) {
  return h("p", "speaker", h("b", {}, name), h("time", { datetime: at, title: moment(at) }, clock(at)));
}

/**
 * One line that opens. What is inside is drawn only then.
 * @param {string} className
 * @param {[Message, ...Message[]]} messages
 * @param {Surroundings} around
 * @param {Child[]} line
 * @param {() => Child[]} drawInside
 */
export function foldedRow(className, messages, around, line, drawInside) {
  const ids = messages.map((message) => message.id);
  const isHit = messages.some((message) => message.words);
  const inside = h("div", "inside");
  const summary = h("summary", {}, line, isHit && h("span", "badge found", "hit"));
  const row = h("details", { class: `step ${className}`, "data-ids": ids.join(" ") }, summary, inside);
  const draw = () => inside.hasChildNodes() || fill(inside, drawInside(), actions(messages[0], around));
  const open = () => {
    draw();
    row.open = true;
  };
  row.addEventListener("reveal", open);
  row.addEventListener("toggle", () => row.open && draw());
  summary.addEventListener("click", () => {
    // `toggle` comes a moment later, and a key that scrolls meanwhile would go by the row's old height.
    draw();
    for (const id of ids) row.open ? around.opened.delete(id) : around.opened.add(id);
  });
  if (ids.some((id) => around.opened.has(id))) open();
  return row;
}

/**
 * A button for the rest of a message that came cut.
 * @param {Message} message
 * @param {Surroundings} around
 */
export function rest(message, around) {
  return message.clipped && button("link rest", "This is only the start. Show all", () => around.loadWhole(message));
}

/** @param {string} text */
export function gist(text) {
  return text.trimStart().slice(0, LONGEST_GIST).replace(/\s+/g, " ");
}

/**
 * @param {Message} message
 * @param {Surroundings} around
 */
function actions(message, around) {
  const address = `${location.origin}/sessions/${around.details.session.id}?m=${message.id}`;
  return h(
    "div",
    "actions",
    iconButton("copy", "Copy the message", async () => copy(await around.wholeText(message), "Message")),
    iconButton("link", "Copy a link to the message", () => copy(address, "Link")),
  );
}

/** @param {string} text */
function isLong(text) {
  return text.length > LONG_PROMPT.characters || text.split("\n").length > LONG_PROMPT.lines;
}
