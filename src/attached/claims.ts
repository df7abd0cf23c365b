// Finds the goals that attached sessions hold, in every plan of this home.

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

export async function findClaims(home: string, store: Store): Promise<ClaimedGoal[]> {
  const claims: ClaimedGoal[] = [];
  for (const id of markedPlans(home)) {
    try {
      claims.push(...(await claimsIn(home, store, id)));
    } catch (error) {
      // Skip a damaged plan, so that the claims in other plans stay alive. `doctor` reports it.
      if (!hasCode(error, "STORE_DAMAGED")) throw error;
    }
  }
  return claims;
}

/** Removes the plan's marker if it has no claim. */
async function claimsIn(home: string, store: Store, id: string): Promise<ClaimedGoal[]> {
  const reading = await store.plans
    .read(id)
    .catch((error: unknown) => (hasCode(error, "NO_PLAN") ? null : Promise.reject(error)));
  const found = (reading?.plan.goals ?? []).flatMap((goal) => {
    const { holder, checkout = "" } = goal.attachment ?? {};
    return reading && holder ? { plan: reading.plan, goal, holder, checkout } : [];
  });
  if (found.length === 0) unmarkPlan(home, id);
  return found;
}

/** The session is the goal's holder, or one of its delegates. */
export function isPartyTo(goal: Goal, session: string | undefined): boolean {
  return partyOf(goal, (party) => party.session === session) !== undefined;
}
