// What the user is warned of as a plan's work begins, in the terminal and on the page.

import type { Agent } from "../../agents/catalog.ts";
import { isFinished, liveGoals } from "../../core/plan/find-goals.ts";
import type { Plan } from "../../core/plan/state.ts";
import type { Store } from "../../store/store.ts";
import { describeUnmeasuredLimits } from "../plans/set-budget.ts";

/** For one who did not see the plan begin. While a check is still waived, a notice tells of that. */
export async function warningsOf({ ledger }: Store, plan: Plan, agents: readonly Agent[]): Promise<string[]> {
  const isMended = plan.landed.length > 0 && plan.red?.length === 0;
  const [baseline] = isMended ? await ledger.recent(plan, null, ["baseline.passed", "baseline.red"], 1) : [];
  return [
    ...(baseline?.kind === "baseline.red" ? [baseline.text] : []),
    ...(isFinished(plan) ? [] : warningsAboutAgents(plan, agents)),
  ];
}

/** What the agents in the plan's roles cannot do for it. */
export function warningsAboutAgents(plan: Plan, agents: readonly Agent[]): string[] {
  const unchecked = liveGoals(plan)
    .flatMap(({ criteria }) => criteria)
    .filter(({ check }) => check === null).length;
  const which = unchecked === 1 ? "the criterion" : `the ${unchecked} criteria`;
  const unjudged = plan.settings.roles.reviewer.length === 0 && unchecked > 0;
  return [
    ...(unjudged ? [`There is no reviewer, so you will be asked to judge ${which} with no check.`] : []),
    ...describeUnmeasuredLimits(plan, agents),
  ];
}
