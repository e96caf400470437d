// A project's page says what `context` says, and one click on it is one action that can be undone.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { Log, write } from "./support/log.js";
import { eventually, hasFocus, hasTexts, site, top } from "./support/visit.js";

/** @import { Page } from "playwright-core" */

const TODOS = ["Send the receipt by mail", "Translate the footer", "Cache the exchange rates"];

/**
 * @param {number} number
 * @param {string} project
 */
function session(number, project) {
  return new Log(number, project)
    .prompt("Add a checkout page to the shop")
    .call("Write", { file_path: `${project}/checkout.py`, content: "pass" }, "Created.")
    .run("pytest", "==== 3 passed in 0.10s ====")
    .todos(...TODOS)
    .reply("The checkout page is in place, and takes cards and vouchers.");
}

const visit = site([session(1, "/work/clicks"), session(2, "/work/goals"), session(3, "/work/live")]);

/** @param {Page} page */
const card = (page) => page.getByRole("region", { name: "What the next agent will be told" });

visit("the card has every line and caveat of the context, and nothing else", async ({ page, open, world }) => {
  const project = join(world.root, "shop");
  write(join(project, "checkout.py"), "pass");
  execFileSync("git", ["init", "--quiet", "--initial-branch=main", project], { env: world.env });
  new Log(10, project, { branch: "vouchers" })
    .prompt("Add vouchers to the shop")
    .call("Write", { file_path: `${project}/vouchers.py`, content: "pass" }, "Created.")
    .todos("Expire the vouchers after a year")
    .save(world.home);
  const log = session(11, project).prompt("Add a basket too");
  for (const name of "abcdefgh") log.call("Write", { file_path: `${project}/${name}.py`, content: "pass" }, "Created.");
  log.save(world.home);
  world.run("sync");
  const text = world.run("context", "--project", project);

  await open(`/project?${new URLSearchParams({ project })}`);
  await card(page).locator(".context").waitFor();
  for (const more of await card(page).locator(".more button").all()) await more.click();
  const shown = await card(page).locator(".context .item p").allTextContents();
  const told = text.split("\n").filter((line) => line.startsWith("- "));
  assert.equal(shown.length, told.length);
  const caveats = await card(page).locator(".caveat").allTextContents();
  for (const caveat of ["files changed since", "on branch vouchers"]) assert.ok(caveats.includes(caveat), text);
  for (const label of ["Repository now", "Files changed"]) {
    const value = await card(page).locator(`dt:text-is("${label}") + dd`).textContent();
    assert.ok(told.includes(`- ${label}: ${value}`), `${value} in ${text}`);
  }
  assert.doesNotMatch((await card(page).textContent()) ?? "", /no room|Left out/);
  assert.equal(await card(page).locator(".exact").textContent(), text);

  // What the text does leave out is told in its words.
  for (let number = 0; number < 4; number++) {
    world.run("record", "--project", project, "bug", `${number} ${`crash${number} `.repeat(400)}`);
  }
  const leftOut = world.run("context", "--project", project).match(/^Left out: .*/m)?.[0];
  await card(page)
    .locator(".remarks", { hasText: leftOut ?? assert.fail("all fitted") })
    .waitFor();
});

visit("a double click closes one item, names it, and can be undone", async ({ page, open, world }) => {
  const events = () => world.json("events", "--project", "/work/clicks").events;
  const before = events();
  await open("/project?project=/work/clicks");
  const rows = page.locator(".open .item");
  await eventually(() => rows.count(), TODOS.length);
  const [row, text] = [rows.first(), await rows.first().locator("p").textContent()];
  for (const [name, outcome] of Object.entries({ Dismiss: "Dismissed", "Mark as done": "Marked as done" })) {
    await row.getByRole("button", { name }).hover();
    const place = await top(row);
    // The second click comes after the page has changed, as a person's does.
    await page.mouse.down();
    await page.mouse.up();
    await hasFocus(row.getByRole("button", { name: "Undo" }));
    assert.equal(await top(row), place);
    await row.getByRole("button", { name: "Undo" }).hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await hasTexts(page.locator("#toast span"), [`${outcome}: ${text}`]);
    await page.getByText("1 closed").waitFor();
    assert.equal(await page.locator(".open .item:not(.over)").count(), TODOS.length - 1);

    if (name === "Dismiss") await page.locator("#toast").getByRole("button", { name: "Undo" }).click();
    else await page.keyboard.press("u");
    await eventually(() => page.locator(".open .over").count(), 0);
    assert.deepEqual(events(), before);
  }
});

visit("a wrong goal or state can be dismissed, and brought back", async ({ page, open, world }) => {
  const context = () => world.json("context", "--project", "/work/goals");
  const before = context();
  await open("/project?project=/work/goals");
  for (const [field, text] of Object.entries({ state: "takes cards", goal: "Add a checkout page" })) {
    const row = card(page).locator(".item", { hasText: text });
    await row.getByRole("button", { name: "Dismiss" }).click();
    await row.locator("s").waitFor();
    assert.equal(context()[field], null);
  }
  await card(page).locator(".item", { hasText: "Add a checkout page" }).getByRole("button", { name: "Undo" }).click();
  await eventually(async () => context().goal, before.goal);

  await page.reload();
  await page.getByText("1 closed").click();
  await page.locator(".closed .item", { hasText: "takes cards" }).getByRole("button", { name: "Reopen" }).click();
  await eventually(async () => context().state?.id, before.state.id);
});

visit("a change keeps the page's folds, selection, focus and buttons in place", async ({ page, open, world }) => {
  await open("/project?project=/work/live");
  await page.getByText("The exact text").click();
  const button = page.locator(".open .item").last().getByRole("button", { name: "Dismiss" });
  const pointedAt = await button.elementHandle();
  await button.focus();
  await page.locator(".exact span", { hasText: "Translate the footer" }).evaluate((line) => {
    getSelection()?.selectAllChildren(line);
  });
  await button.focus();
  await button.hover();
  const place = await top(button);

  world.run("record", "--project", "/work/live", "bug", "The total ignores vouchers");
  session(3, "/work/live").run("pytest", "==== 1 failed in 0.10s ====", 1).save(world.home);
  await page.locator(".exact", { hasText: "ignores vouchers" }).waitFor();
  await page.locator(".runs .fail").waitFor();
  assert.equal(await top(button), place);
  assert.ok(await pointedAt?.evaluate((element) => element === document.activeElement));
  assert.match(await page.evaluate(() => String(getSelection())), /^- Translate the footer/);
});

visit("Back from a source link finds the draft, the folds and the scroll position", async ({ page, open }) => {
  await page.setViewportSize({ width: 1280, height: 500 });
  await open("/project?project=/work/clicks");
  await page.getByText("The exact text").click();
  await page.getByLabel("Kind").selectOption("Bug");
  await page.getByLabel("What to remember").fill("Half a thou");
  const link = page.locator(".open .item").last().getByRole("link");
  await link.scrollIntoViewIfNeeded();
  const place = await top(link);
  await link.click();
  await page.locator(".target").waitFor();
  await page.goBack();
  await hasFocus(link);
  assert.deepEqual([await top(link), await page.locator(".exact").isVisible()], [place, true]);
  await page.reload();
  assert.equal(await page.getByLabel("What to remember").inputValue(), "Half a thou");
  assert.equal(await page.getByLabel("Kind").inputValue(), "bug");
});
