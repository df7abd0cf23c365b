// Opens a session for a role: starts the agent's program in a checkout, with that role's tools.

import { randomUUID } from "node:crypto";
import type { Agent } from "../../agents/catalog.ts";
import { type AgentSession, failedToStart } from "../../agents/session.ts";
import type { Checkout } from "../../checkouts/held-checkout.ts";
import { publicId } from "../../core/plan/find-goals.ts";
import type { Role } from "../../core/plan/settings.ts";
import type { OwnerSession, Plan } from "../../core/plan/state.ts";
import type { TurnOutcome } from "../../core/turn-outcome.ts";
import { newMark } from "../../system/processes.ts";
import type { Uses } from "../context.ts";
import { type AgentContext, agentNamed } from "../logins/choose-agent.ts";
import { personaPreamble, type WithPersona } from "../prompts/persona-preamble.ts";
import { systemPrompt } from "../prompts/render.ts";
import { launchAgent } from "./launch.ts";

export type RoleContext = AgentContext & Uses<"self" | "fingerprints" | "fence" | "signal">;

export interface RoleSession {
  /** Our id for the session. A session that is resumed gets a new one, so the old tool server stays shut out. */
  id: string;
  agent: Agent;
  session: AgentSession;
  /** Its conversation has the goal's earlier turns, so it needs no hand-over. */
  knowsGoal: boolean;
  /** Only an owner speaks as the persona. */
  withPersona: WithPersona | null;
}

export interface FailedStart {
  id: string;
  outcome: TurnOutcome;
}

export interface RoleSessionRequest {
  role: Role;
  agent: string;
  checkout: Checkout;
  resume: OwnerSession | null;
}

/** A slow machine may need this long to start a program, however short `silenceSeconds` is. */
const START_SECONDS = { least: 30, most: 300 };

export async function openRoleSession(
  context: RoleContext,
  plan: Plan,
  { role, agent: name, checkout, resume }: RoleSessionRequest,
): Promise<RoleSession | FailedStart> {
  const { home, signal, holder, fence, self } = context;
  const id = randomUUID();
  const agent = agentNamed(context, name);
  if (!agent)
    return {
      id,
      outcome: failedToStart(`There is no agent named "${name}" any more. Add it to ${home}/config.json again.`),
    };

  const goal = publicId(fence.goal);
  const identity = {
    STEADYHAND_SESSION: id,
    STEADYHAND_PLAN: plan.id,
    STEADYHAND_ROLE: role,
    ...(goal && { STEADYHAND_GOAL: goal }),
  };
  const toolEnv = {
    ...identity,
    ...newMark(holder),
    ...(fence.goal && { STEADYHAND_GOAL: fence.goal }),
    STEADYHAND_HOME: home,
    STEADYHAND_EPOCH: String(fence.epoch),
    STEADYHAND_FINGERPRINTS: context.fingerprints,
  };
  const opening = await launchAgent(context, {
    agent,
    cwd: checkout.path,
    env: { ...checkout.env, ...identity },
    systemPrompt: systemPrompt(role),
    tools: { command: self.command, args: [...self.args, "tools"], env: toolEnv },
    resume: resume?.id ?? null,
    costSoFar: resume?.cost,
    startSeconds: Math.min(Math.max(plan.settings.limits.silenceSeconds, START_SECONDS.least), START_SECONDS.most),
    signal,
  });
  if ("outcome" in opening) return { id, outcome: opening.outcome };
  const { session } = opening;
  const withPersona = role === "owner" ? personaPreamble(home) : null;
  return { id, agent, session, knowsGoal: session.resumed, withPersona };
}
