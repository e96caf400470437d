// Times the UI on a large archive against a small one, in one browser, taking turns.
//
// usage: node bench.js --home DIR [--binary FILE] [--copies 10]

import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { Log } from "./support/log.js";
import { REPOSITORY, World } from "./support/world.js";

/** @import { Page } from "playwright-core" */

const AT_MOST = 3;
const RUNS = 11;
const MESSAGES_PER_ROUND = 4;
const NEEDLE = "heliotrope";
const UUID = /([0-9a-f]{8}-(?:[0-9a-f]{4}-){3}[0-9a-f]{8})([0-9a-f]{4})/g;

const { values } = parseArgs({
  options: {
    home: { type: "string" },
    binary: { type: "string", default: join(REPOSITORY, "target/release/session-memory") },
    copies: { type: "string", default: "10" },
  },
});
const copies = Number(values.copies);
if (!values.home || !(copies >= 1)) throw new Error("usage: node bench.js --home DIR [--binary FILE] [--copies 10]");

/**
 * Copies the JSON logs of `source` several times, each time under other ids.
 * @param {string} source
 * @param {World} world
 */
function multiply(source, world) {
  const probe = new World(world.binary);
  probe.env.HOME = source;
  /** @type {Status} */
  const status = probe.json("status", "--no-sync");
  probe.remove();
  const folders = status.tools
    .flatMap((tool) => tool.places)
    .filter((place) => place.exists && statSync(place.path).isDirectory());
  const below = (/** @type {string} */ folder) =>
    readdirSync(folder, { recursive: true }).map((name) => join(folder, `${name}`));
  for (const file of new Set(
    folders.flatMap((folder) => below(folder.path)).filter((file) => /\.jsonl?$/.test(file)),
  )) {
    const content = readFileSync(file, "latin1");
    for (let copy = 0; copy < copies; copy++) {
      const path = renumbered(relative(source, file), copy);
      const target = join(
        world.home,
        path === relative(source, file) && copy > 0 ? path.replace(/(\.jsonl?)$/, `${copy}$1`) : path,
      );
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, renumbered(content, copy).replaceAll('"msg_', `"msg_${copy}`), "latin1");
    }
  }
}

/**
 * @param {string} text
 * @param {number} copy
 */
function renumbered(text, copy) {
  return text.replace(UUID, (_, start, end) => start + (Number.parseInt(end, 16) ^ copy).toString(16).padStart(4, "0"));
}

/**
 * A session with the needle in its middle.
 * @param {number} messages
 */
function haystack(messages) {
  const half = messages / MESSAGES_PER_ROUND / 2;
  return new Log(0, "/work/batches")
    .rounds(1, half)
    .reply(`The ${NEEDLE} batch is odd.`)
    .rounds(half + 1, 2 * half);
}

/**
 * From the start of navigation until all three columns are filled.
 * @param {Page} page
 * @param {URL} address
 */
async function firstScreen(page, address) {
  await page.goto(address.href, { waitUntil: "commit" });
  const isFilled = () =>
    [".choices", ".session", ".projects"].every((part) => document.querySelector(part)) && performance.now();
  return Number(await (await page.waitForFunction(isFilled)).jsonValue());
}

/**
 * From Enter in the search field until the highlighted hit is on the screen.
 * @param {Page} page
 */
function hit(page) {
  return page.getByRole("searchbox").evaluate(async (/** @type {HTMLInputElement} */ search, needle) => {
    const start = performance.now();
    search.value = needle;
    search.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
    for (;;) {
      await new Promise(requestAnimationFrame);
      const top = document.querySelector(".target mark")?.getBoundingClientRect().top ?? -1;
      if (top >= 0 && top < innerHeight) return performance.now() - start;
      if (performance.now() - start > 60_000) throw new Error("the hit never came into sight");
    }
  }, NEEDLE);
}

/** @param {number[]} times */
function median(times) {
  return times.toSorted((a, b) => a - b)[times.length >> 1] ?? Number.NaN;
}

/**
 * @param {World} world
 * @returns {Promise<{address: URL, screen: number[], hit: number[]}>}
 */
async function start(world) {
  const address = await world.serve();
  const { sessions, messages } = world.json("status");
  console.log(`${sessions} sessions, ${messages} messages`);
  return { address, screen: [], hit: [] };
}

const [small, large] = [new World(resolve(values.binary ?? "")), new World(resolve(values.binary ?? ""))];
const browser = await small.launchBrowser();
try {
  haystack(160).save(small.home);
  for (let number = 1; number < 10; number++) new Log(number, "/work/batches").rounds(1, 40).save(small.home);
  multiply(resolve(values.home), large);
  haystack(10_000).save(large.home);
  const [few, many] = [await start(small), await start(large)];
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  for (let run = 0; run < RUNS; run++) {
    for (const times of [few, many]) {
      times.screen.push(await firstScreen(page, times.address));
      times.hit.push(await hit(page));
      await page.goto("about:blank");
    }
  }
  console.log("| Figure | Measured | At most | From |\n|---|--:|--:|---|");
  for (const [name, key] of /** @type {const} */ ([
    ["First screen", "screen"],
    ["Search to hit", "hit"],
  ])) {
    const [time, baseline] = [median(many[key]), median(few[key])];
    console.log(
      `| ${name} | ${(time / baseline).toFixed(2)} | ${AT_MOST} | ${time.toFixed(0)} ms / ${baseline.toFixed(0)} ms |`,
    );
    if (time > AT_MOST * baseline) process.exitCode = 1;
  }
} finally {
  await browser.close();
  await Promise.all([small.remove(), large.remove()]);
}
