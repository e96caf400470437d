// The first column: each filter's values, with how many sessions they leave.

import { filteredHref, filters, go, parameter } from "./address.js";
import { get, newestOnly } from "./api.js";
import { byId, drawOnChange, fill, h } from "./dom.js";
import { number, TIME_ZONE } from "./format.js";
import { projectLabel, shortList, toolLabel } from "./widgets.js";

const FEW = 5;

/** @type {Record<string, string>} */
const PERIODS = { today: "Today", "7d": "Last 7 days", "30d": "Last 30 days" };

const [above, below] = [h("div"), h("div")];
const [since, until] = [dateField("since"), dateField("until")];
const range = h("div", "dates", h("label", {}, "From", since), h("label", {}, "To", until));
const newest = newestOnly();

/** @type {Facets | undefined} */
let facets;

/** @type {(data: {facets: Facets, address: string}) => void} */
const drawAbove = drawOnChange(above, ({ facets }) => [
  group("Project", "project", facets.project, (project) =>
    projectLabel(
      project,
      facets.project.map(({ value }) => value),
    ),
  ),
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
  /** @type {Promise<Facets>} */
  const request = get("/facets", { ...filters(), q: query, zone: TIME_ZONE });
  // The list shows the same failure, and says what to do.
  facets = (await newest(request).catch(() => {})) ?? facets;
  showFilters();
}

/** Called after each change of address too, since the filters' links keep the open session. */
export function showFilters() {
  for (const field of [since, until]) {
    // A date that is half typed is left alone, unless the address has changed under it.
    const value = parameter(field.name);
    if (value !== field.dataset.shown && value !== field.value) field.value = /^\d{4}-..-..$/.test(value) ? value : "";
    field.dataset.shown = value;
  }
  if (!facets) return;
  if (!above.isConnected) fill(byId("filters"), above, range, below);
  drawAbove({ facets, address: location.href });
  drawBelow({ facets, address: location.href });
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
    const address = filteredHref({ [name]: isChosen ? "" : value, ...(name === "since" && { until: "" }) });
    const title = name === "project" || name === "branch" ? value : null;
    const attributes = { href: address, title, "aria-current": isChosen && "true", "data-key": `${name} ${value}` };
    const link = h("a", attributes, h("span", "name", label(value)), h("span", "count", number(sessions)));
    return h("li", { "data-key": value }, link);
  };
  const list = shortList("choices", values, FEW, choice, name);
  return values.length > 0 && h("nav", { "aria-label": title, "data-key": name }, h("h2", {}, title), list);
}

/** @param {string} name */
function dateField(name) {
  const field = h("input", { type: "date", name, min: "2000-01-01", max: "2999-12-31" });
  let isEditing = false;
  field.addEventListener("change", () => {
    // A year passes through values such as 0002 while it is typed, and a day through 01 on the way to 15.
    if (!field.validity.valid) return;
    go(filteredHref({ [name]: field.value }), { replace: isEditing && Boolean(parameter(name)) });
    isEditing = true;
  });
  field.addEventListener("blur", () => {
    isEditing = false;
  });
  return field;
}
