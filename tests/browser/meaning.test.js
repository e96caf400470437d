import assert from "node:assert/strict";
import { join } from "node:path";
import { Log } from "./support/log.js";
import { writeModel } from "./support/model.js";
import { hasTexts, inSight, visit } from "./support/visit.js";

const cart = new Log(1, "/work/shop").prompt("Speed it up").rounds(1, 40).reply("The cart is quick now.");
const login = new Log(2, "/work/blog").prompt("Repair the login").reply("Done.");

visit("a search by meaning is chosen by a link, and leads to the passage", [cart, login], async ({ page, world }) => {
  await page.locator("#search").fill("repair basket");
  await hasTexts(page.locator("#list .title"), ["Repair the login"]);

  const folder = join(world.root, "model");
  writeModel(folder, [
    ["cart", "basket"],
    ["login", "signin"],
  ]);
  world.run("embed", "--from", folder);
  await page.locator("#search").fill("basket repair");
  await page.getByRole("heading", { name: "Nearest in meaning" }).waitFor();

  await page.locator("#search").fill("basket signin");
  await page.getByText("0 sessions").waitFor();
  assert.equal(await page.locator("#list section .title").count(), 2);
  await page.getByRole("link", { name: "By meaning" }).click();
  await page.getByText("2 sessions, by meaning").waitFor();
  await page.locator("#filters").getByRole("link", { name: "shop" }).click();
  await hasTexts(page.locator("#list .title"), ["Speed it up"]);
  await page.locator("#list .hit", { hasText: "The cart" }).click();
  await hasTexts(page.locator(".target mark"), ["The cart is quick now."]);
  await inSight(page.locator(".target mark"));
  assert.ok(await page.locator(".hits").isHidden());

  await page.reload();
  await page.getByText("1 session, by meaning").waitFor();
  await page.getByRole("link", { name: "By words" }).click();
  await page.getByRole("heading", { name: "Nearest in meaning" }).waitFor();
});
