// A project's page: what the next agent is told, and how the project came to stand where it does.

import { get, newestOnly } from "../api.js";
import { drawOnChange, h, redraw } from "../dom.js";
import { baseName, count, TIME_ZONE } from "../format.js";
import { backLink, pageView, shortList } from "../widgets.js";
import { calendar } from "./calendar.js";
import { fileChart, testChart } from "./charts.js";
import { contextCard } from "./context.js";
import { itemRow } from "./items.js";
import { Verdicts } from "./verdicts.js";
import { workPanel } from "./work.js";

const FEW_DECISIONS = 7;

/** @param {string} project */
export function projectView(project) {
  document.title = `${baseName(project)} · session-memory`;
  const about = h("p");
  const [told, decisions, tests, files, activity] = [h("div"), h("div"), h("div"), h("div"), h("div")];
  const changed = () => view.refresh();
  const work = workPanel(project, changed);
  const content = h(
    "div",
    {},
    h("header", {}, backLink(), h("h1", {}, baseName(project)), about),
    card("What the next agent will be told", told),
    h("div", "pair", card("Open work", ...work.elements), card("Decisions", decisions)),
    h("div", "pair", card("Test results", tests), card("Most changed files", files)),
    card("Activity", activity),
  );
  const drawContext = contextCard(told, project, changed);
  /** @type {Verdicts<Item>} */
  const verdicts = new Verdicts(changed);
  /** @type {(items: Item[]) => void} */
  const drawTests = drawOnChange(tests, (items) => testChart(items, project));
  /** @type {(counts: Overview["files"]) => void} */
  const drawFiles = drawOnChange(files, (counts) => fileChart(counts, project));
  const drawActivity = calendar(activity, project);
  const newest = newestOnly();
  const view = pageView(content, async () => {
    /** @type {Promise<[Context, Overview]>} */
    const requests = Promise.all([get("/context", { project }), get("/overview", { project, zone: TIME_ZONE })]);
    const answers = await newest(requests);
    if (!answers) return;
    const [context, overview] = answers;
    redraw(about, overview.project, ` · ${count(overview.sessions, "session")}`);
    drawContext(context);
    work.draw(overview);
    redraw(decisions, timeline(overview.decisions, project, verdicts));
    drawTests(overview.tests);
    drawFiles(overview.files);
    drawActivity(overview.days);
  });
  return view;
}

/**
 * @param {string} title
 * @param {HTMLElement[]} content
 */
function card(title, ...content) {
  return h("section", { class: "card", "aria-label": title }, h("h2", {}, title), content);
}

/**
 * @param {Item[]} items newest first
 * @param {string} project
 * @param {Verdicts<Item>} verdicts
 */
function timeline(items, project, verdicts) {
  if (items.length === 0) return h("p", "aside", "No decision was found in this project's sessions.");
  const row = (/** @type {Item} */ item) => {
    const controls = verdicts.controls(item, [item.status === "current" ? "dismissed" : "reopened"]);
    return itemRow(item, project, { badge: item.kind === "rule", controls });
  };
  return shortList("items timeline", items, FEW_DECISIONS, row);
}
