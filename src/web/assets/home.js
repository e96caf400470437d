// The third column when nothing is chosen: every project.

import { projectHref } from "./address.js";
import { get } from "./api.js";
import { drawOnChange, h } from "./dom.js";
import { baseName, number, relativeDay, toolName } from "./format.js";
import { backLink, notice, pageView, shortList, toolLabel } from "./widgets.js";

const FEW = 24;

export function homeView() {
  const content = h("div");
  /** @type {(answer: {projects: ProjectSummary[]}) => void} */
  const draw = drawOnChange(content, ({ projects }) => [
    h(
      "header",
      {},
      backLink(),
      h("h1", {}, "Projects"),
      h("p", {}, "What was decided, what is open, and who did what."),
    ),
    projects.length > 0
      ? shortList("projects", projects, FEW, card)
      : notice("No projects yet", "A project appears here once a coding agent has worked in it."),
  ]);
  return pageView(content, async () => draw(await get("/projects")));
}

/** @param {ProjectSummary} summary */
function card({ project, tools, latest }) {
  const used = Object.entries(tools).sort(([, a], [, b]) => b - a);
  const link = h(
    "a",
    { class: "card", href: projectHref(project), "data-key": project },
    h("strong", {}, baseName(project)),
    h("time", { datetime: latest.updated_at }, relativeDay(latest.updated_at)),
    h("span", { class: "path", title: project }, project),
    h("span", "latest", latest.title),
    h("span", "facts", ...used.map(([tool, sessions]) => toolLabel(tool, `${toolName(tool)} ${number(sessions)}`))),
  );
  return h("li", {}, link);
}
