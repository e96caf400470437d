import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Log } from "./support/log.js";
import { clipboard, hasTexts, inSight, site, visit } from "./support/visit.js";

const ERROR = "NameError: name 'tax_rate' is not defined";

const shop = new Log(1, "/work/shop")
  .prompt("Add tax to the total of the cart")
  .run("python cart.py", ERROR, 1)
  .call("Edit", { file_path: "/work/shop/cart.py", old_string: "pass", new_string: "tax_rate = '<b>'" }, "Updated.")
  .run("python cart.py", "12.50")
  .todos("Send the receipt by mail");

const visitShop = site([shop]);

visitShop("the table of projects leads to each project", async ({ page }) => {
  await page.getByRole("link", { name: "Look back" }).click();
  await page.getByRole("navigation", { name: "Look back" }).getByRole("link", { name: "Projects" }).click();
  await hasTexts(page.locator("tbody td:nth-child(-n + 4):not(:nth-child(2))"), ["shop", "1", "1"]);
  await page.locator("tbody").getByRole("link", { name: "shop" }).click();
  await page.getByRole("region", { name: "Open work" }).waitFor();
});

visitShop("a pasted error shows its fix, as text, and leads to the edit", async ({ page }) => {
  await page.getByRole("searchbox").fill(ERROR);
  await hasTexts(page.locator(".fix pre > *"), ["-pass", "+tax_rate = '<b>'"]);
  await page.locator(".fix").getByRole("link", { name: "edited" }).click();
  await inSight(page.locator(".target", { hasText: "cart.py" }));
});

visit("blame tells who wrote a line and leads there; a wrong path can be corrected", [], async (v) => {
  const { page, open, world, complaints } = v;
  const [folder, line] = [join(world.root, "till"), "total = round_to_cents(sum(prices))"];
  mkdirSync(folder);
  writeFileSync(join(folder, "total.py"), `${line}\nprint("by hand")\n`);
  new Log(2, folder)
    .prompt("Round the total to whole cents")
    .reply("Banks refuse fractions of a cent.")
    .call("Write", { file_path: join(folder, "total.py"), content: line }, "Created.")
    .save(world.home);
  world.run("sync");
  await open("/blame");
  await page.getByRole("combobox", { name: "Project" }).selectOption("till");
  const field = page.getByLabel("File or commit");
  await field.fill("totals.py");
  await field.press("Enter");
  await page.getByText("neither a file nor a commit").waitFor();
  assert.ok(complaints.splice(0).every((complaint) => complaint.includes("status of 404")));

  await field.fill("total.py");
  await field.press("Enter");
  await hasTexts(page.locator(".answer h2"), ["total.py:1", "total.py:2"]);
  await hasTexts(page.locator(".story dd"), ["Round the total to whole cents", "Banks refuse fractions of a cent."]);
  await page.getByText("No evidence").waitFor();
  await page.getByRole("link", { name: "Its edit wrote this text" }).click();
  await inSight(page.locator(".target", { hasText: "total.py" }));
  complaints.splice(0, complaints.length, ...complaints.filter((complaint) => !complaint.includes("status of 404")));
});

const spent = (/** @type {number} */ day, /** @type {string} */ model, /** @type {number} */ output_tokens) => {
  const message = { id: `spent_${day}`, role: "assistant", model, content: "Working.", usage: { output_tokens } };
  return new Log(day, "/work/till").prompt(`Add receipt layout ${day}`).turn("assistant", "", { message });
};
const spending = [spent(2, "claude-sonnet-4-5", 100_000), spent(4, "claude-sonnet-4-5", 200_000), spent(5, "own", 7)];

visit("usage has a bar for each day, names what is unknown, and can be regrouped", [shop, ...spending], async (v) => {
  const { page } = v;
  await page.getByRole("link", { name: "Look back" }).click();
  await hasTexts(page.locator(".share"), ["?", "$3.00", "$1.50", "?"]);
  await hasTexts(page.locator("tfoot td:last-child"), ["$4.50"]);
  const heights = await page.locator(".costs span").evaluateAll((bars) => bars.map((bar) => bar.clientHeight));
  assert.equal(Math.round((heights[1] ?? 0) / (heights[0] ?? 1)), 2);
  assert.equal(await page.locator(".costs > div").count(), 5);
  await page.getByText("no price: own").waitFor();
  await page.getByText("1 session count no tokens").waitFor();

  await page.getByRole("combobox", { name: "By" }).selectOption("session");
  await page.getByRole("button", { name: "Show", exact: true }).click();
  await page.locator("tbody").getByRole("link", { name: "Add receipt layout 4" }).click();
  await page.getByText("claude-sonnet-4-5, $3.00").waitFor();
});

visit("a report takes a period, links its items and is copied as Markdown", [shop, ...spending], async (v) => {
  const { page, open } = v;
  await open("/report");
  await hasTexts(page.locator(".answer h2"), ["till"]);
  await page.getByLabel("Since").fill("2026-03-01");
  await page.getByLabel("Since").press("Enter");
  await hasTexts(page.locator(".answer h2"), ["till", "shop"]);
  await page.getByRole("button", { name: "Copy as Markdown" }).click();
  await page.getByText("Report copied").waitFor();
  assert.match(await clipboard(page), /## till \(3 sessions, \$4\.50\).*Left open:\n- Send the receipt by mail/s);
  await page.locator(".answer .item", { hasText: "Send the receipt" }).getByRole("link").click();
  await inSight(page.locator(".target", { hasText: "Send the receipt by mail" }));
});
