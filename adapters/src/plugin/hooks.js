// Written by `session-memory install`, and removed by `session-memory uninstall`.
// Gives each session its project's context, and archives each turn.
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
 * By session. A tool may ask before every request, and an unchanged answer keeps the prompt cached.
 * @type {Map<string, Promise<string>>}
 */
const contexts = new Map();

/**
 * The context for a session that runs in `cwd`, which is empty where there is none.
 * @param {string} session
 * @param {string} cwd
 */
export function contextOf(session, cwd) {
  const context =
    contexts.get(session) ??
    run(COMMANDS.start, { cwd, session_id: session })
      .then((output) => String(JSON.parse(output).hookSpecificOutput.additionalContext ?? ""))
      .catch(() => "");
  contexts.set(session, context);
  return context;
}

export async function archiveTurn() {
  await run(COMMANDS.end, {});
}
