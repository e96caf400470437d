// The page never alters or drops text.

import assert from "node:assert/strict";
import { codexLog, Log } from "./support/log.js";
import { hasTexts, site } from "./support/visit.js";

const LINES = ["Fix __init__.py", "[ERROR]: ECONNREFUSED", String.raw`C:\Users\me\.config\_cache`, "2*3*4"];
const PROMPT = `${LINES.join("\n\n")}\n\n# not a **heading**, \`code\`\n\`\`\`sh\n  ls *\n\`\`\``;

const typed = new Log(1, "/work/shop")
  .prompt(PROMPT)
  .reply(`${LINES.join("\n\n")}\n\n| Command | Does |\n|---|---|\n| \`ls | wc\` | counts |\n| a | b | extra |`)
  .todos("Rename the field\nin both files");

const item = (/** @type {string} */ id, /** @type {object} */ changes) => ({
  type: "event_msg",
  payload: { type: "item_completed", item: { type: "FileChange", id, status: "completed", changes } },
});
const patch = (/** @type {string} */ id, /** @type {string} */ body) => ({
  type: "response_item",
  payload: {
    type: "custom_tool_call",
    call_id: id,
    name: "apply_patch",
    input: `*** Begin Patch\n${body}\n*** End Patch`,
  },
});
const edits = codexLog(
  "0000000c-0000-4000-8000-000000000000",
  "/work/shop",
  "Tidy the files",
  patch("a", "*** Delete File: /work/shop/old.py"),
  patch("b", "*** Add File: new.py\n+pass"),
  patch("c", "*** Update File: kept.py\n-a\n+b\n*** Delete File: other.py"),
  item("d", { "/work/shop/gone.py": { type: "delete" } }),
  item("e", { "/work/shop/made.py": { type: "add", content: "pass" } }),
);

const visit = site([typed, edits]);

visit("a prompt is shown as typed, and a reply keeps what only looks like Markdown", async ({ page, open }) => {
  await open(`/sessions/${typed.id}`);
  await hasTexts(page.locator(".user .prose"), [PROMPT]);
  await hasTexts(page.locator(".assistant .prose > p"), LINES);
  await hasTexts(page.locator(".assistant td"), ["ls | wc", "counts", "a", "b", "extra"]);
  await page.locator(".step summary").click();
  await hasTexts(page.locator(".todos li"), ["Rename the field\nin both files"]);
});

visit("an item is shown as typed", async ({ page, open }) => {
  const [todo, rule] = ["Lint `src/**/*.ts`; check 2**10", "Never write to /work/shop/dist by hand"];
  await open("/project?project=/work/shop");
  for (const [kind, text] of Object.entries({ Todo: todo, Rule: rule })) {
    await page.getByLabel("Kind").selectOption(kind);
    await page.getByLabel("What to remember").fill(text);
    await page.keyboard.press("Enter");
    await page.locator(".context .item", { hasText: text }).waitFor();
  }
  assert.equal(await page.locator(".open .item p").first().textContent(), todo);
  await hasTexts(page.locator(".timeline .item p"), [rule]);
});

visit("a deletion is a deletion, and a new file is marked", async ({ page, open }) => {
  await open(`/sessions/${edits.id}`);
  await hasTexts(page.locator(".step .line"), [
    "Deleteold.py",
    "Addnew.py+1",
    "Editkept.py, other.py1 deleted+1−1",
    "Deletegone.py",
    "Writemade.py+1",
  ]);
  for (const summary of await page.locator(".step summary").all()) await summary.click();
  await hasTexts(page.locator("figcaption .badge"), ["deleted", "added", "deleted", "deleted", "written whole"]);
});
