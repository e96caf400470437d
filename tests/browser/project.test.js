import assert from "node:assert/strict";
import { Log } from "./support/log.js";
import { hasTexts, inSight, visit } from "./support/visit.js";

const shop = new Log(1, "/work/shop")
  .prompt("Add a checkout page to the shop")
  .call("Write", { file_path: "/work/shop/checkout.py", content: "pass" }, "Created.")
  .run("pytest", "==== 1 failed, 2 passed in 0.10s ====", 1)
  .call("Edit", { file_path: "/work/shop/checkout.py", old_string: "pass", new_string: "pay()" }, "Updated.")
  .run("pytest", "==== 3 passed in 0.10s ====")
  .todos("Send the receipt by mail");
const PAGE = "/project?project=/work/shop";

visit("a TODO can be resolved, reopened and dismissed", [shop], async ({ page, world }) => {
  const status = () => world.json("events", "--kind", "todo").events[0].status;
  await page.locator(".projects").getByRole("link", { name: "shop" }).click();
  const told = page.getByRole("region", { name: "What the next agent will be told" }).locator(".context");
  const todo = { hasText: "Send the receipt by mail" };
  await told.locator(".item", todo).waitFor();
  await page.locator(".open .item", todo).getByRole("button", { name: "Mark as done" }).click();
  await told.locator(".item", todo).waitFor({ state: "detached" });
  assert.equal(status(), "done");

  await page.getByText(/^\d+ closed$/).click();
  await page.locator(".closed .item", todo).getByRole("button", { name: "Reopen" }).click();
  await page.locator(".open .item", todo).getByRole("button", { name: "Dismiss" }).click();
  await page.locator(".open s", todo).waitFor();
  assert.equal(status(), "superseded");
});

const later = [2, 3, 4, 5].map((day) =>
  new Log(day, "/work/shop")
    .prompt(`Add banner number ${day} to the front page`)
    .call("Write", { file_path: `/work/shop/banner${day}.html`, content: "<p>" }, "Created."),
);
visit("an old TODO is not called the next step", [shop, ...later], async ({ page, open }) => {
  await open(PAGE);
  await page.locator(".context .item", { hasText: "Send the receipt by mail" }).waitFor();
  const titles = await page.locator(".context dt").allTextContents();
  assert.deepEqual([titles.includes("Open work"), titles.includes("Next")], [true, false]);
});

visit("what is added is kept and found, and a refused text is not lost", [shop], async (v) => {
  const { page, open, world, complaints } = v;
  await open(`/project?project=${world.root}`);
  await page.getByText("Nothing to hand over yet").waitFor();
  const field = page.getByLabel("What to remember");
  await field.fill("x".repeat(4001));
  await field.press("Enter");
  await page.getByText("shorten it").waitFor();
  assert.equal((await field.inputValue()).length, 4001);
  assert.match(complaints.pop() ?? "", /status of 400/);

  await page.getByLabel("Kind").selectOption("Decision");
  await field.fill("Keep prices in cents");
  await field.press("Enter");
  await page.locator(".timeline p", { hasText: "Keep prices in cents" }).waitFor();
  assert.equal(world.json("events", "--kind", "decision").events.at(-1).text, "Keep prices in cents");
  await page.locator(".timeline").getByRole("button", { name: "Dismiss" }).click();
  await hasTexts(page.locator(".timeline s"), ["Keep prices in cents"]);
  await page.getByRole("searchbox").fill("cents");
  await hasTexts(page.locator(".recorded mark"), ["cents"]);
});

visit("items, test runs, files and days lead to their sources", [shop], async ({ page, open }) => {
  await open(PAGE);
  await page.locator(".context .item", { hasText: "Send the receipt" }).getByRole("link").click();
  await inSight(page.locator(".target .todos", { hasText: "Send the receipt by mail" }));
  await page.goBack();
  await page.locator(".runs").getByRole("link", { name: "1 failed, 2 passed" }).click();
  await inSight(page.locator(".target .output", { hasText: "1 failed" }));
  await page.goBack();
  await hasTexts(page.locator(".files a"), ["checkout.py2"]);
  await page.locator(".files a").click();
  await page.getByRole("link", { name: "checkout.py ×" }).waitFor();
  await page.locator(".calendar").getByRole("link", { name: "11 messages in Claude Code" }).click();
  assert.match(page.url(), /since=2026-03-03&until=2026-03-03/);
  await hasTexts(page.locator("#list .title"), ["Add a checkout page to the shop"]);
});
