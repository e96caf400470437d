// Tokens and their cost: a chart of the cost, stacked by tool, and a table.

import { filters, parameter, projectHref, sessionHref } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { count, dollars, TIME_ZONE, toolColor, toolName } from "../format.js";
import { notice, toolLabel } from "../widgets.js";
import { lookBackPage, periodFields, projectField, table } from "./frame.js";

const GROUPS = ["day", "week", "month", "tool", "model", "project", "session", "machine"];
const TIMES = ["day", "week", "month"];
const TOKENS = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 });

/** How many periods the chart shows, back from the latest, and how many rows the table. */
const MOST_BARS = 90;
const MOST_ROWS = 500;

export function usageView() {
  const by = GROUPS.find((group) => group === parameter("by")) ?? "day";
  const choice = h("select", { name: "by" }, ...GROUPS.map((group) => new Option(group, group, false, group === by)));
  const fields = [h("label", {}, "By", choice), projectField("All"), ...periodFields()];
  const page = {
    title: "Usage",
    about: "Tokens, and their cost at API prices, whatever a subscription charged.",
    fields,
  };
  /** @type {(by: string) => Promise<Usage>} */
  const grouped = (by) => get("/usage", { ...filters(), by, zone: TIME_ZONE });
  const isTime = TIMES.includes(by);
  /** @type {() => Promise<[Usage, Usage | false]>} */
  const load = () => Promise.all([grouped(by), isTime && grouped(`${by},tool`)]);
  return lookBackPage(page, load, ([usage, byTool]) => {
    if (usage.rows.length === 0) return notice("No tokens were used", "Try another project or period.");
    const rows = isTime ? usage.rows.toReversed() : usage.rows;
    return [byTool && chart(byTool.rows, by), ...caveats(usage), figures(rows, by, usage.total)];
  });
}

/**
 * One bar for each period, also for those with no use, so that the axis is time.
 * @param {UsageRow[]} rows by period and tool, oldest first
 * @param {string} by
 */
function chart(rows, by) {
  const byPeriod = Map.groupBy(rows, (row) => row.labels[0] ?? "");
  const periods = periodsBetween(rows[0]?.labels[0] ?? "", rows.at(-1)?.labels[0] ?? "", by);
  const sum = (/** @type {string} */ period) =>
    byPeriod.get(period)?.reduce((sum, row) => sum + (row.cost ?? 0), 0) ?? 0;
  const highest = Math.max(...periods.map(sum));
  if (highest === 0) return null;
  const tools = [...new Set(rows.filter((row) => row.cost).map((row) => row.tool ?? ""))].sort();
  const bar = (/** @type {string} */ period) => {
    const parts = tools.flatMap((tool) => byPeriod.get(period)?.filter((row) => row.tool === tool && row.cost) ?? []);
    const title = [period, ...parts.map((row) => `${toolName(row.tool ?? "")}: ${dollars(row.cost)}`)].join("\n");
    const part = (/** @type {UsageRow} */ row) =>
      h("span", { "--size": `${(row.cost ?? 0) / highest}`, "--color": toolColor(row.tool ?? "") });
    return h("div", { title }, parts.map(part));
  };
  return h(
    "figure",
    "card",
    h("figcaption", "facts", ...tools.map((tool) => toolLabel(tool)), `The highest ${by}: ${dollars(highest)}`),
    h("div", { class: "costs", role: "img", "aria-label": `Cost by ${by} and tool` }, periods.map(bar)),
    h("small", "axis", h("span", {}, periods[0]), h("span", {}, periods.at(-1))),
  );
}

/**
 * @param {string} first
 * @param {string} last
 * @param {string} by
 */
function periodsBetween(first, last, by) {
  const [periods, date] = [/** @type {string[]} */ ([]), new Date(last)];
  const name = () => date.toISOString().slice(0, last.length);
  while (periods.length < MOST_BARS && name() >= first) {
    periods.unshift(name());
    if (by === "month") date.setUTCMonth(date.getUTCMonth() - 1);
    else date.setUTCDate(date.getUTCDate() - (by === "week" ? 7 : 1));
  }
  return periods;
}

/** @param {Usage} usage */
function caveats({ rows, unpriced, uncounted }) {
  const sessions = Object.values(uncounted).reduce((sum, sessions) => sum + sessions, 0);
  const tools = Object.keys(uncounted).map(toolName).join(", ");
  return [
    unpriced.length > 0 && `Costs leave out models with no price: ${unpriced.join(", ")}.`,
    sessions > 0 && `The logs of ${count(sessions, "session")} count no tokens (${tools}).`,
    rows.length > MOST_ROWS && `The table has the first ${MOST_ROWS} rows, and the total of all.`,
  ].map((caveat) => caveat && h("p", "aside", caveat));
}

/**
 * @param {UsageRow[]} rows
 * @param {string} by
 * @param {UsageTotals} total
 */
function figures(rows, by, total) {
  const highest = rows.reduce((highest, row) => Math.max(highest, row.cost ?? 0), 0);
  const tokens = (/** @type {UsageTotals} */ { input, output, cache_read, cache_write }) =>
    [input, output, cache_read, cache_write].map((tokens) => (tokens === null ? "?" : TOKENS.format(tokens)));
  const cells = (/** @type {UsageRow} */ row) => [
    label(row),
    ...tokens(row),
    h("span", { class: "share", "--size": `${row.cost ? row.cost / highest : 0}` }, dollars(row.cost)),
  ];
  const headings = [
    by.charAt(0).toUpperCase() + by.slice(1),
    "Input",
    "Output",
    "Cache read",
    "Cache write",
    "API cost",
  ];
  return table(headings, 1, rows.slice(0, MOST_ROWS).map(cells), ["Total", ...tokens(total), dollars(total.cost)]);
}

/** @param {UsageRow} row */
function label({ tool, project, session, labels }) {
  const address = session ? sessionHref(session) : project && projectHref(project);
  return tool ? toolLabel(tool) : h(address ? "a" : "span", { href: address }, labels[0]);
}
