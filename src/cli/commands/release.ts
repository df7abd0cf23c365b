// release: ends an attached session's claim.

import { releaseClaims } from "../../app/plans/release-claims.ts";
import { requireUser } from "../../app/process/context.ts";
import { viewPlan } from "../../core/views/status.ts";
import { type Printing, print } from "../output.ts";
import { withPlan } from "../with-store.ts";

export function release(goal: string | undefined, options: Printing & { plan?: string }): Promise<void> {
  return withPlan(options.plan, async ({ context, store, plan }) => {
    requireUser(context, plan.id, "release a claim");
    const released = await releaseClaims(store, plan, goal);
    const now = await store.plans.read(plan.id);
    print(options, viewPlan(now), () => `Released ${released.join(", ")}. Your files are as they were.`);
  });
}
