// Makes sure, before the user walks away, that each role has an agent which starts and is signed in. No model is called.

import { Failure } from "../core/errors.ts";
import { isPlanning } from "../core/goals.ts";
import type { Plan } from "../core/plan.ts";
import { ROLES, type Role } from "../core/settings.ts";
import { explain } from "../core/waits.ts";
import { bullets } from "../core/words.ts";
import type { Checkout } from "../git/checkouts.ts";
import { agentNamed, candidate } from "./admission.ts";
import { inCheckout, prepare } from "./checks.ts";
import { Pass } from "./gate.ts";
import { seat } from "./seat.ts";
import type { Task } from "./shift.ts";

export function checkLogins(task: Task, plan: Plan): Promise<void> {
  return inCheckout(task, plan, "review", false, async (checkout) => {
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
  const seated = await seat(task, plan, { role, agent: name, checkout, resume: null });
  if ("session" in seated) return seated.session.close().then(() => null);
  task.signal.throwIfAborted();
  const { outcome } = seated;
  const agent = agentNamed(task, name);
  if (agent) await new Pass(task, agent, Date.now(), null).report({ outcome }, task.signal);
  return outcome.kind === "failed" && outcome.reason !== "limited" ? outcome.message : null;
}
