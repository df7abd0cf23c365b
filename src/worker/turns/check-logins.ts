// Makes sure, before the user walks away, that each role has an agent which starts and is signed in.

import { knowsNoLogin } from "../../agents/inquire.ts";
import { type Candidate, describeCandidate } from "../../core/capacity/waits.ts";
import { Failure } from "../../core/errors.ts";
import { isPlanning } from "../../core/plan/find-goals.ts";
import { ROLES } from "../../core/plan/settings.ts";
import type { Plan } from "../../core/plan/state.ts";
import type { TurnOutcome } from "../../core/turn-outcome.ts";
import { bullets } from "../../core/words.ts";
import { inCheckout, prepareForAgent } from "../checkouts.ts";
import type { Uses } from "../context.ts";
import { candidateFor, programOf } from "../logins/choose-agent.ts";
import { openRoleSession, type RoleContext, type RoleSession, type RoleSessionRequest } from "./role-session.ts";
import { runTestTurn } from "./test-turn.ts";

export function checkLogins(
  context: RoleContext & Uses<"agentFiles" | "settingsStamp" | "mirror" | "masker">,
  plan: Plan,
): Promise<void> {
  return inCheckout(context, plan, { purpose: "review" }, async (checkout) => {
    await prepareForAgent(context, plan, checkout, { head: plan.tip });
    const problems = new Map<string, string | null>();
    for (const role of ROLES.filter((role) => role !== "planner" || isPlanning(plan))) {
      const agents = plan.settings.roles[role];
      const found: string[] = [];
      for (const agent of agents) {
        const request = { role, agent, checkout, resume: null };
        if (!problems.has(agent)) problems.set(agent, await problemOf(context, plan, request));
        const problem = problems.get(agent);
        if (!problem) break;
        found.push(problem);
      }
      if (agents.length === 0 || found.length < agents.length) continue;
      throw new Failure(
        "AGENT_UNAVAILABLE",
        `No agent can be the ${role}, so the plan was not left running:\n${bullets(found)}\n` +
          `Mend that, then run \`steadyhand resume ${plan.id} --detach\`.`,
      );
    }
  });
}

/** A limit or a hold is no problem: the plan waits for it. */
async function problemOf(context: RoleContext, plan: Plan, request: RoleSessionRequest): Promise<string | null> {
  const known = await candidateFor(context, request.agent, plan.budget.reserve);
  if (known.admission.kind === "ask") return describeCandidate(known);
  const opened = await openRoleSession(context, plan, request);
  const outcome = "session" in opened ? await tryOut(context, opened, known) : opened.outcome;
  context.signal.throwIfAborted();
  if (outcome.kind !== "failed" || outcome.reason === "limited") return null;
  // A session that does not even open may have a stale login behind it, which no wait mends.
  if (outcome.reason === "overloaded" && "session" in opened) return null;
  if (outcome.reason !== "signed_out") return outcome.message;
  const now = await candidateFor(context, request.agent, plan.budget.reserve);
  return now.admission.kind === "ask" ? describeCandidate(now) : outcome.message;
}

async function tryOut(context: RoleContext, { agent, session }: RoleSession, known: Candidate): Promise<TurnOutcome> {
  const { env, holder, signal } = context;
  await session.close();
  // Some programs open a session with no login, and refuse only the prompt. So one that says it has no login gets a turn.
  const program = await programOf(context, agent, signal);
  const doubtful = known.admission.kind !== "wait" && (await knowsNoLogin({ agent, program, env, holder, signal }));
  return doubtful ? (await runTestTurn(context, agent, signal)).outcome : { kind: "ended" };
}
