// release: ends an attached session's claim.

import { requireUser } from "../../app/context.ts";
import { releaseClaims } from "../../app/release.ts";
import { viewPlan } from "../../core/status.ts";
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
