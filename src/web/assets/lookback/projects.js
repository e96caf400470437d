// Every project, with its activity, open work and size.

import { projectHref } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { number, relativeDay } from "../format.js";
import { notice } from "../widgets.js";
import { lookBackPage, table } from "./frame.js";

const MEGABYTES = new Intl.NumberFormat(undefined, { style: "unit", unit: "megabyte", maximumSignificantDigits: 2 });

export function projectsView() {
  const page = { title: "Projects", about: "Where work is open, and what takes the room in the archive." };
  /** @type {() => Promise<{projects: ProjectTotals[]}>} */
  const load = () => get("/projects", { totals: true });
  return lookBackPage(page, load, ({ projects }) =>
    projects.length > 0
      ? table(["Name", "Last active", "Sessions", "Open", "Size"], 2, projects.map(cells))
      : notice("No projects yet", "A project appears here once a coding agent has worked in it."),
  );
}

/** @param {ProjectTotals} totals */
function cells({ project, name, updated_at, sessions, open, bytes }) {
  const link = h("a", { href: projectHref(project), title: project }, name);
  return [link, relativeDay(updated_at), number(sessions), number(open), MEGABYTES.format(bytes / 1e6)];
}
