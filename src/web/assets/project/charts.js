// Test results over time, and the files that changed most.

import { h } from "../dom.js";
import { count, moment, number, relativeDay } from "../format.js";
import { shortList } from "../widgets.js";
import { sourceHref, testBadge, testResult } from "./items.js";

const RUNS_SHOWN = 48;
const FEW_FILES = 8;

/**
 * @param {Item[]} tests newest first
 * @param {string} project
 */
export function testChart(tests, project) {
  const runs = tests.slice(0, RUNS_SHOWN).reverse();
  const [first, last] = [runs[0], runs.at(-1)];
  if (!first || !last) return h("p", "aside", "No test run was seen in this project's sessions.");
  // One project's runs range from a single test to thousands.
  const size = (/** @type {Item} */ run) => Math.log(2 + (run.passed ?? 0) + (run.failed ?? 0));
  const largest = Math.max(...runs.map(size));
  const bar = (/** @type {Item} */ run) => {
    const label = `${moment(run.at)}: ${testResult(run)}`;
    const href = sourceHref(run, project);
    const attributes = { class: run.outcome, href, title: label, "aria-label": label, "data-key": run.id };
    return h("a", { ...attributes, "--size": `${size(run) / largest}` });
  };
  const failures = runs.filter((run) => run.outcome === "fail").length;
  const latest = h("a", { href: sourceHref(last, project) }, testBadge(last));
  return [
    h("p", "facts", "Latest", latest, h("span", {}, `${failures} of the last ${count(runs.length, "run")} failed`)),
    h("div", "runs", runs.map(bar)),
    h("small", "axis", h("span", {}, relativeDay(first.at)), h("span", {}, relativeDay(last.at))),
  ];
}

/**
 * @param {Overview["files"]} files most changed first
 * @param {string} project
 */
export function fileChart(files, project) {
  const most = files[0]?.changes;
  if (!most) return h("p", "aside", "No session has changed a file here.");
  return shortList("files", files, FEW_FILES, ({ path, changes }) => {
    const href = `/?${new URLSearchParams({ project, file: path })}`;
    const attributes = { href, title: `Sessions that changed ${path}`, "--size": `${changes / most}` };
    return h(
      "li",
      { "data-key": path },
      h("a", attributes, h("span", "name", h("bdi", {}, path)), h("span", "count", number(changes))),
    );
  });
}
