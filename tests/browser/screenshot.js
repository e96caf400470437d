// Makes the README's picture from the project's own fixtures.

import { cpSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY, World } from "./support/world.js";

const world = new World();
const browser = await world.launchBrowser();
try {
  cpSync(join(REPOSITORY, "fixtures/home"), world.home, { recursive: true });
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, locale: "en-GB", timezoneId: "UTC" });
  await page.goto((await world.serve()).href);
  await page.getByRole("searchbox").fill("isbn OR test");
  await page.locator("#list .session:has(mark) > a", { hasText: "Import books from CSV" }).first().click();
  await page.locator(".step summary", { hasText: "shelf/store.py" }).click();
  await page.locator(".scroller").evaluate((scroller) => scroller.scrollTo(0, 0));
  await page.mouse.move(0, 0);
  await page.locator("#banner").waitFor({ state: "hidden" });
  await page.screenshot({ path: join(REPOSITORY, "docs/screenshot.png") });
} finally {
  await browser.close();
  await world.remove();
}
