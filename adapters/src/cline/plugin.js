import { archiveTurn, contextOf } from "../plugin/hooks.js";

export default {
  name: "session-memory",
  manifest: { capabilities: ["hooks", "rules"] },

  /**
   * @param {{ registerRule(rule: { id: string, content: () => Promise<string> }): void }} api
   * @param {{ cwd?: string, workspaceInfo?: { rootPath: string }, session?: { sessionId?: string } }} host
   */
  setup(api, { cwd, workspaceInfo, session }) {
    const folder = cwd ?? workspaceInfo?.rootPath;
    if (folder) api.registerRule({ id: "session-memory", content: () => contextOf(session?.sessionId ?? "", folder) });
  },

  hooks: { afterRun: archiveTurn },
};
