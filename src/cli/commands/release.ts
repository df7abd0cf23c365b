// release: ends an attached session's claim.

import { requireUser } from "../../app/context.ts";
import { Failure } from "../../core/errors.ts";
import { goalOf } from "../../core/goals.ts";
import { viewPlan } from "../../core/status.ts";
import { type Printing, print } from "../output.ts";
import { withPlan } from "../with-store.ts";

export function release(goal: string | undefined, options: Printing & { plan?: string }): Promise<void> {
  return withPlan(options.plan, async ({ context, store, plan }) => {
    requireUser(context, plan.id, "release a claim");
    const goals = goal === undefined ? plan.goals : [goalOf(plan, goal)];
    const claims = goals.flatMap(({ id, attachment }) =>
      attachment?.holder ? { id, session: attachment.holder.session } : [],
    );
    if (claims.length === 0)
      throw new Failure("WRONG_STATE", `No session has a claim on ${goal ?? `a goal of ${plan.id}`}.`);
    for (const { id, session } of claims) await store.plans.attached(plan.id, id, session, { kind: "release" });
    const now = await store.plans.read(plan.id);
    print(
      options,
      viewPlan(now.plan, now.revision, now.driven),
      () => `Released ${claims.map(({ id }) => id).join(", ")}. Your files are as they were.`,
    );
  });
}
