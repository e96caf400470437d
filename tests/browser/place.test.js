// Nothing moves under the reader, and the keyboard's focus follows them.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { Log } from "./support/log.js";
import { eventually, hasFocus, hasTexts, inSight, PHONE, searchFor, site, top } from "./support/visit.js";

/** @import { Page } from "playwright-core" */

const tasks = Array.from({ length: 120 }, (_, index) => new Log(index + 11, "/work/tasks").prompt(`Task ${index + 1}`));
const long = new Log(1, "/work/shop").rounds(1, 60);
const busy = new Log(2, "/work/shop").prompt("Look everywhere");
for (let step = 1; step <= 10; step++) busy.run(`look ${step}`, "nothing");
busy.rounds(1, 20);
const growing = new Log(3, "/work/shop").rounds(1, 2);
for (let step = 1; step <= 6; step++) growing.run(`probe ${step}`, "nothing");
const delegating = [4, 5, 6].flatMap((number) => [
  new Log(number, "/work/maps").prompt(`Survey ${number}`).reply("Delegated."),
  new Log(number, "/work/maps", { subagent: "a1" }).prompt("Look around").reply("The visual map is drawn."),
]);

const visit = site([...tasks, long, busy, growing, ...delegating]);

/** @param {Page} page */
const scrolled = (page) => page.locator(".scroller").evaluate((area) => area.scrollTop);

/**
 * @param {Page} page
 * @param {number} round
 */
const prompt = (page, round) => page.locator(".user", { hasText: `Check batch ${round}.` });

/** @param {Page} page */
async function pageDownScrolls(page) {
  const before = await scrolled(page);
  await page.keyboard.press("PageDown");
  await eventually(async () => (await scrolled(page)) > before + 300, true);
}

visit("Tab goes on from what is in sight", async ({ page, open }) => {
  await open(`/sessions/${long.id}`);
  await prompt(page, 1).waitFor();
  for (let step = 0; step < 30; step++) await page.keyboard.press("]");
  await hasFocus(prompt(page, 30));
  for (const move of [async () => {}, () => page.locator(".scroller").evaluate((area) => area.scrollBy(0, -3000))]) {
    await move();
    const before = await scrolled(page);
    for (let step = 0; step < 4; step++) await page.keyboard.press("Tab");
    await inSight(page.locator(".rows :focus"));
    assert.ok(Math.abs((await scrolled(page)) - before) < 200);
  }
});

visit("PageDown scrolls after a fold, a menu or a toolbar button was used", async ({ page, open }) => {
  await open(`/sessions/${busy.id}`);
  await page.getByRole("button", { name: "6 more tool calls" }).press("Enter");
  await hasFocus(page.locator("summary", { hasText: "look 3" }));
  await pageDownScrolls(page);
  await page.getByRole("button", { name: "21 prompts" }).click();
  await page.getByRole("link", { name: "Check batch 9." }).press("Enter");
  await hasFocus(prompt(page, 9));
  await pageDownScrolls(page);
  await page.getByRole("button", { name: "Reasoning" }).click();
  await pageDownScrolls(page);
});

visit("j goes on from a subagent's hit", async ({ page }) => {
  await searchFor(page, "visual map");
  for (const number of [6, 5, 4]) {
    await page.getByRole("link", { name: `Subagent of Survey ${number}` }).waitFor();
    await hasTexts(page.locator("#list [aria-current] .title"), [`Survey ${number}`]);
    await page.keyboard.press("j");
  }
});

visit("j goes on from a session far down, after a link and after a reload", async ({ page, open }) => {
  await open(`/sessions/${tasks[63]?.id}`);
  await hasTexts(page.locator("h1"), ["Task 64"]);
  await page.keyboard.press("j");
  await hasTexts(page.locator("h1"), ["Task 63"]);
  await eventually(() => page.evaluate(() => history.state?.list.top > 0), true);
  await page.reload();
  await inSight(page.locator("#list [aria-current]"));
  await page.keyboard.press("j");
  await hasTexts(page.locator("h1"), ["Task 62"]);
});

visit("a filter leaves the open session where it is", async ({ page, open }) => {
  await open(`/sessions/${long.id}`);
  await page.getByRole("button", { name: "60 prompts" }).click();
  await page.getByRole("link", { name: "Check batch 10." }).click();
  await hasFocus(prompt(page, 10));
  await page.getByText("check --batch 14").click();
  await page.locator(".scroller").evaluate((area) => area.scrollBy(0, 300));
  const place = await top(prompt(page, 14));
  const filter = page.getByRole("navigation", { name: "Project" }).getByRole("link", { name: "maps" });
  await filter.click();
  await hasTexts(page.locator("#list-summary span"), ["3 sessions"]);
  await hasFocus(filter);
  await page.getByRole("link", { name: "Clear filter" }).click();
  await page.getByText("Task 120").waitFor();
  assert.deepEqual([await top(prompt(page, 14)), await page.locator(".step[open]").count()], [place, 1]);
});

