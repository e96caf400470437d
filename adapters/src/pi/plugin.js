import { archiveTurn, contextOf } from "../plugin/hooks.js";

/**
 * @typedef {{ cwd: string, sessionManager: { getSessionId(): string } }} Session
 * @typedef {{ systemPrompt: string }} Prompt
 * @param {{
 *   on(event: "before_agent_start", handler: (prompt: Prompt, session: Session) => Promise<Prompt | undefined>): void,
 *   on(event: "agent_end", handler: () => Promise<void>): void,
 * }} pi
 */
export default function (pi) {
  pi.on("before_agent_start", async ({ systemPrompt }, { cwd, sessionManager }) => {
    const text = await contextOf(sessionManager.getSessionId(), cwd);
    return text ? { systemPrompt: `${systemPrompt}\n\n${text}` } : undefined;
  });
  pi.on("agent_end", archiveTurn);
}
