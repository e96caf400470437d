import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Log, write } from "./support/log.js";
import { clipboard, eventually, hasTexts, inSight, site } from "./support/visit.js";

const GONE = "00000007-0000-4000-8000-000000000000";

const edit = {
  file_path: "/work/shop/cart.py",
  old_string: "def total():\n  return 1",
  new_string: "def total():\n  return 2",
};
const cart = new Log(1, "/work/shop")
  .prompt("Fix the total")
  .turn("user", "Caveat from the tool", { isMeta: true })
  .turn("assistant", [{ type: "thinking", thinking: "Perhaps it is off by one." }])
  .run("pytest", "\u001b[31m1 failed\u001b[0m in 0.1s", 1)
  .call("Edit", edit, "Updated.")
  .reply("Done:\n\n```python\nreturn 2  # was 1\n```\n\n| Case | Total |\n|---|---|\n| empty | 2 |")
  .turn("user", "The total was mended.", { isCompactSummary: true });
const helper = new Log(1, "/work/shop", { subagent: "a1" }).prompt("Find the callers").reply("There are two.");
const long = new Log(2, "/work/shop").rounds(1, 300);
const busy = new Log(3, "/work/shop").prompt("Look everywhere");
for (let step = 1; step <= 12; step++) busy.run(`look ${step}`, "nothing", step === 6 ? 2 : 0);
const running = new Log(4, "/work/shop").rounds(1, 10);
const misplaced = new Log(6, "-experiments/trees").at("2026-01-01").prompt("Try it");
const promptsOnly = {
  save(/** @type {string} */ home) {
    const prompt = { display: "Long gone", timestamp: 1_700_000_000_000, project: "/work/shop", sessionId: GONE };
    return write(join(home, ".claude/history.jsonl"), `${JSON.stringify(prompt)}\n`);
  },
};

const visit = site([cart, helper, long, busy, running, misplaced, promptsOnly]);

visit("a session reads like the conversation", async ({ page, open }) => {
  await open(`/sessions/${cart.id}`);
  await hasTexts(page.locator(".prose .token-keyword, .prose .token-comment"), ["return", "# was 1"]);
  await hasTexts(page.locator(".prose th"), ["Case", "Total"]);
  await hasTexts(page.locator(".step:not(.compaction) summary"), ["Runpytestexit 1", "Editcart.py+1−1"]);
  await page.getByText("pytest").click();
  await hasTexts(page.locator(".output"), ["Exit code 1\n1 failed in 0.1s"]);
  await page.getByText("cart.py").click();
  await hasTexts(page.locator(".diff :is(del, ins)"), ["-  return 1\n", "+  return 2\n"]);
  await page.getByText("Context compacted").click();
  await page.getByText("The total was mended.").waitFor();

  const asides = page.getByText(/off by one|Caveat from the tool/);
  assert.equal(await asides.count(), 0);
  await page.getByRole("button", { name: "Reasoning" }).click();
  await page.keyboard.press("i");
  await eventually(() => asides.count(), 2);

  await page.locator(".subagent").click();
  await page.getByRole("region", { name: "Messages" }).getByText("There are two.").waitFor();
  await page.getByRole("link", { name: "Subagent of Fix the total" }).click();
  await hasTexts(page.locator("h1"), ["Fix the total"]);
});

visit("a message and the whole session can be taken away", async ({ page, open, world }) => {
  await open(`/sessions/${cart.id}`);
  await page.locator(".user").getByRole("button", { name: "Copy the message" }).click();
  await eventually(() => clipboard(page), "Fix the total");
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export").click()]);
  assert.equal(readFileSync(await download.path(), "utf8"), world.run("show", cart.id, "--format", "markdown"));
});

