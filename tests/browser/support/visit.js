// What every browser test shares: a server on its own logs, and a page that may neither complain nor call out.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { World } from "./world.js";

/** @import { Locator, Page } from "playwright-core" */
/** @import { Log } from "./log.js" */

/** Long, so that a busy machine fails nothing. Only a failing test waits for it. */
const PATIENCE_MILLISECONDS = 60_000;

const browserWorld = new World();
const browser = await browserWorld.launchBrowser();
after(async () => {
  await browser.close();
  await browserWorld.remove();
});

/**
 * @typedef {object} Visit
 * @property {Page} page open at the address that the server printed
 * @property {World} world
 * @property {(path: string) => Promise<unknown>} open
 * @property {string[]} complaints a test that provokes one takes it out
 */

/**
 * @param {string} name
 * @param {Log[]} logs
 * @param {(visit: Visit) => Promise<void>} steps
 */
export function visit(name, logs, steps) {
  test(name, async (context) => {
    const world = new World();
    const permissions = ["clipboard-read", "clipboard-write"];
    const viewport = { width: 1400, height: 800 };
    const page = await browser.newPage({ viewport, permissions, locale: "en-US", timezoneId: "UTC" });
    context.after(() => page.close().then(() => world.remove()));
    for (const log of logs) log.save(world.home);
    const address = await world.serve();
    /** @type {string[]} */
    const complaints = [];
    page.setDefaultTimeout(PATIENCE_MILLISECONDS);
    page.on("console", (message) => complaints.push(`console: ${message.text()}`));
    page.on("pageerror", (error) => complaints.push(`error: ${error.stack}`));
    page.on("dialog", (dialog) => dialog.dismiss().then(() => complaints.push(`dialog: ${dialog.message()}`)));
    await page.route(
      (url) => url.origin !== address.origin,
      (route) => route.abort().then(() => complaints.push(`outside request: ${route.request().url()}`)),
    );
    await page.goto(address.href);
    await steps({ page, world, complaints, open: (path) => page.goto(address.origin + path) });
    assert.deepEqual(complaints, []);
  });
}

/**
 * Waits until `read` gives `expected`.
 * @template Value
 * @param {() => Promise<Value>} read
 * @param {Value} expected
 */
export async function eventually(read, expected) {
  const deadline = Date.now() + PATIENCE_MILLISECONDS;
  for (;;) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }
}

/**
 * @param {Locator} locator
 * @param {string[]} expected
 */
export function hasTexts(locator, expected) {
  return eventually(() => locator.allTextContents(), expected);
}

/**
 * Waits until the element is scrolled into sight.
 * @param {Locator} locator
 */
export function inSight(locator) {
  const isSeen = (/** @type {Element} */ element) =>
    new Promise((resolve) => new IntersectionObserver(([seen]) => resolve(seen?.isIntersecting)).observe(element));
  return eventually(() => locator.evaluate(isSeen), true);
}

/** @param {Page} page */
export function clipboard(page) {
  return page.evaluate(() => navigator.clipboard.readText());
}
