import { archiveTurn, contextOf } from "../plugin/hooks.js";

export default {
  id: "session-memory",

  /**
   * OpenCode 1 and Kilo.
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
      if (event.type === "session.idle") await archiveTurn();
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
        if (type.startsWith("session.execution.") && !type.endsWith(".started")) await archiveTurn();
      }
    };
    archiveTurns().catch(() => {});
  },
};
