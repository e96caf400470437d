// Measures how often a pasted error line opens a session that holds it, with that line in view.
//
// usage: node pasted-errors.js --home DIR [--binary FILE] [--lines 200] [--seed 1]

import { createHash } from "node:crypto";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { REPOSITORY, World } from "./support/world.js";

/** @import { Page } from "playwright-core" */

const AT_LEAST = 0.98;
const ERROR = /\b(error|fatal|panic|panicked|exception|traceback|failed|FAIL)\b|[a-z]Error\b/i;
const [SHORTEST, LONGEST] = [20, 300];
const PATIENCE_MILLISECONDS = 60_000;

const { values } = parseArgs({
  options: {
    home: { type: "string" },
    binary: { type: "string", default: join(REPOSITORY, "target/release/session-memory") },
    lines: { type: "string", default: "200" },
    seed: { type: "string", default: "1" },
  },
});
if (!values.home || !(Number(values.lines) >= 1)) {
  throw new Error("usage: node pasted-errors.js --home DIR [--binary FILE] [--lines 200] [--seed 1]");
}

/**
 * The different lines of tool output that name an error, in an order that the seed fixes.
 * @param {(path: string) => Promise<any>} get
 */
async function errorLines(get) {
  /** @type {(path: string, list: string) => Promise<any[]>} */
  const everyPage = async (path, list) => {
    const items = [];
    for (let total = 1; items.length < total; ) {
      const page = await get(`${path}limit=500&offset=${items.length}`);
      items.push(...page[list]);
      total = page.total;
    }
    return items;
  };
  /** @type {Set<string>} */
  const lines = new Set();
  for (const listed of await everyPage("/sessions?", "sessions")) {
    /** @type {SessionDetails} */
    const { subagents } = await get(`/sessions/${listed.id}`);
    for (const { id } of [listed, ...subagents]) {
      for (const message of await everyPage(`/sessions/${id}/messages?kind=tool_result&`, "messages")) {
        /** @type {Message} */
        const { text } = message.clipped ? await get(`/sessions/${id}/messages/${message.id}`) : message;
        for (const line of text.split(/[\r\n]/).map((line) => line.trim())) {
          if (line.length >= SHORTEST && line.length <= LONGEST && ERROR.test(line)) lines.add(line);
        }
      }
    }
  }
  const rank = (/** @type {string} */ line) => createHash("sha256").update(`${values.seed} ${line}`).digest("hex");
  const ranked = [...lines].map((line) => ({ line, rank: rank(line) }));
  return ranked.sort((a, b) => (a.rank < b.rank ? -1 : 1)).map(({ line }) => line);
}

/**
 * Whether the open session shows the line, and both its ends can be seen. This runs in the page, and goes by the
 * text alone and not by the page's marks. Spacing is ignored.
 * @param {string} line
 */
function isInView(line) {
  const walker = document.createTreeWalker(document.querySelector(".rows") ?? document.head, NodeFilter.SHOW_TEXT);
  /** @type {[Node, number][]} for each code unit of `text`, its node and its offset there */
  const places = [];
  let text = "";
  while (walker.nextNode()) {
    for (const { 0: unit, index } of (walker.currentNode.textContent ?? "").matchAll(/\S/g)) {
      text += unit;
      places.push([walker.currentNode, index]);
    }
  }
  const canBeSeen = (/** @type {number} */ at) => {
    const [node, offset] = places[at] ?? [document, 0];
    const range = new Range();
    range.setStart(node, offset);
    range.setEnd(node, offset + 1);
    const { x, y, width, height } = range.getBoundingClientRect();
    return height > 0 && document.elementFromPoint(x + width / 2, y + height / 2) === node.parentElement;
  };
  const sought = line.replace(/\s/g, "");
  for (let at = text.indexOf(sought); at >= 0; at = text.indexOf(sought, at + 1)) {
    if (canBeSeen(at) && canBeSeen(at + sought.length - 1)) return true;
  }
  return false;
}

/**
 * Pastes the line and presses Enter. Returns what went wrong, if anything did.
 * @param {Page} page
 * @param {string} line
 */
async function paste(page, line) {
  await page.locator(".brand").click();
  await page.locator("#list > section").first().waitFor();
  await page.locator("#search").fill(line);
  await page.keyboard.press("Enter");
  await page.locator(".rows > *, #list .notice, .page .pair").first().waitFor();
  if (!page.url().includes("/sessions/")) return "no session opened";
  if (page.url().includes("&m=")) await page.locator(".target").waitFor();
  return (await page.evaluate(isInView, line)) ? undefined : `not in view at ${new URL(page.url()).pathname}`;
}

const world = new World(resolve(values.binary ?? ""));
const browser = await world.launchBrowser();
try {
  world.run("sync", "--from", resolve(values.home));
  const address = await world.serve("0", "--no-sync");
  const headers = { Authorization: `Bearer ${address.searchParams.get("token")}` };
  const all = await errorLines(async (path) => (await fetch(`${address.origin}/api/v1${path}`, { headers })).json());
  const drawn = all.slice(0, Number(values.lines));
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  page.setDefaultTimeout(PATIENCE_MILLISECONDS);
  await page.goto(address.href);
  let landed = 0;
  for (const line of drawn) {
    const miss = await paste(page, line);
    if (miss) console.log(`${miss}: ${JSON.stringify(line)}`);
    else landed += 1;
  }
  console.log(`${landed} of ${drawn.length} lines landed, drawn from ${all.length}`);
  if (drawn.length === 0 || landed < AT_LEAST * drawn.length) process.exitCode = 1;
} finally {
  await browser.close();
  await world.remove();
}
