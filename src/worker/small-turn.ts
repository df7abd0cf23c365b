// One tiny turn outside any plan: to test an agent, or to start its login's usage window.

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Agent } from "../agents/catalog.ts";
import { type Program, resolveProgram } from "../agents/install.ts";
import { openSession } from "../agents/session.ts";
import type { TurnResult } from "../agents/turn.ts";
import { hasCode } from "../core/errors.ts";
import { UNKNOWN_USAGE } from "../core/turn.ts";
import { createMasker } from "../system/secrets.ts";
import { Pass } from "./gate.ts";
import { agentSecrets, type Holding } from "./shift.ts";

const PROMPT = "Reply with the one word: ready. Use no tool.";
const SECONDS = 240;

/** The caller has decided that the turn may start. What it shows of the login is stored like any other turn's. */
export async function smallTurn(holding: Holding, agent: Agent, signal: AbortSignal): Promise<TurnResult> {
  const { home, env, holder, notice } = holding;
  let program: Program;
  try {
    program = await resolveProgram(agent, { home, env, signal, progress: notice });
  } catch (error) {
    if (!hasCode(error, "AGENT_INSTALL_FAILED", "NO_AGENT")) throw error;
    return { outcome: { kind: "failed", reason: "start", message: error.message }, usage: UNKNOWN_USAGE };
  }
  const cwd = await mkdtemp(join(tmpdir(), "steadyhand-turn-"));
  const pass = new Pass(holding, agent, Date.now(), null);
  let result: TurnResult;
  try {
    const request = { agent, program, cwd, env, holder, signal, systemPrompt: "", tools: null, resume: null };
    const opened = await openSession({ ...request, startSeconds: SECONDS });
    if ("outcome" in opened) {
      result = { ...opened, usage: UNKNOWN_USAGE };
      await pass.report(result, signal);
    } else {
      const limits = { silenceSeconds: SECONDS, turnSeconds: SECONDS, signal, onEvent: () => {} };
      result = await pass.prompt(opened.session, PROMPT, limits).finally(() => opened.session.close());
    }
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
  const { outcome } = result;
  if (outcome.kind !== "failed") return result;
  return { ...result, outcome: { ...outcome, message: createMasker(agentSecrets(holding)).clean(outcome.message) } };
}