visit("Back empties a date field that has the focus", async ({ page }) => {
  const field = page.getByLabel("To", { exact: true });
  await field.focus();
  await page.keyboard.type("03042026");
  await hasTexts(page.locator("#list-summary span"), ["2 sessions"]);
  await page.goBack();
  await page.getByText("Task 120").waitFor();
  assert.equal(await field.inputValue(), "");
});

visit("Back finds a session's folds and the list's place", async ({ page, open }) => {
  await open(`/sessions/${busy.id}`);
  await page.getByRole("button", { name: "6 more tool calls" }).click();
  await page.getByText("look 5").click();
  await page.getByText("Task 90").scrollIntoViewIfNeeded();
  const place = await top(page.getByText("Task 90"));
  await page.getByRole("navigation", { name: "Project" }).getByRole("link", { name: "maps" }).click();
  await page.locator("#list").getByText("Survey 4").click();
  await hasTexts(page.locator("h1"), ["Survey 4"]);
  await page.evaluate(() => history.go(-2));
  await hasTexts(page.locator(".step[open] .gist"), ["look 5"]);
  await eventually(() => top(page.getByText("Task 90")), place);
});

visit(
  "on a phone, the list and a session each keep their place while the other shows",
  async ({ page, open }) => {
    await open("/?project=/work/tasks");
    const row = page.locator("#list").getByText("Task 90");
    await row.scrollIntoViewIfNeeded();
    const rowPlace = await top(row);
    await row.tap();
    await page.getByRole("link", { name: "Back to the sessions" }).tap();
    await eventually(() => top(row), rowPlace);

    await open(`/sessions/${long.id}`);
    await prompt(page, 12).scrollIntoViewIfNeeded();
    const promptPlace = await top(prompt(page, 12));
    await page.getByRole("link", { name: "Back to the sessions" }).tap();
    await page.getByRole("searchbox").waitFor();
    await page.goBack();
    await eventually(() => top(prompt(page, 12)), promptPlace);
  },
  PHONE,
);

visit("new sessions and messages move nothing, and close no menu", async ({ page, open, world }) => {
  await open(`/sessions/${growing.id}`);
  const row = page.getByText("Task 95");
  await row.scrollIntoViewIfNeeded();
  const place = await top(row);
  await page.getByText("Batch 1 is").evaluate((text) => getSelection()?.selectAllChildren(text));
  await page.getByRole("button", { name: "2 prompts" }).click();
  await page.locator(".menu:popover-open a").first().waitFor();

  growing.at("2026-12-01");
  for (let step = 7; step <= 9; step++) growing.run(`probe ${step}`, "nothing");
  growing.prompt("One more thing").save(world.home);
  new Log(400, "/work/tasks").prompt("A new task").save(world.home);
  await page.getByText("A new task").waitFor();
  await page.getByRole("button", { name: "3 prompts" }).waitFor();
  await page.getByText("probe 9").waitFor();
  assert.equal(await top(row), place);
  assert.equal(await page.locator(".menu:popover-open").count(), 1);
  assert.equal(await page.getByText("probe 5").count(), 1, "a call in sight is not folded away");
  assert.equal(await page.evaluate(() => String(getSelection())), "Batch 1 is valid:");
});

visit("the old rows answer during a reindex", async ({ page, open, world }) => {
  await open(`/sessions/${long.id}?project=/work/shop`);
  await prompt(page, 20).scrollIntoViewIfNeeded();
  const place = await top(prompt(page, 20));
  const headers = { Authorization: `Bearer ${await page.evaluate(() => localStorage.getItem("token"))}` };
  const get = async (/** @type {string} */ path) =>
    (await page.request.get(new URL(`/api/v1${path}`, page.url()).href, { headers })).json();
  const answers = async () => [(await get("/sessions")).total, (await get("/overview?project=/work/shop")).sessions];
  const [before, { revision }] = [await answers(), await get("/revision")];

  const reindex = promisify(execFile)(world.binary, ["reindex"], { env: world.env });
  while (reindex.child.exitCode === null) assert.deepEqual(await answers(), before);
  await reindex;
  assert.notEqual((await get("/revision")).revision, revision);
  long.reply("Still here.").save(world.home);
  await page.locator(".heading").getByText("241 messages").waitFor();
  assert.equal(await top(prompt(page, 20)), place);
});
