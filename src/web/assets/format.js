// Names, numbers and dates as people read them. Days are the local ones.

const toolNames = document.querySelector('meta[name="tools"]')?.getAttribute("content") ?? "";
const TOOLS = new Map(toolNames.split(",").map((tool) => /** @type {[string, string]} */ (tool.split("="))));

/** One for each tool in turn, as far apart as the most used ones can be. */
const HUES = [45, 255, 305, 195, 125, 350, 160, 90, 20];

const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const DAY_AND_YEAR = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const DOLLARS = new Intl.NumberFormat(undefined, { style: "currency", currency: "USD" });
const NUMBER = new Intl.NumberFormat();

export const TIME_ZONE = DAY.resolvedOptions().timeZone;

/** @param {string} id */
export function toolName(id) {
  return TOOLS.get(id) ?? id;
}

/** @param {string} id */
export function toolColor(id) {
  return `oklch(0.66 0.15 ${HUES[Math.max([...TOOLS.keys()].indexOf(id), 0) % HUES.length]})`;
}

/** @param {number} value */
export function number(value) {
  return NUMBER.format(value);
}

/**
 * @param {number} value
 * @param {string} noun
 */
export function count(value, noun) {
  return `${number(value)} ${noun}${value === 1 ? "" : noun.endsWith("ch") ? "es" : "s"}`;
}

/** @param {string | Date} time */
export function day(time) {
  const date = new Date(time);
  return (date.getFullYear() === new Date().getFullYear() ? DAY : DAY_AND_YEAR).format(date);
}

/** @param {string} time */
export function relativeDay(time) {
  const yesterday = new Date();
  yesterday.setDate(yesterday.getDate() - 1);
  const name = day(time);
  return name === day(new Date()) ? "Today" : name === day(yesterday) ? "Yesterday" : name;
}

/** @param {string} time */
export function clock(time) {
  return CLOCK.format(new Date(time));
}

/** @param {string} time */
export function moment(time) {
  return `${relativeDay(time)}, ${clock(time)}`;
}

/** @param {Date} date */
export function isoDay(date) {
  return [date.getFullYear(), date.getMonth() + 1, date.getDate()].map((part) => `${part}`.padStart(2, "0")).join("-");
}

/** @param {string} path */
export function baseName(path) {
  return foldersUpward(path)[0] ?? path;
}

/**
 * The folders above `path` that tell it from `others` of the same name, as in `home/…/work`. Empty if it needs none.
 * @param {string} path
 * @param {string[]} others
 */
export function distinction(path, others) {
  let rivals = others.filter((other) => other !== path).map(foldersUpward);
  /** @type {string[]} */
  const telling = [];
  for (const [level, name] of foldersUpward(path).entries()) {
    const alike = rivals.filter((rival) => rival[level] === name);
    if (level > 0 && alike.length < rivals.length) telling.unshift(name);
    rivals = alike;
  }
  return telling.join("/…/");
}

/** @param {string} path */
function foldersUpward(path) {
  return path.split(/[/\\]/).filter(Boolean).reverse();
}

/**
 * Text with the paths below `folder` made relative.
 * @param {string} text
 * @param {string | null} folder
 */
export function shortenPaths(text, folder) {
  return folder && folder.length > 1 ? text.replaceAll(`${folder}/`, "").replaceAll(`${folder}\\`, "") : text;
}

/** @param {number | null} cost null where it is unknown */
export function dollars(cost) {
  if (cost === null) return "?";
  return cost > 0 && cost < 0.005 ? `<${DOLLARS.format(0.01)}` : DOLLARS.format(cost);
}
