// steer note: the simplest write.

import { Failure } from "../../core/errors.ts";
import { print } from "../output.ts";
import { type ChangeOptions, withPlan } from "../with-store.ts";

export function note(text: string, options: ChangeOptions): Promise<void> {
  if (text.trim() === "") throw new Failure("BAD_USAGE", "The note is empty. Give its text.");
  return withPlan(options.plan, async ({ store, plan, by }) => {
    const { revision } = await store.plans.commit(plan.id, { type: "note", text, by }, options.key);
    print(options, { id: plan.id, revision }, () => `Noted in ${plan.id}, at revision ${revision}.`);
  });
}
