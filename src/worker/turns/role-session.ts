// Opens a session for a role: starts the agent's program in a checkout, with that role's tools.
//
// The start and the opening are two steps, so that a program can load while the work before its turn is still under way.

import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Agent } from "../../agents/catalog.ts";
import { loginOf } from "../../agents/login.ts";
import { type AgentSession, failedToStart } from "../../agents/session.ts";
import type { Checkout } from "../../checkouts/held-checkout.ts";
import { publicId } from "../../core/plan/find-goals.ts";
import type { Role } from "../../core/plan/settings.ts";
import type { OwnerSession, Plan } from "../../core/plan/state.ts";
import type { TurnOutcome } from "../../core/turn-outcome.ts";
import { makeArtifactsFolder, placeArtifactsFolder } from "../../proof/artifacts/folder.ts";
import { artifactsFolderOf } from "../checkouts.ts";
import type { Uses } from "../context.ts";
import { type AgentContext, agentNamed } from "../logins/choose-agent.ts";
import { personaPreamble, type WithPersona } from "../prompts/persona-preamble.ts";
import { systemPrompt } from "../prompts/render.ts";
import { placesOfOwner } from "./attachments.ts";
import { BackgroundWork } from "./background-work.ts";
import { launchAgent } from "./launch.ts";
import type { ToolContext } from "./role-tools.ts";
import { type SocketContext, ToolSocket } from "./tool-socket.ts";

export type StartContext = AgentContext & SocketContext;
export type RoleContext = StartContext & ToolContext & Uses<"signal">;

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

/** A program that has been told nothing yet. Call one of its two methods, once. */
export interface StartedProgram {
  /** False once it has failed, or the login that it may have read has been replaced. */
  isUsable(): boolean;
  open(context: RoleContext): Promise<RoleSession | FailedStart>;
  /** Resolves once its processes have ended. Never rejects. */
  cancel(): Promise<void>;
}

/** A slow machine may need this long to start a program, however short `silenceSeconds` is. */
const START_SECONDS = { least: 30, most: 300 };

/** `early` was started for this request ahead of its turn. If it fails to start, that may be why, so it does not count. */
export async function openRoleSession(
  context: RoleContext,
  plan: Plan,
  request: RoleSessionRequest,
  early: StartedProgram | null = null,
): Promise<RoleSession | FailedStart> {
  const opened = await early?.open(context);
  if (opened && !("outcome" in opened && opened.outcome.kind === "failed" && opened.outcome.reason === "start"))
    return opened;
  return (await startProgram(context, plan, context.fence.goal, request)).open(context);
}

/** `goalId` is that of the goal whose lease will open the session. It need not have started yet. */
export async function startProgram(
  starter: StartContext,
  plan: Plan,
  goalId: string | null,
  { role, agent: name, checkout, resume }: RoleSessionRequest,
): Promise<StartedProgram> {
  const id = randomUUID();
  const agent = agentNamed(starter, name);
  if (!agent) {
    const outcome = failedToStart(
      `There is no agent named "${name}" any more. Add it to ${starter.home}/config.json again.`,
    );
    return { isUsable: () => false, open: async () => ({ id, outcome }), cancel: async () => {} };
  }

  const goal = publicId(goalId);
  const identity = {
    STEADYHAND_SESSION: id,
    STEADYHAND_PLAN: plan.id,
    STEADYHAND_ROLE: role,
    ...(goal && { STEADYHAND_GOAL: goal }),
  };
  // An agent that runs a check itself needs the folder too.
  const artifacts = await placeArtifactsFolder(artifactsFolderOf(checkout));
  const tools = await ToolSocket.place(starter, join(checkout.privateFolder, "tools"));
  const login = loginOf(agent, starter.env);
  const loginAtStart = login.stamp();
  const stop = new AbortController();
  let goAhead = (): void => {};
  const launching = launchAgent(starter, {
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
    goAhead: new Promise((resolve) => {
      goAhead = resolve;
    }),
    startSeconds: Math.min(Math.max(plan.settings.limits.silenceSeconds, START_SECONDS.least), START_SECONDS.most),
    signal: stop.signal,
  });
  let hasEnded = false;
  const ended = Promise.allSettled([launching]).then(() => {
    hasEnded = true;
  });

  const cancel = async (): Promise<void> => {
    stop.abort();
    await ended;
    await tools.close().catch(() => {});
  };
  const open = async (context: RoleContext): Promise<RoleSession | FailedStart> => {
    const interrupt = (): void => stop.abort(context.signal.reason);
    if (context.signal.aborted) interrupt();
    context.signal.addEventListener("abort", interrupt);
    try {
      await makeArtifactsFolder(artifactsFolderOf(checkout));
      await tools.listen(context, {
        plan: plan.id,
        session: id,
        role,
        places: placesOfOwner(context, checkout, artifacts),
      });
      goAhead();
      const opening = await launching;
      if ("session" in opening) return roleSession(context, role, { id, agent, session: opening.session, tools });
      await tools.close();
      return { id, outcome: opening.outcome };
    } catch (error) {
      await cancel();
      throw error;
    } finally {
      context.signal.removeEventListener("abort", interrupt);
    }
  };
  return { isUsable: () => !hasEnded && login.stamp() === loginAtStart, open, cancel };
}

function roleSession(
  { home }: Uses<"home">,
  role: Role,
  parts: Pick<RoleSession, "id" | "agent" | "session" | "tools">,
): RoleSession {
  const { session, tools } = parts;
  session.afterClose = () => tools.close();
  const withPersona = role === "owner" ? personaPreamble(home) : null;
  const background = role === "owner" ? new BackgroundWork(session) : null;
  return { ...parts, knowsGoal: session.resumed, withPersona, background };
}
