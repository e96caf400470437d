import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { rmSync } from "node:fs";
import { Log } from "./support/log.js";
import { eventually, hasTexts, inSight, visit } from "./support/visit.js";

const importer = new Log(1, "/work/shop")
  .prompt("Make the importer retry")
  .rounds(1, 60)
  .reply("It now **retries** three times at runtime.")
  .rounds(61, 120)
  .run("cat settings", `${"unrelated line\n".repeat(3000)}retry_limit = 3`);
const helper = new Log(1, "/work/shop", { subagent: "a1" }).prompt("Look around").reply("Nothing else needs a retry.");
const prices = new Log(2, "/work/shop", { branch: "prices" }).prompt("Round the prices").reply("Rounded.");
const blog = new Log(3, "/work/blog").prompt("Add a feed 缓存").reply("Added the syndication feed.");

visit("a search leads to each highlighted hit in turn", [importer, helper, prices], async ({ page }) => {
  await page.keyboard.press("/");
  await page.keyboard.type("retry");
  await hasTexts(page.locator("#list .title"), ["Make the importer retry"]);
  assert.equal(await page.locator("#list mark").first().textContent(), "retry");
  await page.keyboard.press("Enter");
  await page.getByText("1 of 4 hits").waitFor();
  await hasTexts(page.locator(".target mark"), ["retry"]);

  // Far down, at the end of an output too long for a page, in a subagent, and round to the first.
  for (const [hit, word] of /** @type {const} */ ([
    [2, "retries"],
    [3, "retry"],
    [4, "retry"],
    [1, "retry"],
  ])) {
    await page.keyboard.press("n");
    await page.getByText(`${hit} of 4 hits`).waitFor();
    await hasTexts(page.locator(".target mark"), [word]);
    await inSight(page.locator(".target mark"));
  }
  await page.keyboard.press("p");
  await page.getByRole("link", { name: "Subagent of Make the importer retry" }).waitFor();
});

visit("what is typed before the server's first answer is kept", [prices, blog], async ({ page, open }) => {
  const held = new EventEmitter();
  const released = once(held, "release");
  await page.route(/\/revision/, (route) => released.then(() => route.continue()));
  await open("/");
  // Without an input event, it is as if the pause after typing had not yet passed.
  const search = page.getByRole("searchbox");
  await search.evaluate((/** @type {HTMLInputElement} */ field) => field.setRangeText("feed"));
  held.emit("release");
  await page.locator("#list").getByText("Round the prices").waitFor();
  assert.equal(await search.inputValue(), "feed");
});

visit("Enter opens the result though a live update overtakes the search", [prices, blog], async ({ page, world }) => {
  await page.locator("#list").getByText("Round the prices").waitFor();
  const held = new EventEmitter();
  await page.route(/\/search\?/, (route) => held.emit("search", route) || route.continue());
  const typed = once(held, "search");
  await page.getByRole("searchbox").fill("prices");
  await page.keyboard.press("Enter");
  const [first] = await typed;
  const updated = once(held, "search");
  new Log(4, "/work/blog").prompt("Add tags").save(world.home);
  const [second] = await updated;
  await Promise.all([page.waitForEvent("requestfinished", (it) => it === first.request()), first.continue()]);
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 100)));
  await second.continue();
  await hasTexts(page.locator(".target mark"), ["prices"]);
});

visit("a half-typed word, CJK, a typo and nonsense each get an answer", [prices, blog], async ({ page }) => {
  const search = page.getByRole("searchbox");
  await search.fill("synd");
  await hasTexts(page.locator("#list mark"), ["syndication"]);
  await search.fill("缓存");
  await hasTexts(page.locator("#list mark"), ["缓存"]);
  await search.press("Enter");
  await hasTexts(page.locator(".target mark"), ["缓存"]);
  await search.fill("syndicaiton");
  await page.locator(".hint a").click();
  await hasTexts(page.locator("#list .title"), ["Add a feed 缓存"]);
  await search.fill('"zzz (AND');
  await page.getByText("Nothing matches").waitFor();
});

visit(
  "filters narrow the list, count what they would leave, and are undone by Back",
  [importer, prices, blog],
  async (v) => {
    const { page, world } = v;
    const titles = page.locator("#list .title");
    const choices = (/** @type {string} */ name) => page.getByRole("navigation", { name }).getByRole("link");
    await hasTexts(choices("Project"), ["shop2", "blog1"]);
    await choices("Project").first().click();
    await hasTexts(titles, ["Round the prices", "Make the importer retry"]);
    await hasTexts(choices("Branch"), ["main1", "prices1"]);
    await choices("Branch").last().click();
    await hasTexts(titles, ["Round the prices"]);
    await page.reload();
    await hasTexts(titles, ["Round the prices"]);
    await page.goBack();
    await hasTexts(titles, ["Round the prices", "Make the importer retry"]);

    await page.getByLabel("To", { exact: true }).fill("2026-03-03");
    await hasTexts(titles, ["Make the importer retry"]);
    await choices("Log").click();
    await page.getByRole("link", { name: "Clear the filters" }).click();
    rmSync(blog.save(world.home));
    await hasTexts(choices("Log"), ["Only in the archive1"]);
    await choices("Log").click();
    await hasTexts(titles, ["Add a feed 缓存"]);
  },
);

const many = Array.from({ length: 70 }, (_, index) => new Log(index + 1, "/work/shop").prompt(`Task ${index + 1}`));

visit("keys walk the list, which grows as it is scrolled", many, async ({ page }) => {
  await eventually(() => page.locator(".session").count(), 50);
  for (const key of ["j", "j", "j", "k"]) await page.keyboard.press(key);
  await hasTexts(page.locator("h1"), ["Task 69"]);
  await page.getByText("Task 21").scrollIntoViewIfNeeded();
  await eventually(() => page.locator(".session").count(), 70);
});
