// Which session wrote a file's lines or a commit.

import { parameter, sessionHref } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { moment } from "../format.js";
import { asTyped, notice, toolLabel } from "../widgets.js";
import { lookBackPage, projectField, textField } from "./frame.js";

const EVIDENCE = { edit: "Its edit wrote this text", commit: "It made the commit" };

export function blameView() {
  const [target, project] = [parameter("target"), parameter("project")];
  const fields = [projectField("Where the server runs"), textField("File or commit", "target", "src/cart.py:12-30")];
  const page = { title: "Blame", about: "Which session wrote it, at what request, and why.", fields };
  /** @type {() => Promise<Blame | null>} */
  const load = async () => (target ? get("/blame", { target, project }) : null);
  return lookBackPage(page, load, (blame) => {
    if (!blame) return notice("Name a file or a commit", "Add `:12` or `:12-30` to a file for some of its lines.");
    const groups = [...Map.groupBy(blame.spans, (span) => span.message)].sort(([a], [b]) => Number(!a) - Number(!b));
    const { committer } = blame;
    const isTold = groups.some(([message]) => message === committer?.message);
    const cards = [
      ...(committer && !isTold ? [card("The commit", committer)] : []),
      ...groups.flatMap(([, spans]) => (spans[0] ? [card(lines(spans), spans[0], commit(spans[0]))] : [])),
    ];
    return cards.length > 0 ? cards : notice("Nothing to trace", "It has no lines of text.");
  });
}

/** @param {BlameSpan[]} spans */
function lines(spans) {
  const range = (/** @type {BlameSpan} */ { from, to }) => (from === to ? `${from}` : `${from}-${to}`);
  const files = [...Map.groupBy(spans, (span) => span.path)];
  return files.map(([path, spans]) => `${path}:${spans.map(range).join(", ")}`).join("; ");
}

/** @param {BlameSpan} span */
function commit({ commit, subject }) {
  return commit ? `${commit.slice(0, 8)} ${subject}` : "not committed";
}

/**
 * @param {string} title
 * @param {BlameSource} source
 * @param {string} [committed]
 */
function card(title, { session, subagent, message, evidence, at, request, reason }, committed) {
  const heading = h("h2", "path", title);
  if (!session || !evidence || !at) {
    const why = "No evidence: no archived session wrote this text or made its commit.";
    return h("section", "card", heading, h("p", "aside", why));
  }
  const quoted = (/** @type {string} */ label, /** @type {string} */ owner, /** @type {Quote | null} */ quote) =>
    quote
      ? [
          h("dt", {}, h("a", { href: sessionHref(owner, quote.message, quote.text) }, label)),
          h("dd", {}, asTyped(quote.text)),
        ]
      : [];
  const holder = subagent ?? session.id;
  const facts = [
    toolLabel(session.tool),
    h("time", { datetime: at }, moment(at)),
    h("a", { href: sessionHref(holder, message) }, `${EVIDENCE[evidence]}${subagent ? ", in a subagent" : ""}`),
    committed && h("span", {}, committed),
  ];
  const story = h("dl", "story", quoted("Asked", session.id, request), quoted("Reason", holder, reason));
  return h("section", "card", heading, h("p", "facts", facts), story);
}
