// Runs the program in a throwaway home with a cleared environment, and a browser to look at it.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const REPOSITORY = fileURLToPath(new URL("../../..", import.meta.url));

export class World {
  root = realpathSync(mkdtempSync(join(tmpdir(), "session-memory-")));
  home = join(this.root, "home");
  env = { HOME: this.home, SESSION_MEMORY_HOME: join(this.root, "data"), PATH: process.env.PATH ?? "", TZ: "UTC" };
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #server;

  constructor(binary = process.env.BIN ?? join(REPOSITORY, "target/debug/session-memory")) {
    this.binary = binary;
    mkdirSync(this.home);
  }

  /** @param {string[]} args */
  run(...args) {
    const options = { env: this.env, cwd: this.root, maxBuffer: 2 ** 30 };
    return execFileSync(this.binary, args, { ...options, encoding: "utf8", stdio: "pipe" });
  }

  /** @param {string[]} args */
  json(...args) {
    return JSON.parse(this.run(...args, "--json"));
  }

  /**
   * Imports the logs and starts the server. Returns the address that it printed.
   * @param {string[]} args
   */
  async serve(port = "0", ...args) {
    this.run("sync");
    const options = { env: this.env, cwd: this.root };
    const server = spawn(this.binary, ["serve", "--port", port, ...args], {
      ...options,
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.#server = server;
    for await (const line of createInterface(server.stdout)) return new URL(line);
    throw new Error(`${this.binary} serve printed no address`);
  }

  async stop() {
    if (this.#server?.kill()) await once(this.#server, "exit");
    this.#server = undefined;
  }

  async remove() {
    await this.stop();
    rmSync(this.root, { recursive: true, maxRetries: 5 });
  }

  /** The Chromium that CHROMIUM names, or the one on PATH. The headless shell opens a page much faster. */
  launchBrowser() {
    const folders = this.env.PATH.split(delimiter);
    const onPath = ["chromium-headless-shell", "chromium"].flatMap((name) =>
      folders.map((folder) => join(folder, name)),
    );
    const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
    if (!executablePath) throw new Error("no chromium on PATH; install it, or set CHROMIUM to a browser's path");
    return chromium.launch({ executablePath, env: this.env });
  }
}
