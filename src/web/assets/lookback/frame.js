// What the pages that look back share: their tabs, their form and their tables.

import { go, href, parameter } from "../address.js";
import { get } from "../api.js";
import { drawOnChange, fill, h } from "../dom.js";
import { backLink, notice, pageView, reason } from "../widgets.js";

/** @import { Child } from "../dom.js" */

const TABS = { "/usage": "Usage", "/report": "Report", "/projects": "Projects", "/blame": "Blame" };

/**
 * A page whose body is drawn from one answer. A refusal shows below the form, so that the input can be corrected.
 * @template Answer
 * @param {{title: string, about: string, fields?: Child[]}} page
 * @param {() => Promise<Answer>} load
 * @param {(answer: Answer) => Child | Child[]} draw
 */
export function lookBackPage({ title, about, fields }, load, draw) {
  document.title = `${title} · session-memory`;
  const tab = (/** @type {[string, string]} */ [path, label]) =>
    h("a", { class: "button", href: href(path), "aria-current": path === location.pathname && "page" }, label);
  const body = h("div", "answer");
  const content = h(
    "div",
    "look-back",
    h("header", {}, backLink(), h("h1", {}, title), h("p", {}, about)),
    h("nav", { class: "group", "aria-label": "Look back" }, Object.entries(TABS).map(tab)),
    fields && form(fields),
    body,
  );
  /** @type {(outcome: {answer: Answer} | {refusal: string}) => void} */
  const drawBody = drawOnChange(body, (outcome) =>
    "answer" in outcome ? draw(outcome.answer) : notice("This cannot be shown", outcome.refusal),
  );
  const loaded = () =>
    load().then(
      (answer) => ({ answer }),
      (error) => ({ refusal: reason(error) }),
    );
  return pageView(content, async () => drawBody(await loaded()));
}

/**
 * Puts its fields' values into the address.
 * @param {Child[]} fields
 */
function form(fields) {
  const element = h("form", "question", fields, h("button", "button", "Show"));
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    const values = [...new FormData(element)].map(([name, value]) => [name, String(value).trim()]);
    go(href(location.pathname, Object.fromEntries(values)));
  });
  return element;
}

/**
 * @param {string} label
 * @param {string} name of the parameter
 * @param {string} placeholder
 */
export function textField(label, name, placeholder) {
  return h("label", {}, label, h("input", { name, placeholder, value: parameter(name), spellcheck: "false" }));
}

export function periodFields() {
  return [textField("Since", "since", "2026-03-01 or 7d"), textField("Until", "until", "now")];
}

/** @param {string} none what it means to choose no project */
export function projectField(none) {
  const chosen = parameter("project");
  const select = h("select", { name: "project" });
  const offer = (/** @type {{project: string, name: string}[]} */ projects) => {
    const unlisted = chosen && projects.every(({ project }) => project !== chosen);
    const all = [{ project: "", name: none }, ...(unlisted ? [{ project: chosen, name: chosen }] : []), ...projects];
    const options = all.map(({ project, name }) => new Option(name, project, false, project === chosen));
    fill(select, options);
  };
  offer([]);
  // The page's own request meets the same failure, and shows it.
  /** @type {Promise<{projects: ProjectTotals[]}>} */ (get("/projects")).then(
    ({ projects }) => offer(projects),
    () => {},
  );
  return h("label", {}, "Project", select);
}

/**
 * @param {string[]} headings
 * @param {number} firstNumber the column from which on the cells are numbers
 * @param {Child[][]} rows
 * @param {Child[]} [total]
 */
export function table(headings, firstNumber, rows, total) {
  const row = (/** @type {"th" | "td"} */ tag, /** @type {Child[]} */ cells) =>
    h("tr", {}, ...cells.map((cell, column) => h(tag, column >= firstNumber ? "number" : "", cell)));
  const parts = [
    h("thead", {}, row("th", headings)),
    h("tbody", {}, ...rows.map((cells) => row("td", cells))),
    total && h("tfoot", {}, row("td", total)),
  ];
  return h("div", { class: "figures", tabindex: "0" }, h("table", {}, parts));
}
