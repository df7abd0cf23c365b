// What the user should know before a plan's work begins, in the terminal and on the page.

import type { Agent } from "../../agents/catalog.ts";
import { liveGoals } from "../../core/plan/find-goals.ts";
import type { Plan } from "../../core/plan/state.ts";
import { describeUnmeasuredLimits } from "../plans/set-budget.ts";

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
