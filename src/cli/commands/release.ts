// release: ends an attached session's claim.

import { viewPlan } from "../../core/views/status.ts";
import { type Printing, print } from "../output.ts";
import { withPlan } from "../with-store.ts";

export function release(goal: string | undefined, options: Printing & { plan?: string }): Promise<void> {
  return withPlan(options.plan, async ({ store, plan, by }) => {
    const command = { type: "releaseClaims", goal: goal ?? null, by } as const;
    const { entries } = await store.plans.commit(plan.id, command);
    const released = entries.flatMap((entry) => (entry.kind === "claim.ended" ? entry.goal : []));
    const now = await store.plans.read(plan.id);
    print(options, viewPlan(now), () => `Released ${released.join(", ")}. Your files are as they were.`);
  });
}
