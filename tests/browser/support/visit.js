// What every browser test shares: one browser, a server on some logs, and a page that may neither complain nor call out.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { World } from "./world.js";

/** @import { BrowserContextOptions, Locator, Page } from "playwright-core" */
/** @import { Log } from "./log.js" */

/** Long, so that a busy machine fails nothing. Only a failing test waits for it. `PATIENCE` is in seconds. */
const PATIENCE_MILLISECONDS = Number(process.env.PATIENCE ?? 60) * 1000;

/** @type {BrowserContextOptions} */
const DESKTOP = {
  viewport: { width: 1280, height: 800 },
  permissions: ["clipboard-read", "clipboard-write"],
  locale: "en-US",
  timezoneId: "UTC",
};

/** @type {BrowserContextOptions} */
export const PHONE = { viewport: { width: 375, height: 700 }, hasTouch: true, isMobile: true };

const worlds = [new World()];
const browser = await /** @type {World} */ (worlds[0]).launchBrowser();
after(async () => {
  await browser.close();
  await Promise.all(worlds.map((world) => world.remove()));
});

/**
 * @typedef {object} Visit
 * @property {Page} page open at the address that the server printed
 * @property {World} world
 * @property {(path: string) => Promise<unknown>} open
 * @property {string[]} complaints a test that provokes one takes it out
 */

/** @typedef {Pick<Log, "save">[]} Logs */

/**
 * A test with a server of its own.
 * @param {string} name
 * @param {Logs} logs
 * @param {(visit: Visit) => Promise<void>} steps
 * @param {BrowserContextOptions} [options]
 */
export function visit(name, logs, steps, options) {
  site(logs)(name, (visit) => steps(visit).finally(() => visit.page.close().then(() => visit.world.stop())), options);
}

/**
 * Returns a function that declares tests which share one server. A test that changes anything needs its own project.
 * @param {Logs} logs
 * @returns {(name: string, steps: (visit: Visit) => Promise<void>, options?: BrowserContextOptions) => void}
 */
export function site(logs) {
  /** @type {Promise<{world: World, address: URL}> | undefined} */
  let started;
  const start = async () => {
    const world = new World();
    worlds.push(world);
    for (const log of logs) log.save(world.home);
    return { world, address: await world.serve() };
  };
  return (name, steps, options) =>
    test(name, async (context) => {
      started ??= start();
      const { world, address } = await started;
      const profile = await browser.newContext({ ...DESKTOP, ...options });
      context.after(() => profile.close());
      profile.setDefaultTimeout(PATIENCE_MILLISECONDS);
      const page = await profile.newPage();
      const complaints = await listen(page, address.origin);
      await page.goto(address.href);
      await steps({ page, world, complaints, open: (path) => page.goto(address.origin + path) });
      assert.deepEqual(complaints, []);
    });
}

/**
 * @param {Page} page
 * @param {string} origin
 */
async function listen(page, origin) {
  /** @type {string[]} */
  const complaints = [];
  page.on("console", (message) => complaints.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => complaints.push(`error: ${error.stack}`));
  page.on("dialog", (dialog) => dialog.dismiss().then(() => complaints.push(`dialog: ${dialog.message()}`)));
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== origin) complaints.push(`outside request: ${request.url()}`);
  });
  await page.route(
    (url) => url.origin !== origin,
    (route) => route.abort(),
  );
  return complaints;
}

/**
 * The browser itself logs each refused request. This takes those out, for a test that provokes them.
 * @param {Visit} visit
 */
export async function forgiveRefusals({ page, complaints }) {
  await page.close();
  complaints.push(...complaints.splice(0).filter((complaint) => !complaint.includes("Failed to load resource")));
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
      await new Promise((resolve) => setTimeout(resolve, 50));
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

/**
 * How far from the top of the window the element is.
 * @param {Locator} locator
 */
export function top(locator) {
  return locator.evaluate((element) => Math.round(element.getBoundingClientRect().top));
}

/** @param {Locator} locator */
export function hasFocus(locator) {
  return eventually(() => locator.evaluate((element) => element === document.activeElement), true);
}

/**
 * Types a search and presses Enter.
 * @param {Page} page
 * @param {string} query
 */
export async function searchFor(page, query) {
  await page.getByRole("searchbox").fill(query);
  await page.getByRole("searchbox").press("Enter");
}
