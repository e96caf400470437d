// The third column when nothing is chosen: every project.

import { projectHref } from "./address.js";
import { get } from "./api.js";
import { drawOnChange, h } from "./dom.js";
import { number, relativeDay, toolName } from "./format.js";
import { backLink, notice, pageView, projectLabel, shortList, toolLabel } from "./widgets.js";

const FEW = 24;

/** @typedef {{project: string, at: string, latest: string, tools: Record<string, number>}} Card */

export function homeView() {
  const content = h("div");
  /** @type {(answer: ProjectList) => void} */
  const draw = drawOnChange(content, (answer) => {
    const cards = newestFirst(answer);
    const projects = cards.map(({ project }) => project);
    const about = h("p", {}, "What was decided, what is open, and who did what.");
    return [
      h("header", {}, backLink(), h("h1", {}, "Projects"), about),
      cards.length > 0
        ? shortList("projects", cards, FEW, (one) => card(one, projects))
        : notice("No projects yet", "A project appears here once a coding agent has worked in it."),
    ];
  });
  return pageView(content, async () => draw(await get("/projects")));
}

/**
 * @param {ProjectList} list
 * @returns {Card[]}
 */
function newestFirst({ projects, without_sessions }) {
  return [
    ...projects.map(({ project, tools, latest }) => ({ project, at: latest.updated_at, latest: latest.title, tools })),
    ...without_sessions.map(({ project, latest }) => ({ project, at: latest.at, latest: latest.text, tools: {} })),
  ].sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
}

/**
 * @param {Card} card
 * @param {string[]} projects
 */
function card({ project, at, latest, tools }, projects) {
  const used = Object.entries(tools).sort(([, a], [, b]) => b - a);
  const labels = used.map(([tool, sessions]) => toolLabel(tool, `${toolName(tool)} ${number(sessions)}`));
  const link = h(
    "a",
    { class: "card", href: projectHref(project), "data-key": project },
    h("strong", {}, projectLabel(project, projects)),
    h("time", { datetime: at }, relativeDay(at)),
    h("span", { class: "path", title: project }, project),
    h("span", "latest", latest),
    h("span", "facts", labels.length > 0 ? labels : "Recorded items only"),
  );
  return h("li", { "data-key": `card ${project}` }, link);
}
