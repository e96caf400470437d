// What was asked, finished, committed and left open in a period.

import { filters, projectHref } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { count, day, dollars } from "../format.js";
import { itemRow } from "../project/items.js";
import { button, copy, notice, shortList } from "../widgets.js";
import { lookBackPage, periodFields, projectField } from "./frame.js";

const FEW = 10;

export function reportView() {
  const fields = [projectField("All"), ...periodFields()];
  const page = { title: "Report", about: "What was done. With no dates, on the last working day.", fields };
  /** @type {() => Promise<WorkReport>} */
  const load = () => get("/report", filters());
  return lookBackPage(page, load, ({ since, until, projects, cost, markdown }) => {
    const period = `${since ? day(since) : "The start"} to ${until ? day(new Date(Date.parse(until) - 1)) : "now"}`;
    if (projects.length === 0) return notice("No session was active", `${period}. Try another period.`);
    const summary = [
      h("span", {}, period),
      cost !== null && h("span", {}, `${dollars(cost)} at API prices`),
      button("button", "Copy as Markdown", () => copy(markdown, "Report")),
    ];
    return [h("p", "facts", summary), ...projects.map(card)];
  });
}

/** @param {ProjectReport} report */
function card({ project, name, sessions, cost, asked, finished, commits, open }) {
  /** @type {[string, Item[]][]} */
  const lists = [
    ["Finished", finished],
    [finished.length > 0 ? "Also asked" : "Asked", asked.filter((goal) => goal.status !== "done")],
    ["Committed", commits],
    ["Left open", open],
  ];
  const list = (/** @type {[string, Item[]]} */ [title, items]) => [
    h("h3", {}, title),
    shortList("items", items, FEW, (item) => itemRow(item, project ?? ""), `${name} ${title}`),
  ];
  return h(
    "section",
    { class: "card", "aria-label": name },
    h("h2", {}, project ? h("a", { href: projectHref(project) }, name) : name),
    h("p", "facts", h("span", {}, count(sessions, "session")), cost !== null && h("span", {}, dollars(cost))),
    lists.filter(([, items]) => items.length > 0).flatMap(list),
  );
}
