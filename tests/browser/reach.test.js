// Everything can be found and reached: on the status page, among the projects, on a phone and in another time zone.

import assert from "node:assert/strict";
import { mkdirSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { Log } from "./support/log.js";
import { eventually, hasFocus, hasTexts, PHONE, site } from "./support/visit.js";

const damaged = new Log(1, "/work/shop")
  .prompt("Before the damage")
  .raw("{no record\n".repeat(40))
  .raw(`${JSON.stringify({ type: "hologram" })}\n`)
  .reply("After the damage.");
const cutOff = new Log(2, "/work/shop").prompt("Before the cut").raw('{"type":"user","mess');
const abandoned = {
  save(/** @type {string} */ home) {
    const [file, time] = [cutOff.save(home), new Date("2026-03-04T09:00:00Z")];
    utimesSync(file, time, time);
    return file;
  },
};
const beingWritten = new Log(3, "/work/shop").prompt("Still being written").raw('{"type":"user","mess');
const doomed = new Log(4, "/work/shop").prompt("Soon deleted");
const twins = ["/home/ann/src/api", "/home/bob/src/api", "/srv/api"].map((folder, index) =>
  new Log(5 + index, folder).prompt(`Serve ${index}`),
);
// The week of this Monday is the calendar's last, and the first of its month.
const late = new Log(8, "/work/night").at("2026-06-01T22:30:00Z").prompt("Work late");

const visit = site([damaged, abandoned, beingWritten, doomed, ...twins, late]);

visit("the status names what is damaged, unfinished, unknown or deleted", async ({ page, open, world }) => {
  await open("/status");
  const problem = (/** @type {Log} */ log) => page.locator(".problems > li", { hasText: log.id });
  await problem(damaged).getByText("40 records could not be read. The rest was read").waitFor();
  await problem(cutOff).getByText("It ends in the middle of a record").waitFor();
  assert.equal(await problem(beingWritten).count(), 0);
  await page.getByText("1 record of unknown type").click();
  await page.getByText("hologram (1)").waitFor();
  await problem(damaged).getByRole("link", { name: "Open the session" }).click();
  await page.getByText("After the damage.").waitFor();
  await page.goBack();

  rmSync(doomed.save(world.home));
  await hasTexts(page.getByRole("region", { name: "Only in the archive" }).getByRole("link"), ["Soon deleted"]);
  await page.getByRole("link", { name: "1 only in the archive" }).click();
  await hasTexts(page.locator("#list .title"), ["Soon deleted"]);
});

visit("projects of one name are told apart, and one without sessions is listed", async ({ page, world }) => {
  const labels = ["api srv", "api bob/…/src", "api ann/…/src"];
  await hasTexts(page.locator(".projects strong", { hasText: "api" }), labels);
  await hasTexts(page.locator(".choices .name", { hasText: "api" }), labels.toReversed());
  const folder = join(world.root, "plans");
  mkdirSync(folder);
  world.run("record", "--project", folder, "todo", "Choose a name");
  rmSync(folder, { recursive: true });
  await page.locator(".projects .card", { hasText: "Recorded items only" }).click();
  await page.locator(".open").getByText("Choose a name").waitFor();
});

visit("the calendar's last month is not cut off", async ({ page, open }) => {
  await open("/project?project=/work/night");
  const label = page.locator(".week:last-child small");
  await hasTexts(label, ["Jun"]);
  const overhang = await label.evaluate((month) => {
    const text = new Range();
    text.selectNodeContents(month);
    return text.getBoundingClientRect().right - (month.closest(".calendar")?.getBoundingClientRect().right ?? 0);
  });
  assert.ok(overhang < 1, `${overhang} pixels are cut off`);
});

visit(
  "on a phone the projects, the filters and the search are within reach",
  async ({ page }) => {
    await page.locator("#list-summary").getByRole("link", { name: "Projects" }).tap();
    await page.locator(".projects").getByRole("link", { name: "night" }).tap();
    await page.locator(".calendar").waitFor();
    await page.getByRole("link", { name: "Back to the sessions" }).tap();

    const [opener, drawer] = [page.getByRole("button", { name: "Filters" }), page.locator("#sidebar")];
    const address = page.url();
    for (const close of [() => page.keyboard.press("Escape"), () => page.touchscreen.tap(350, 140)]) {
      await opener.tap();
      await hasFocus(drawer.getByRole("button", { name: "Done" }));
      await close();
      await hasFocus(opener);
      assert.deepEqual([await drawer.isVisible(), page.url()], [false, address]);
    }

    await page.locator("#list").getByText("Work late").tap();
    await page.locator(".user").waitFor();
    await page.keyboard.press("/");
    await hasFocus(page.getByRole("searchbox"));
  },
  PHONE,
);

visit(
  "days are the browser's, where the server is in another time zone",
  async ({ page, open, world }) => {
    await open("/project?project=/work/night");
    await page
      .locator(".calendar")
      .getByRole("link", { name: /^Jun 2\b/ })
      .click();
    assert.match(page.url(), /since=2026-06-02&until=2026-06-02/);
    await hasTexts(page.locator("#list .title"), ["Work late"]);
    assert.match(await page.locator("#list section").innerText(), /^Jun 2\b.*7:30\sAM/s);
    await page.getByLabel("From").fill("2026-06-01");
    await page.getByLabel("To", { exact: true }).fill("2026-06-01");
    await page.getByText("Nothing passes these filters").waitFor();

    // One session is on each side of the browser's midnight, which is not the server's.
    const midnight = await page.evaluate(() => new Date().setHours(0, 0, 0, 0));
    new Log(20, "/work/today")
      .at(new Date(midnight - 1000))
      .prompt("Before midnight")
      .save(world.home);
    new Log(21, "/work/today").at(new Date(midnight)).prompt("After midnight").save(world.home);
    world.run("sync");
    await open("/?project=/work/today");
    await page.getByRole("link", { name: "Today 1" }).click();
    await eventually(() => page.locator("#list :is(h2, .title)").allTextContents(), ["Today", "After midnight"]);
  },
  { timezoneId: "Asia/Tokyo" },
);
