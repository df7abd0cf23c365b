// Opens a session for a role: starts the agent's program in a checkout, with that role's tools.

import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Agent } from "../../agents/catalog.ts";
import { type AgentSession, failedToStart } from "../../agents/session.ts";
import type { Checkout } from "../../checkouts/held-checkout.ts";
import { publicId } from "../../core/plan/find-goals.ts";
import type { Role } from "../../core/plan/settings.ts";
import type { OwnerSession, Plan } from "../../core/plan/state.ts";
import type { TurnOutcome } from "../../core/turn-outcome.ts";
import { makeArtifactsFolder } from "../../proof/artifacts/folder.ts";
import { artifactsFolderOf } from "../checkouts.ts";
import type { Uses } from "../context.ts";
import { type AgentContext, agentNamed } from "../logins/choose-agent.ts";
import { personaPreamble, type WithPersona } from "../prompts/persona-preamble.ts";
import { systemPrompt } from "../prompts/render.ts";
import { placesOfOwner } from "./attachments.ts";
import { BackgroundWork } from "./background-work.ts";
import { launchAgent } from "./launch.ts";
import { type SocketContext, ToolSocket } from "./tool-socket.ts";

export type RoleContext = AgentContext & SocketContext & Uses<"signal">;

export interface RoleSession {
  /** Our id for the session. A session that is resumed gets a new one, so the old relay stays shut out. */
  id: string;
  agent: Agent;
  session: AgentSession;
  tools: ToolSocket;
  /** Its conversation has the goal's earlier turns, so it needs no hand-over. */
  knowsGoal: boolean;
  /** Only an owner speaks as the persona. */
  withPersona: WithPersona | null;
  /** Only an owner's is waited for. */
  background: BackgroundWork | null;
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
  const { home, signal, fence } = context;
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
  // An agent that runs a check itself needs the folder too.
  const artifacts = await makeArtifactsFolder(artifactsFolderOf(checkout));
  const tools = await ToolSocket.open(
    context,
    { plan: plan.id, session: id, role, places: placesOfOwner(context, checkout, artifacts) },
    join(checkout.privateFolder, "tools"),
  );
  const opening = await launchAgent(context, {
    agent,
    cwd: checkout.path,
    privateFolder: checkout.privateFolder,
    env: { ...checkout.env, ...identity, STEADYHAND_ARTIFACTS: artifacts },
    writes: [artifactsFolderOf(checkout)],
    systemPrompt: systemPrompt(role),
    tools: tools.relay,
    socket: tools,
    resume: resume?.id ?? null,
    costSoFar: resume?.cost,
    startSeconds: Math.min(Math.max(plan.settings.limits.silenceSeconds, START_SECONDS.least), START_SECONDS.most),
    signal,
  }).catch((error: unknown) => tools.close().then(() => Promise.reject(error)));
  if ("outcome" in opening) {
    await tools.close();
    return { id, outcome: opening.outcome };
  }
  const { session } = opening;
  session.afterClose = () => tools.close();
  const withPersona = role === "owner" ? personaPreamble(home) : null;
  const background = role === "owner" ? new BackgroundWork(session) : null;
  return { id, agent, session, tools, knowsGoal: session.resumed, withPersona, background };
}
