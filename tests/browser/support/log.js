// Writes a conversation as Claude Code would log it.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const FIRST_START = Date.parse("2026-03-02T09:00:00Z");
const DAY = 86_400_000;

export class Log {
  /** @type {string[]} */
  #lines = [];
  #common;
  #clock;
  #path;

  /**
   * @param {number} number tells sessions apart; each starts a day after the one before
   * @param {string} cwd
   * @param {{branch?: string, subagent?: string}} [options] with `subagent`, a subagent of that number's session
   */
  constructor(number, cwd, { branch = "main", subagent } = {}) {
    this.id = `${String(number).padStart(8, "0")}-0000-4000-8000-000000000000`;
    const delegated = subagent ? { isSidechain: true, agentId: subagent } : {};
    this.#common = { sessionId: this.id, cwd, gitBranch: branch, ...delegated };
    this.#clock = FIRST_START + number * DAY + (subagent ? 500 : 0);
    const name = subagent ? `${this.id}/subagents/agent-${subagent}` : this.id;
    this.#path = `.claude/projects/${cwd.replace(/\W/g, "-")}/${name}.jsonl`;
  }

  /** @param {string} text */
  prompt(text) {
    return this.turn("user", text);
  }

  /** @param {string} text */
  reply(text) {
    return this.turn("assistant", [{ type: "text", text }]);
  }

  /**
   * @param {string} command
   * @param {string} output
   */
  run(command, output, exitCode = 0) {
    return this.call("Bash", { command }, exitCode ? `Exit code ${exitCode}\n${output}` : output, exitCode !== 0);
  }

  /** @param {string[]} pending */
  todos(...pending) {
    return this.call("TodoWrite", { todos: pending.map((content) => ({ content, status: "pending" })) }, "Updated.");
  }

  /**
   * @param {string} name
   * @param {object} input
   * @param {string} content
   */
  call(name, input, content, isError = false) {
    const id = `call_${this.#nextId()}`;
    this.turn("assistant", [{ type: "tool_use", id, name, input }]);
    return this.turn("user", [{ type: "tool_result", tool_use_id: id, content, is_error: isError }]);
  }

  /**
   * A prompt, a command with its output and a reply, for each number from `first` to `last`.
   * @param {number} first
   * @param {number} last
   */
  rounds(first, last) {
    for (let round = first; round <= last; round++) {
      this.prompt(`Check batch ${round}.`).run(`check --batch ${round}`, "row is valid\n".repeat(20));
      this.reply(`Batch ${round} is **valid**:\n\n- no gaps\n- no \`null\` dates`);
    }
    return this;
  }

  /**
   * @param {"user" | "assistant"} role
   * @param {unknown} content
   * @param {object} [more] fields of the record
   */
  turn(role, content, more = {}) {
    const [uuid, timestamp] = [this.#nextId(), new Date(this.#clock).toISOString()];
    const message = { id: `msg_${uuid}`, role, content };
    this.#lines.push(`${JSON.stringify({ type: role, uuid, timestamp, ...this.#common, message, ...more })}\n`);
    this.#clock += 1000;
    return this;
  }

  /**
   * Starts with a copy of another session's records, as a fork does.
   * @param {Log} original
   */
  copying(original) {
    for (const line of original.#lines)
      this.#lines.push(`${JSON.stringify({ ...JSON.parse(line), ...this.#common })}\n`);
    return this;
  }

  /** @param {string} text written as it is, such as a line that is no JSON */
  raw(text) {
    this.#lines.push(text);
    return this;
  }

  /** @param {string | Date} time of the next record */
  at(time) {
    this.#clock = new Date(time).getTime();
    return this;
  }

  /**
   * @param {string} home
   * @returns {string} the file
   */
  save(home) {
    return write(join(home, this.#path), this.#lines.join(""));
  }

  #nextId() {
    return `${this.id.slice(0, 8)}${this.#common.agentId ?? ""}-${this.#lines.length}`;
  }
}

/**
 * A Codex session of one prompt and some finished items.
 * @param {string} id a UUID
 * @param {string} cwd
 * @param {string} prompt
 * @param {object[]} records each a type and a payload
 */
export function codexLog(id, cwd, prompt, ...records) {
  const start = [
    { type: "session_meta", payload: { id, cwd } },
    { type: "event_msg", payload: { type: "user_message", message: prompt } },
  ];
  const line = (/** @type {object} */ record) =>
    `${JSON.stringify({ timestamp: "2026-03-01T09:00:00Z", ...record })}\n`;
  const path = `.codex/sessions/2026/03/01/rollout-2026-03-01T09-00-00-${id}.jsonl`;
  return {
    id,
    save: (/** @type {string} */ home) => write(join(home, path), [...start, ...records].map(line).join("")),
  };
}

/**
 * @param {string} file
 * @param {string} text
 */
export function write(file, text) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}
