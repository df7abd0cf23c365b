// steer note: the simplest write.

import { askedBy } from "../../app/process/context.ts";
import { Failure } from "../../core/errors.ts";
import { type Printing, print } from "../output.ts";
import { withPlan } from "../with-store.ts";

interface NoteOptions extends Printing {
  plan?: string;
  key?: string;
}

export function note(text: string, options: NoteOptions): Promise<void> {
  if (text.trim() === "") throw new Failure("BAD_USAGE", "The note is empty. Give its text.");
  return withPlan(options.plan, async ({ context, store, plan }) => {
    const { revision } = await store.plans.commit(
      plan.id,
      { type: "note", text, by: askedBy(context, plan.id) },
      options.key,
    );
    print(options, { id: plan.id, revision }, () => `Noted in ${plan.id}, at revision ${revision}.`);
  });
}
