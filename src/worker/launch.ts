// Starts an agent's program and opens a session in it, for a role, a chat or a small turn alike.

import { failedToStart, type Opening, openSession, type SessionOptions } from "../agents/session.ts";
import { hasCode } from "../core/errors.ts";
import { programOf } from "./admission.ts";
import { Pass } from "./gate.ts";
import type { Holding } from "./shift.ts";

/** Installs the program if need be. What a failure shows of the login is stored, as a turn's would be. */
export async function launch(holding: Holding, options: Omit<SessionOptions, "program" | "holder">): Promise<Opening> {
  const { agent, signal } = options;
  try {
    const program = await programOf(holding, agent, signal);
    const opening = await openSession({ ...options, program, holder: holding.holder });
    if ("outcome" in opening) await new Pass(holding, agent).report(opening, signal);
    return opening;
  } catch (error) {
    if (!hasCode(error, "AGENT_INSTALL_FAILED", "NO_AGENT")) throw error;
    return { outcome: failedToStart(error.message) };
  }
}
