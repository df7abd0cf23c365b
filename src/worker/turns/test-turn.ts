// One tiny turn outside any plan: to test an agent, or to start its login's usage window.

import type { Agent } from "../../agents/catalog.ts";
import type { TurnResult } from "../../agents/turn.ts";
import { UNKNOWN_USAGE } from "../../core/turn-outcome.ts";
import { createMasker } from "../../system/secrets/masking.ts";
import { agentSecrets } from "../host.ts";
import { AdmittedTurn } from "../logins/admit-turn.ts";
import type { AgentContext } from "../logins/choose-agent.ts";
import { launchAgent, withScratchWorkplace } from "./launch.ts";
import { maskOutcome } from "./transcript.ts";

const PROMPT = "Reply with the one word: ready. Use no tool.";
const SECONDS = 240;

/** The caller has decided that the turn may start. What it shows of the login is stored like any other turn's. */
export async function runTestTurn(context: AgentContext, agent: Agent, signal: AbortSignal): Promise<TurnResult> {
  const result = await withScratchWorkplace(async (place): Promise<TurnResult> => {
    const request = { agent, ...place, env: context.env, signal, systemPrompt: "", tools: null, resume: null };
    const admitted = new AdmittedTurn(context, agent);
    const opening = await launchAgent(context, { ...request, startSeconds: SECONDS });
    if ("outcome" in opening) return { ...opening, usage: UNKNOWN_USAGE };
    const limits = { silenceSeconds: SECONDS, turnSeconds: SECONDS, signal, onEvent: () => {} };
    return admitted.prompt(opening.session, PROMPT, limits).finally(() => opening.session.close());
  });
  return { ...result, outcome: maskOutcome(createMasker(agentSecrets(context)), result.outcome) };
}
