import assert from "node:assert/strict";
import { Log } from "./support/log.js";
import { eventually, forgiveRefusals, hasTexts, visit } from "./support/visit.js";

const IMAGE = "https://example.invalid/pixel.png";
const MARKUP = [
  "<script>alert(1)</script><img src=x onerror=alert(2)><iframe src=https://example.invalid></iframe>",
  "[link](javascript:alert(3)) <javascript:alert(4)> [data](data:text/html,x) [relative](//example.invalid)",
  `![image](${IMAGE}) <style>body{display:none}</style><!-- <textarea>`,
].join("\n\n");
const FOLDER = '/work/<img src=x>"';

const hostile = new Log(1, FOLDER, { branch: "<b>branch" })
  .prompt(`needle ${MARKUP}`)
  .run(`echo needle ${MARKUP}`, MARKUP)
  .call("Write", { file_path: "<svg onload=alert(5)>.html", content: MARKUP }, MARKUP)
  .call("<u>tool", { "<i>": MARKUP }, MARKUP)
  .todos("Escape <img src=x onerror=alert(6)> in the page")
  .reply(`${MARKUP}\n\n\`\`\`"><img src=x>\n${MARKUP}`)
  .reply(`${">".repeat(3000)} deep`)
  .reply("The last message.");

visit("markup from a log stays text in every view", [hostile], async ({ page, open }) => {
  const assertInert = async () => {
    assert.equal(await page.locator("body :is(script, iframe, style, textarea, u, img:not(.brand img))").count(), 0);
    const links = await page.locator("a[href]").evaluateAll((links) => links.map((link) => link.getAttribute("href")));
    // An image becomes a link to itself. No other link may lead off the site.
    const leadsOff = (/** @type {string | null} */ link) => link !== IMAGE && !/^\/(?!\/)/.test(link ?? "");
    assert.deepEqual(links.filter(leadsOff), []);
  };
  await page.locator(".projects .card").waitFor();
  await assertInert();
  await page.getByRole("searchbox").fill("needle <script>");
  await page.getByRole("searchbox").press("Enter");
  await page.getByText("The last message.").waitFor();
  for (const summary of await page.locator(".step:not([open]) summary").elementHandles()) await summary.click();
  await eventually(() => page.locator(".inside:not(:empty)").count(), 4);
  assert.match((await page.locator(".user").textContent()) ?? "", /<script>alert\(1\)<\/script><img src=x/);
  await assertInert();
  await open(`/project?${new URLSearchParams({ project: FOLDER })}`);
  await page.locator(".open").getByText("Escape <img src=x onerror=alert(6)> in the page").waitFor();
  await assertInert();
});

const wide = new Log(1, "/work/shop")
  .prompt(`Read ${"long/".repeat(60)}path`)
  .reply(`\`\`\`\n${"code ".repeat(80)}\n\`\`\``);

visit("a phone shows one column at a time, and nothing runs off its edge", [wide], async ({ page, open }) => {
  await page.setViewportSize({ width: 360, height: 700 });
  const overflows = (/** @type {Element[]} */ areas) =>
    areas.filter((area) => area.scrollWidth > area.clientWidth).length;
  const assertFits = async () =>
    assert.equal(await page.locator("html, #list, .scroller, .page").evaluateAll(overflows), 0);
  await page.locator(".session a").click();
  await page.locator(".code-block").waitFor();
  assert.equal(await page.locator("#list").isVisible(), false);
  await assertFits();
  await page.getByRole("link", { name: "Back to the sessions" }).click();
  await page.getByRole("button", { name: "Filters" }).click();
  await page.getByRole("navigation", { name: "Project" }).getByRole("link").click();
  await page.getByRole("button", { name: "Done", exact: true }).click();
  await assertFits();
  await page.getByRole("link", { name: "Project page" }).click();
  await page.locator(".calendar").waitFor();
  await assertFits();
  await open("/status");
  await page.locator(".tools").waitFor();
  await assertFits();
});

/** The contrast of each text colour on each surface, by WCAG's formula. Runs in the page. */
function contrasts() {
  const luminance = (/** @type {string} */ name) => {
    document.body.style.outlineColor = `var(--${name})`;
    const channels = getComputedStyle(document.body).outlineColor.match(/\d+/g) ?? [];
    const [red = 0, green = 0, blue = 0] = channels.map((value) => ((Number(value) / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const surfaces = ["paper", "shelf", "well", "hover", "tint", "good-tint", "bad-tint", "warn-tint"];
  const pairs = ["ink", "soft", "accent", "good", "bad", "warn"].flatMap((text) =>
    surfaces.map((on) => ({ text, on })),
  );
  return [...pairs, { text: "ink", on: "mark" }, { text: "ink", on: "current" }].map(({ text, on }) => {
    const ratio = luminance(text) / luminance(on);
    return { text, on, ratio: Math.max(ratio, 1 / ratio) };
  });
}

visit("both themes have good contrast, and the choice is remembered", [], async ({ page }) => {
  const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await paper();
  for (const theme of ["light", "dark"]) {
    await page.keyboard.press("t");
    await page.getByRole("button", { name: `Theme: ${theme}` }).waitFor();
    assert.deepEqual(
      (await page.evaluate(contrasts)).filter(({ ratio }) => ratio < 4.5),
      [],
    );
  }
  await page.reload();
  assert.notEqual(await paper(), light);
  await page.keyboard.press("?");
  await page.getByRole("dialog").getByText("Next hit").waitFor();
});

visit("empty and failed states say what to do", [], async (v) => {
  const { page, open, world, complaints } = v;
  await page.getByRole("link", { name: "See where logs are looked for" }).click();
  await page.getByText(`${world.home}/.claude`).first().waitFor();
  assert.equal(complaints.length, 0, complaints.join());

  await open("/sessions/ffff");
  await page.getByRole("alert").getByText("no session's id starts with").waitFor();
  await open("/?since=soon");
  await page.getByRole("alert").getByText("write it like 2026-03-01").waitFor();
  await page.getByRole("link", { name: "Clear filter" }).click();
  await page.getByText("No sessions yet").waitFor();
  await page.evaluate(() => localStorage.clear());
  await page.locator("#banner").getByText("Open the address that").waitFor();
  await world.stop();
  await hasTexts(page.locator("#banner"), ["The server does not answer. Start it again with session-memory serve."]);
  await forgiveRefusals(v);
});
