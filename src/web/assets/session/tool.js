// One row for a tool call and its result.

import { h } from "../dom.js";
import { shortenPaths } from "../format.js";
import { highlighted } from "./code.js";
import { diffView, parseEdit, VERBS } from "./diff.js";
import { prose } from "./markdown.js";
import { marked, withWordsMarked } from "./marks.js";
import { foldedRow, gist, rest } from "./message.js";

/** @import { Child } from "../dom.js" */
/** @import { Step, Surroundings } from "./rows.js" */

const LONGEST_PATH = 64;

/** The arguments that say most about a call, best first. */
const TELLING = ["description", "subject", "pattern", "query", "url", "\\w*path", "\\w*file", "skill"].map(
  (name) => new RegExp(`^${name}: (.+)`, "im"),
);

/**
 * Whether the person took part in the call, so that it belongs to the conversation.
 * @param {Step} step
 */
export function isConversation({ message, result }) {
  return message.action === "plan" || message.action === "question" || result?.action === "rejected";
}

/** @param {Step} step */
export function hasFailed({ message, result = message }) {
  return Boolean(result.exit_code) || result.action === "failed";
}

/**
 * @param {Step} step
 * @param {Surroundings} around
 */
export function toolRow(step, around) {
  const { message, result } = step;
  const [call, output] = message.kind === "tool_call" ? [message, result] : [undefined, message];
  const { line, draw } = call ? describe(call, around.details.session.cwd) : describeOutput(message);
  const inside = () => [
    call && marked(draw(), call, around),
    call && rest(call, around),
    output?.text.trim() && marked(h("pre", { class: "output", tabindex: "0" }, output.text.trimEnd()), output, around),
    output && rest(output, around),
    output?.exit_code !== undefined && h("p", "exit", `Exit code ${output.exit_code}`),
  ];
  const summary = withWordsMarked(h("span", "line", line), message);
  return foldedRow("", result ? [message, result] : [message], around, [summary, outcome(output)], inside);
}

/**
 * A call's one line, and how to draw all of it.
 * @param {Message} call
 * @param {string | null} cwd
 * @returns {{line: Child[], draw: () => HTMLElement}}
 */
function describe(call, cwd) {
  const tool = call.tool ?? "Tool";
  const text = call.text.startsWith(`${tool}\n`) || call.text === tool ? call.text.slice(tool.length + 1) : call.text;
  /** @type {(label: string, text: string, className?: string) => Child[]} */
  const line = (label, text, className = "gist code") => [
    h("b", {}, label),
    h("span", className, gist(keepFileName(shortenPaths(text.replace(`cd ${cwd} && `, ""), cwd)))),
  ];
  const plain = () => h("pre", { class: "input", tabindex: "0" }, text);
  switch (call.action) {
    case "command":
      return {
        line: line("Run", text),
        draw: () => h("pre", { class: "input", tabindex: "0" }, highlighted(text, "sh")),
      };
    case "edit": {
      const files = parseEdit(call);
      const lines = files.flatMap((file) => file.lines);
      const tally = (/** @type {string} */ sign) => lines.filter((line) => line.sign === sign).length;
      const sizes = [
        tally("+") > 0 && h("ins", {}, `+${tally("+")}`),
        tally("-") > 0 && h("del", {}, `−${tally("-")}`),
      ];
      const verbs = new Set(files.map((file) => VERBS[file.change]));
      const deleted = files.filter((file) => file.change === "removed").length;
      const warning = verbs.size > 1 && deleted > 0 && h("span", "badge bad", `${deleted} deleted`);
      const [verb = "Edit"] = verbs.size === 1 ? verbs : [];
      return {
        line: [...line(verb, files.map((file) => file.path).join(", ")), warning, ...sizes],
        draw: () => diffView(files, cwd),
      };
    }
    case "plan":
      return {
        line: line("Plan", text.replace(/^#+ /, "").split("\n")[0] ?? "", "gist"),
        draw: () => prose(call.tree ?? []),
      };
    case "todos": {
      const items = text.split(/\n(?=\[[ x]\] )/);
      if (!/^\[[ x]\] /.test(text)) return { line: line("Todos", text, "gist"), draw: plain };
      const open = items.filter((item) => item.startsWith("[ ]"));
      const progress = [`${items.length - open.length} of ${items.length} done`, ...open.slice(0, 1).map(todoText)];
      const item = (/** @type {string} */ item) => h("li", open.includes(item) ? "" : "done", todoText(item));
      return { line: line("Todos", progress.join(" · "), "gist"), draw: () => h("ul", "todos", items.map(item)) };
    }
    default: {
      const argument = TELLING.map((name) => text.match(name)?.[1]).find(Boolean);
      if (call.action === "question")
        return { line: line("Asked", text.match(/^question: (.+)/m)?.[1] ?? text, "gist"), draw: plain };
      return { line: line(tool.replace(/^mcp__/, "").replace("__", ": "), argument ?? text), draw: plain };
    }
  }
}

/**
 * A long path loses its start, where a line that is cut would lose the file's name.
 * @param {string} text
 */
function keepFileName(text) {
  const isLongPath = text.length > LONGEST_PATH && /^\S+$/.test(text) && !text.includes("://");
  return isLongPath ? `…${text.slice(-LONGEST_PATH).replace(/^[^/\\]+(?=[/\\])/, "")}` : text;
}

/** @param {string} item */
function todoText(item) {
  return item.slice("[ ] ".length);
}

/**
 * A file kept with the session, or a result whose call is not at hand.
 * @param {Message} output
 */
function describeOutput(output) {
  const [label, text] = output.action === "artifact" ? ["File", output.tool ?? ""] : ["Output", gist(output.text)];
  return { line: [h("b", {}, label), h("span", "gist code", text)], draw: () => h("div") };
}

/** @param {Message | undefined} output */
function outcome(output) {
  if (output?.exit_code) return h("span", "badge bad", `exit ${output.exit_code}`);
  if (output?.action === "failed") return h("span", "badge bad", "failed");
  if (output?.action === "rejected") return h("span", "badge warn", "you refused");
  return output?.action === "answer" && h("span", "answer", output.text);
}
