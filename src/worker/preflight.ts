// Makes sure, before the user walks away, that each role has an agent which starts and is signed in.

import { knowsNoLogin } from "../agents/auth-status.ts";
import { Failure } from "../core/errors.ts";
import { isPlanning } from "../core/goals.ts";
import type { Plan } from "../core/plan.ts";
import { ROLES, type Role } from "../core/settings.ts";
import type { TurnOutcome } from "../core/turn.ts";
import { type Candidate, explain } from "../core/waits.ts";
import { bullets } from "../core/words.ts";
import type { Checkout } from "../git/checkout.ts";
import { candidate, programOf } from "./admission.ts";
import { inCheckout, prepare } from "./checks.ts";
import { seat } from "./seat.ts";
import type { Task } from "./shift.ts";
import { smallTurn } from "./small-turn.ts";

export function checkLogins(task: Task, plan: Plan): Promise<void> {
  return inCheckout(task, plan, { purpose: "review" }, async (checkout) => {
    await prepare(task, plan, checkout, { head: plan.tip });
    const problems = new Map<string, string | null>();
    for (const role of ROLES.filter((role) => role !== "planner" || isPlanning(plan))) {
      const agents = plan.settings.roles[role];
      const found: string[] = [];
      for (const agent of agents) {
        if (!problems.has(agent)) problems.set(agent, await problemOf(task, plan, role, agent, checkout));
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
async function problemOf(task: Task, plan: Plan, role: Role, name: string, checkout: Checkout): Promise<string | null> {
  const known = await candidate(task, name, plan.budget.reserve);
  if (known.admission.kind === "ask") return explain(known);
  const outcome = await tryOut(task, plan, role, known, checkout);
  task.signal.throwIfAborted();
  if (outcome.kind !== "failed" || outcome.reason === "limited" || outcome.reason === "overloaded") return null;
  if (outcome.reason !== "signed_out") return outcome.message;
  const now = await candidate(task, name, plan.budget.reserve);
  return now.admission.kind === "ask" ? explain(now) : outcome.message;
}

async function tryOut(task: Task, plan: Plan, role: Role, known: Candidate, checkout: Checkout): Promise<TurnOutcome> {
  const { env, holder, signal } = task;
  const seated = await seat(task, plan, { role, agent: known.agent, checkout, resume: null });
  if (!("session" in seated)) return seated.outcome;
  const { agent, session } = seated;
  await session.close();
  // Some programs open a session with no login, and refuse only the prompt. So one that says it has no login gets a turn.
  const program = await programOf(task, agent, signal);
  const doubtful = known.admission.kind !== "wait" && (await knowsNoLogin({ agent, program, env, holder, signal }));
  return doubtful ? (await smallTurn(task, agent, signal)).outcome : { kind: "ended" };
}
