// How a pasted error went away, above the results of a search.

import { sessionHref } from "../address.js";
import { h } from "../dom.js";
import { count, relativeDay } from "../format.js";

/** @param {Fix} fix */
export function fixRow({ session, failed, passed, changes, more_changes }) {
  const step = (/** @type {string} */ label, /** @type {string} */ message, /** @type {string} */ text) =>
    h("a", { href: sessionHref(session, message) }, h("small", {}, label), h("span", "name", text));
  const diffLine = (/** @type {string} */ line) => h(line.startsWith("+") ? "ins" : "del", {}, line);
  const changed = changes.flatMap(({ message, path, text }) =>
    path ? [step("edited", message, path), h("pre", {}, text.split("\n").map(diffLine))] : [step("ran", message, text)],
  );
  return h(
    "section",
    { class: "fix", "aria-label": "How this error went away" },
    h("strong", {}, `This error went away: ${relativeDay(passed.at)}`),
    step("failed", failed.message, failed.command),
    changed.length > 0 ? changed : h("small", {}, "The session changed nothing in between."),
    more_changes > 0 && h("small", {}, `and ${count(more_changes, "more change")}`),
    step("passed", passed.message, passed.command),
  );
}
