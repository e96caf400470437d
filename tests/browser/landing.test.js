// A search or a source link lands on the line that matters, marked, and its counts agree.

import assert from "node:assert/strict";
import { Log } from "./support/log.js";
import { eventually, hasTexts, inSight, PHONE, searchFor, site } from "./support/visit.js";

const ERROR = "fatal: ambiguous argument 'nonexistent_ref_abc123': unknown revision or path not in the working tree.";
const noise = (/** @type {number} */ lines) => "nothing in the working path is unknown\n".repeat(lines);
const DECISION = "I decided to use **SQLite** instead of Postgres, because the shop runs on one machine.";
const essay = Array.from({ length: 40 }, (_, number) => `Paragraph ${number} tells of the tables.`).join("\n\n");

const failing = new Log(1, "/work/git")
  .prompt("Compare the branches")
  .run("git diff", `${noise(145)}${ERROR}\n${noise(100)}`, 128)
  .run("make", `${noise(900)}${"column ".repeat(60)}ld: cannot find -lquince: No such file\n${noise(9)}`, 2)
  .call("Write", { file_path: "/work/git/fruit.go", content: `${noise(80)}t.Error("no damson here")` }, "Created.")
  .reply(`A listing:\n\n\`\`\`\n${noise(60)}${"wide ".repeat(80)}persimmon\n\`\`\``);
const hidden = new Log(2, "/work/docs")
  .prompt("Open the request")
  .reply("See [the request](https://example.com/acme/docs/pull/7).")
  .call("TodoWrite", { todos: [{ content: "Draw it", status: "pending" }] }, "Updated.")
  .reply("```mermaid\ngraph TD\n```");
const deciding = new Log(3, "/work/shop")
  .prompt("Choose a database for the shop and set it up")
  .call("Write", { file_path: "/work/shop/db.py", content: "import sqlite3" }, "Created.")
  .reply(`${essay}\n\n${DECISION}\n\n${essay}`);
const original = new Log(4, "/work/fork").prompt("Plant the medlar").reply("The medlar is planted.");
const fork = new Log(5, "/work/fork", { branch: "other" }).copying(original).prompt("Now water it").reply("Watered.");
const secondFork = new Log(6, "/work/fork").copying(original).prompt("Prune the tree").reply("Planted and pruned.");
const titled = new Log(7, "/work/blog")
  .prompt("Add the syndication feed")
  .reply("The syndicated posts are in.")
  .raw(`${JSON.stringify({ type: "custom-title", customTitle: "Kumquat" })}\n`);

const visit = site([failing, hidden, deciding, original, fork, secondFork, titled]);

/**
 * @param {import("playwright-core").Page} page
 * @param {string} text
 */
async function landsOn(page, text) {
  const marks = page.locator(".target mark.current");
  await eventually(async () => (await marks.allTextContents()).join(""), text);
  await inSight(marks.first());
  await inSight(marks.last());
}

for (const [device, options] of Object.entries({ desktop: {}, phone: PHONE })) {
  visit(
    `a pasted error lands on its line, on a ${device}`,
    async ({ page, open }) => {
      for (const line of [ERROR, "ld: cannot find -lquince: No such file", '+t.Error("no damson here")', "persimmon"]) {
        await open("/");
        await searchFor(page, line);
        await landsOn(page, line);
      }
    },
    options,
  );
}

visit("an error with other details lands on the part that is the same", async ({ page }) => {
  await searchFor(page, "fatal: ambiguous argument 'HEAD~9': unknown revision or path not in the working tree.");
  await landsOn(page, "unknown revision or path not in the working tree");
});

visit("a hit in an address, a tool's name or a code fence has its mark", async ({ page, open }) => {
  for (const word of ["example.com/acme/docs/pull", "TodoWrite", "mermaid"]) {
    await open("/");
    await searchFor(page, word);
    await page.getByText("1 of 1 hit").waitFor();
    await landsOn(page, word);
  }
});

visit("an item's source is marked and in sight", async ({ page, open }) => {
  await open("/project?project=/work/shop");
  await page.locator(".timeline .item", { hasText: "SQLite" }).getByRole("link").click();
  const marks = page.locator(".target mark.current");
  await inSight(marks.first());
  assert.match((await marks.allTextContents()).join(""), /use SQLite instead of Postgres, because the shop runs/);
});

visit("a word in the history that forks share has one count", async ({ page }) => {
  const choices = (/** @type {string} */ name) => page.getByRole("navigation", { name }).getByRole("link");
  await page.getByRole("searchbox").fill("medlar");
  await hasTexts(page.locator("#list-summary span"), ["1 session"]);
  await hasTexts(choices("Tool"), ["Claude Code1"]);
  // Under a filter that hides the original, its fork is the result.
  await choices("Branch").filter({ hasText: "other1" }).click();
  await hasTexts(page.locator(".session > a .facts > :last-child"), ["2 hits"]);
  await page.getByRole("link", { name: "Clear filter" }).click();

  await page.getByRole("searchbox").fill("planted");
  await hasTexts(page.locator("#list-summary span"), ["2 sessions"]);
  await hasTexts(choices("Tool"), ["Claude Code2"]);
  const row = page.locator(".session", { hasText: "and pruned" }).getByRole("link").first();
  await hasTexts(row.locator(".facts > :last-child"), ["3 hits"]);
  await row.click();
  await page.getByText("3 of 3 hits").waitFor();
});

visit("half a word has one count, and a title's match is called that", async ({ page, open }) => {
  await open(`/sessions/${titled.id}`);
  await page.getByRole("searchbox").fill("synd");
  await hasTexts(page.locator(".session > a .facts > :last-child, .hits span"), ["2 hits", "2 hits"]);
  await hasTexts(page.locator(".rows mark"), ["syndication", "syndicated"]);
  await page.getByRole("searchbox").fill("kumquat");
  await hasTexts(page.locator(".session > a .facts > :last-child, .hits span"), [
    "in the title",
    "No hit in the messages",
  ]);
});

visit("a search that names a time says what it does with it", async ({ page }) => {
  await page.getByRole("searchbox").fill("medlar from last week");
  await page.getByText("Sessions from last week are favoured").waitFor();
  await hasTexts(page.locator("#list .title"), ["Plant the medlar"]);
});
