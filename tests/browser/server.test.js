// The page and its server: restarts, old tokens, and tools that write to their databases meanwhile.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { Log, write } from "./support/log.js";
import { clipboard, eventually, forgiveRefusals, hasTexts, inSight, visit } from "./support/visit.js";

const log = new Log(1, "/work/shop").rounds(1, 30);

visit("a copied link works after a restart, and an old address locks no tab out", [log], async (v) => {
  const { page, open, world } = v;
  await open(`/sessions/${log.id}`);
  const prompt = ".user:has-text('Check batch 20.')";
  await page.locator(prompt).getByRole("button", { name: "Copy a link" }).click();
  await page.getByText("Link copied").waitFor();
  const [link, oldToken] = [await clipboard(page), await page.evaluate(() => localStorage.getItem("token"))];

  await world.stop();
  await page.locator("#banner").getByText("does not answer").waitFor();
  log.reply("Said meanwhile.").save(world.home);
  const address = await world.serve(new URL(link).port);
  const linked = await page.context().newPage();
  await linked.goto(link);
  await linked.locator("#banner").getByText("Open the address that").waitFor();
  const other = await page.context().newPage();
  await other.goto(address.href);
  await inSight(linked.locator(`${prompt}.target`));
  await page.locator(".heading").getByText("121 messages").waitFor();
  await inSight(page.locator(prompt));

  await other.goto(`${address.origin}/?token=${oldToken}`);
  await other.locator(".projects .card").waitFor();
  log.reply("Said afterwards.").save(world.home);
  await page.locator(".heading").getByText("122 messages").waitFor();
  assert.equal(await page.locator("#banner").isVisible(), false);
  await forgiveRefusals(v);
});

/** @param {unknown} value */
const json = (value) => `'${JSON.stringify(value)}'`;
const role = (/** @type {number} */ number) => (number % 2 ? "assistant" : "user");
const START = 1_780_000_000;

/**
 * For each tool its database, the statements that open a session, and those that add or rewrite a numbered message.
 * @type {Record<string, {path: string, setUp: string, put: (number: number, text: string) => string}>}
 */
const STORES = {
  Cursor: {
    path: ".config/Cursor/User/globalStorage/state.vscdb",
    setUp: "CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);",
    put(number, text) {
      const headers = Array.from({ length: number + 1 }, (_, bubble) => ({ bubbleId: `${bubble}` }));
      return `INSERT INTO cursorDiskKV VALUES ('bubbleId:chat:${number}', ${json({ type: 1 + (number % 2), text })}),
        ('composerData:chat', ${json({ fullConversationHeadersOnly: headers })});`;
    },
  },
  Windsurf: {
    path: ".local/share/devin/cli/sessions.db",
    setUp: `CREATE TABLE sessions (id, working_directory, created_at, last_activity_at, title, main_chain_id, hidden);
      CREATE TABLE message_nodes (row_id INTEGER PRIMARY KEY AUTOINCREMENT, session_id, node_id, parent_node_id,
        chat_message, created_at, metadata, UNIQUE (session_id, node_id));
      INSERT INTO sessions VALUES ('chat', '/work/shop', ${START}, ${START}, NULL, 0, 0);`,
    put(number, content) {
      const message = { message_id: `m${number}`, role: role(number), content, metadata: { is_user_input: true } };
      return `REPLACE INTO message_nodes VALUES (NULL, 'chat', ${number}, nullif(${number - 1}, -1), ${json(message)},
          ${START + number}, NULL);
        UPDATE sessions SET main_chain_id = ${number}, last_activity_at = last_activity_at + 1;`;
    },
  },
  OpenCode: {
    path: ".local/share/opencode/opencode.db",
    setUp: `CREATE TABLE session (id, parent_id, directory, title, version, time_created, time_updated);
      CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
      CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_updated, data);
      INSERT INTO session VALUES ('chat', NULL, '/work/shop', 'Ask OpenCode', '1.19.5', ${START}000, ${START}000);`,
    put(number, text) {
      const created = (START + number) * 1000;
      const [message, updated] = [{ role: role(number), time: { created } }, created + text.length];
      return `REPLACE INTO message VALUES ('msg_${number}', 'chat', ${created}, ${updated}, ${json(message)});
        REPLACE INTO part VALUES ('prt_${number}', 'msg_${number}', 'chat', ${updated}, ${json({ type: "text", text })});`;
    },
  },
  Hermes: {
    path: ".hermes/state.db",
    setUp: `CREATE TABLE sessions (id, source, parent_session_id, title, cwd, started_at);
      CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, tool_calls, tool_call_id, tool_name, timestamp);
      INSERT INTO sessions VALUES ('chat', 'cli', NULL, NULL, '/work/shop', ${START});`,
    put: (number, text) =>
      `REPLACE INTO messages VALUES (${number + 1}, 'chat', '${role(number)}', '${text}', NULL, NULL, NULL, ${START + number});`,
  },
};

visit("what a tool writes to its open database appears in the open session", [], async ({ page, world }) => {
  for (const [tool, { path, setUp, put }] of Object.entries(STORES)) {
    // The database stays open, so its rows are only in the write-ahead log.
    const file = write(join(world.home, path), "");
    const writer = spawn("sqlite3", ["-bail", file], { env: world.env, stdio: ["pipe", "ignore", "inherit"] });
    const exit = once(writer, "exit");
    const run = (/** @type {string} */ sql) => writer.stdin.write(`BEGIN; ${sql} COMMIT;\n`);
    try {
      writer.stdin.write("PRAGMA journal_mode = WAL;\n");
      // Hermes saves a reply only once it is whole.
      const start = tool === "Hermes" ? "It is done." : "It is";
      run(setUp + put(0, `Ask ${tool}`) + put(1, start));
      await page.locator("#list").getByText(`Ask ${tool}`).click();
      await hasTexts(page.locator(".message .prose"), [`Ask ${tool}`, start]);
      run(put(1, "It is done.") + put(2, "Thanks"));
      await hasTexts(page.locator(".message .prose"), [`Ask ${tool}`, "It is done.", "Thanks"]);
    } finally {
      writer.stdin.end();
    }
    await eventually(() => exit, [0, null]);
  }
});
