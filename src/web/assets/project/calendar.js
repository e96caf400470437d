// A year of days, coloured by the tools that were used and shaded by how much.

import { h, redraw } from "../dom.js";
import { count, day as dayName, isoDay, toolColor, toolName } from "../format.js";
import { iconButton, toolLabel } from "../widgets.js";

const WEEKS = 53;
const WEEK = 7;

const MONTH = new Intl.DateTimeFormat(undefined, { month: "short" });
const MONTHS = new Intl.DateTimeFormat(undefined, { month: "short", year: "numeric" });

/**
 * Returns a function that draws days, oldest first, into `element`. The calendar ends with the last week that has any
 * activity, and can be paged back.
 * @param {HTMLElement} element
 * @param {string} project
 */
export function calendar(element, project) {
  let yearsBack = 0;
  const draw = (/** @type {Day[]} */ days) => {
    const turn = (/** @type {number} */ years) => {
      yearsBack += years;
      draw(days);
    };
    redraw(element, year(days, project, yearsBack, turn));
  };
  return draw;
}

/**
 * @param {Day[]} days
 * @param {string} project
 * @param {number} yearsBack
 * @param {(years: number) => void} turn
 */
function year(days, project, yearsBack, turn) {
  const [first, last] = [days[0], days.at(-1)];
  if (!first || !last) return h("p", "aside", "No session has run here yet.");
  const byDay = new Map(days.map((day) => [day.day, day]));
  const busiest = Math.max(...days.map(messages));
  const tools = [...new Set(days.flatMap((day) => Object.keys(day.tools)))];
  const lastDate = new Date(`${last.day}T12:00`);
  const lastSunday = shifted(lastDate, (WEEK - lastDate.getDay()) % WEEK);
  const monday = shifted(lastSunday, 1 - (yearsBack + 1) * WEEKS * WEEK);
  const weeks = Array.from({ length: WEEKS }, (_, index) => {
    const start = shifted(monday, index * WEEK);
    const dates = Array.from({ length: WEEK }, (_, offset) => shifted(start, offset));
    const cells = dates.map((date) => cell(date, byDay.get(isoDay(date)), busiest, project));
    return h("div", "week", h("small", {}, start.getDate() <= WEEK && MONTH.format(start)), cells);
  });
  const legend = h(
    "div",
    "facts",
    tools.map((tool) => toolLabel(tool)),
    h("span", "span", MONTHS.formatRange(monday, shifted(monday, WEEKS * WEEK - 1))),
    first.day < isoDay(monday) && iconButton("back", "The year before", () => turn(1)),
    yearsBack > 0 && iconButton("forward", "The year after", () => turn(-1)),
  );
  return [h("div", "calendar", h("div", {}, weeks)), legend];
}

/**
 * @param {Date} date
 * @param {Day | undefined} day
 * @param {number} busiest
 * @param {string} project
 */
function cell(date, day, busiest, project) {
  if (!day) return h("span");
  const used = Object.entries(day.tools);
  const label = `${dayName(date)}: ${used.map(([tool, n]) => `${count(n, "message")} in ${toolName(tool)}`).join(", ")}`;
  const share = 100 / used.length;
  const stripes = used.map(([tool], index) => `${toolColor(tool)} ${index * share}% ${(index + 1) * share}%`);
  return h("a", {
    href: `/?${new URLSearchParams({ project, since: day.day, until: day.day })}`,
    "data-key": day.day,
    title: label,
    "aria-label": label,
    "--colors": `linear-gradient(135deg, ${stripes.join(", ")})`,
    "--size": `${Math.sqrt(messages(day) / busiest)}`,
  });
}

/** @param {Day} day */
function messages(day) {
  return Object.values(day.tools).reduce((sum, messages) => sum + messages, 0);
}

/**
 * @param {Date} date
 * @param {number} days
 */
function shifted(date, days) {
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + days, date.getHours());
}
