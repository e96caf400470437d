// The first column: each filter's values, with how many sessions they leave.

import { filters, go, href, parameter } from "./address.js";
import { get, newestOnly } from "./api.js";
import { byId, drawOnChange, fill, h } from "./dom.js";
import { baseName, number } from "./format.js";
import { shortList, toolLabel } from "./widgets.js";

const FEW = 5;

/** @type {Record<string, string>} */
const PERIODS = { today: "Today", "7d": "Last 7 days", "30d": "Last 30 days" };

const [above, below] = [h("div"), h("div")];
const [since, until] = [dateField("since"), dateField("until")];
const range = h("div", "dates", h("label", {}, "From", since), h("label", {}, "To", until));
const newest = newestOnly();

/** @type {(data: {facets: Facets, address: string}) => void} */
const drawAbove = drawOnChange(above, ({ facets }) => [
  group("Project", "project", facets.project, (project) => projectLabel(project, facets.project)),
  group("Tool", "tool", facets.tool, toolLabel),
  group("Branch", "branch", facets.branch, (branch) => branch),
  (facets.machine.length > 1 || parameter("machine")) && group("Machine", "machine", facets.machine, (name) => name),
  group("Date", "since", facets.since, (period) => PERIODS[period] ?? period),
]);

/** @type {(data: {facets: Facets, address: string}) => void} */
const drawBelow = drawOnChange(below, ({ facets }) =>
  group("Log", "deleted", [{ value: "true", sessions: facets.deleted }], () => "Only in the archive"),
);

/** @param {string} query what the list searched for */
export async function loadFilters(query) {
  for (const field of [since, until]) if (field !== document.activeElement) field.value = parameter(field.name);
  // The list shows the same failure, and says what to do.
  const facets = await newest(/** @type {Promise<Facets>} */ (get("/facets", { ...filters(), q: query }))).catch(
    () => {},
  );
  if (!facets) return;
  if (!above.isConnected) fill(byId("filters"), above, range, below);
  drawAbove({ facets, address: href("/") });
  drawBelow({ facets, address: href("/") });
}

/**
 * @param {string} title
 * @param {FacetName | "deleted"} name
 * @param {Facet[]} facets
 * @param {(value: string) => Node | string} label
 */
function group(title, name, facets, label) {
  const chosen = parameter(name);
  const values = [...facets];
  // A chosen value stays in sight, so that it can be lifted. A date shows in its field.
  const index = values.findIndex((facet) => facet.value === chosen);
  if (index >= FEW) values.unshift(...values.splice(index, 1));
  if (index < 0 && chosen && name !== "since") values.unshift({ value: chosen, sessions: 0 });
  const choice = (/** @type {Facet} */ { value, sessions }) => {
    const isChosen = value === chosen;
    const address = href("/", { [name]: isChosen ? "" : value, ...(name === "since" && { until: "" }) });
    const title = name === "project" || name === "branch" ? value : null;
    const attributes = { href: address, title, "aria-current": isChosen && "true", "data-key": `${name} ${value}` };
    return h("li", {}, h("a", attributes, h("span", "name", label(value)), h("span", "count", number(sessions))));
  };
  const list = shortList("choices", values, FEW, choice, name);
  return values.length > 0 && h("nav", { "aria-label": title }, h("h2", {}, title), list);
}

/**
 * A project's name, with the folder above it where another project has the same.
 * @param {string} project
 * @param {Facet[]} projects
 */
function projectLabel(project, projects) {
  const name = baseName(project);
  const isShared = projects.some((other) => other.value !== project && baseName(other.value) === name);
  return h("span", {}, name, isShared && h("small", {}, ` ${baseName(project.slice(0, -name.length))}`));
}

/** @param {string} name */
function dateField(name) {
  const field = h("input", { type: "date", name, min: "2000-01-01", max: "2999-12-31" });
  // A year passes through values such as 0002 while it is typed.
  field.addEventListener("change", () => field.validity.valid && go(href("/", { [name]: field.value })));
  return field;
}