visit("Resume gives a command that works where the project is gone, or says why not", async ({ page, open, world }) => {
  const choices = page.locator(".resume");
  const show = async (/** @type {string} */ id) => {
    await open(`/sessions/${id}`);
    await page.getByRole("button", { name: "Resume" }).click();
  };
  for (const { id } of [cart, misplaced]) {
    await show(id);
    await hasTexts(choices.locator("code").last(), [`claude --resume ${id}`]);
    await choices.getByRole("button", { name: "Copy session-memory" }).click();
    await page.getByText("Command copied").waitFor();
    const [, ...args] = (await clipboard(page)).split(" ");
    // With no tool on PATH nothing is started, and the command says how to go on.
    const { stderr } = spawnSync(world.binary, args, { env: { ...world.env, PATH: world.root }, cwd: world.root });
    assert.match(String(stderr), new RegExp(`its own command is .claude --resume ${id}`));
  }
  await show(GONE);
  await choices.getByText("Only the session's prompts are left, so that command starts a new session").waitFor();
  await open(`/sessions/${cart.id}`);
  await page.locator(".subagent").click();
  await page.getByRole("link", { name: "Subagent of" }).waitFor();
  await page.getByRole("button", { name: "Resume" }).click();
  await choices.getByRole("link", { name: "Open the session that started it" }).click();
  await hasTexts(page.locator("h1"), ["Fix the total"]);
});

visit("a project whose folder is logged as a relative path has its page", async ({ page, open }) => {
  await open(`/sessions/${misplaced.id}`);
  await page.locator(".heading").getByRole("link", { name: "trees" }).click();
  await page.getByText("-experiments/trees · 1 session").waitFor();
});

visit("a copied link opens its message, and Back returns to where one was", async ({ page, open }) => {
  const prompt = (/** @type {number} */ round) => page.locator(".user", { hasText: `Check batch ${round}.` });
  await open(`/sessions/${long.id}`);
  await page.getByRole("button", { name: "300 prompts" }).click();
  await page.getByRole("link", { name: "Check batch 200." }).click();
  await prompt(200).getByRole("button", { name: "Copy a link" }).click();
  await page.getByText("Link copied").waitFor();
  const link = await clipboard(page);
  assert.doesNotMatch(link, /token/);
  await open("/");
  await page.goto(link);
  await inSight(prompt(200).and(page.locator(".target")));
  assert.ok((await page.locator(".user").count()) < 100, "only the surroundings are fetched");

  // Each step back crosses into messages that have yet to be fetched.
  for (let step = 0; step < 40; step++) await page.keyboard.press("[");
  await inSight(prompt(160));
  await eventually(() => page.evaluate(() => Boolean(history.state?.view)), true);
  await page.keyboard.press("j");
  await hasTexts(page.locator("h1"), ["Fix the total"]);
  await page.goBack();
  await inSight(prompt(160));
  await page.keyboard.press("G");
  await inSight(prompt(300));
  await page.keyboard.press("g");
  await inSight(prompt(1));
});

visit("a long run of tool calls is folded", async ({ page, open }) => {
  await open(`/sessions/${busy.id}`);
  await hasTexts(page.locator(".step .gist"), ["look 1", "look 2", "look 11", "look 12"]);
  await page.getByRole("button", { name: "8 more tool calls · 1 failed" }).click();
  await eventually(() => page.locator(".step").count(), 12);
});

visit("a running session updates in place", async ({ page, open, world }) => {
  await open(`/sessions/${running.id}`);
  await page.getByText("check --batch 10").click();
  await page.keyboard.press("G");
  await inSight(page.locator(".assistant").last());
  running.rounds(11, 14).reply("All batches are through.").save(world.home);
  await inSight(page.getByText("All batches are through."));
  assert.equal(await page.locator("details[open]").count(), 1);

  // A reader who has scrolled up is left there.
  await page.keyboard.press("g");
  await inSight(page.locator(".user").first());
  running.reply("One more thing.").save(world.home);
  new Log(5, "/work/blog").prompt("A new session").save(world.home);
  await page.getByText("One more thing.").waitFor();
  await hasTexts(page.locator("#list .title").first(), ["A new session"]);
  await inSight(page.locator(".user").first());
});
