// Written by `session-memory install`, and removed by `session-memory uninstall`.
// Gives each OpenCode session its project's context, and archives each turn.
// @ts-check
import { execFile } from "node:child_process";

const COMMANDS = { start: [""], end: [""] };
const TIMEOUT_MS = 5000;

/**
 * Runs a hook, and resolves to its output. A failure is no reason to disturb the session.
 * @param {string[]} command
 * @param {object} input
 * @returns {Promise<string>}
 */
function run([program = "", ...args], input) {
  return new Promise((resolve) => {
    const child = execFile(program, args, { timeout: TIMEOUT_MS, windowsHide: true }, (error, output) =>
      resolve(error ? "" : output),
    );
    child.stdin?.on("error", () => {}).end(JSON.stringify(input));
  });
}

/**
 * By session. OpenCode asks before every request, and an unchanged answer keeps the prompt cached.
 * @type {Map<string, Promise<string>>}
 */
const contexts = new Map();

/**
 * @param {string} session
 * @param {string} cwd
 */
function contextOf(session, cwd) {
  const context =
    contexts.get(session) ??
    run(COMMANDS.start, { cwd, session_id: session })
      .then((output) => String(JSON.parse(output).hookSpecificOutput.additionalContext))
      .catch(() => "");
  contexts.set(session, context);
  return context;
}

export default {
  id: "session-memory",

  /**
   * OpenCode 1.
   * @param {{ directory: string }} project
   */
  server: async ({ directory }) => ({
    /** @type {(input: { sessionID?: string }, output: { system: string[] }) => Promise<void>} */
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const text = sessionID && (await contextOf(sessionID, directory));
      if (text) system.push(text);
    },
    /** @param {{ event: { type: string } }} input */
    event: async ({ event }) => {
      if (event.type === "session.idle") await run(COMMANDS.end, {});
    },
  }),

  /**
   * OpenCode 2.
   * @typedef {{ sessionID: string, system: { type: "text", text: string }[] }} Request
   * @param {{
   *   location: { directory: string },
   *   event: { subscribe(): AsyncIterable<{ type: string }> },
   *   session: { hook(name: "context", handler: (request: Request) => Promise<void>): Promise<unknown> },
   * }} host
   */
  async setup(host) {
    await host.session.hook("context", async ({ sessionID, system }) => {
      const text = await contextOf(sessionID, host.location.directory);
      if (text) system.push({ type: "text", text });
    });
    const archiveTurns = async () => {
      for await (const { type } of host.event.subscribe()) {
        if (type.startsWith("session.execution.") && !type.endsWith(".started")) await run(COMMANDS.end, {});
      }
    };
    archiveTurns().catch(() => {});
  },
};
