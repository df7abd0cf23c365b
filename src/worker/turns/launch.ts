// Starts an agent's program and opens a session in it, for a role, a chat or a small turn alike.

import { failedToStart, type Opening, openSession, type SessionOptions } from "../../agents/session.ts";
import { hasCode } from "../../core/errors.ts";
import { AdmittedTurn } from "../logins/admit-turn.ts";
import { type AgentContext, programOf } from "../logins/choose-agent.ts";

/** Installs the program if need be. What a failure shows of the login is stored, as a turn's would be. */
export async function launchAgent(
  context: AgentContext,
  options: Omit<SessionOptions, "program" | "holder">,
): Promise<Opening> {
  const { agent, signal } = options;
  try {
    const program = await programOf(context, agent, signal);
    const opening = await openSession({ ...options, program, holder: context.holder });
    if ("outcome" in opening) await new AdmittedTurn(context, agent).report(opening, signal);
    return opening;
  } catch (error) {
    if (!hasCode(error, "AGENT_INSTALL_FAILED", "NO_AGENT")) throw error;
    return { outcome: failedToStart(error.message) };
  }
}
