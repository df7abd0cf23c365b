// Finds the goals that attached sessions hold, in every plan of this home, and tells which session is which.

import { hasCode } from "../core/errors.ts";
import { partyOf } from "../core/goal/attached-claims.ts";
import type { AttachedParty, Goal, Plan } from "../core/plan/state.ts";
import type { Store } from "../store/store.ts";
import { markedPlans, unmarkPlan } from "./markers.ts";

export interface ClaimedGoal {
  plan: Plan;
  goal: Goal;
  holder: AttachedParty;
  checkout: string;
}

/** Removes the marker of a plan that has no claim. */
export async function findClaims(home: string, store: Store): Promise<ClaimedGoal[]> {
  const claims: ClaimedGoal[] = [];
  for (const id of markedPlans(home)) {
    try {
      const { plan } = await store.plans.read(id);
      const found = plan.goals.flatMap((goal) => {
        const { holder, checkout = "" } = goal.attachment ?? {};
        return holder ? { plan, goal, holder, checkout } : [];
      });
      if (found.length === 0) unmarkPlan(home, id);
      claims.push(...found);
    } catch (error) {
      if (hasCode(error, "NO_PLAN")) unmarkPlan(home, id);
      // Skip a damaged plan, so that the claims in other plans stay alive. `doctor` reports it.
      else if (!hasCode(error, "STORE_DAMAGED")) throw error;
    }
  }
  return claims;
}

/** The session is the goal's holder, or one of its delegates. */
export function isPartyTo(goal: Goal, session: string | undefined): boolean {
  return partyOf(goal, (party) => party.session === session) !== undefined;
}

/**
 * The MCP server knows only our session id, and a hook only the harness's. The hook also sees the result of `claim`,
 * so this sentence in that result tells it our id.
 */
export function sessionIdSentence(session: string): string {
  return `Your steadyhand session is ${session}.`;
}

export function findSessionId(text: string): string | undefined {
  return /Your steadyhand session is (\w+\.\w+)\./.exec(text)?.[1];
}
