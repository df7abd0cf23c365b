// Ends the claims of attached sessions, at the user's word.

import { Failure } from "../../core/errors.ts";
import { goalOf } from "../../core/plan/find-goals.ts";
import type { Plan } from "../../core/plan/state.ts";
import type { Store } from "../../store/store.ts";

/** The claim on `goal` or, with none named, every claim. Returns the ids of the goals that had one. */
export async function releaseClaims(store: Store, plan: Plan, goal: string | undefined): Promise<string[]> {
  const goals = goal === undefined ? plan.goals : [goalOf(plan, goal)];
  const claims = goals.flatMap(({ id, attachment }) =>
    attachment?.holder ? { id, session: attachment.holder.session } : [],
  );
  if (claims.length === 0)
    throw new Failure("WRONG_STATE", `No session has a claim on ${goal ?? `a goal of ${plan.id}`}.`);
  for (const { id, session } of claims) await store.plans.attached(plan.id, id, session, { kind: "release" });
  return claims.map(({ id }) => id);
}
