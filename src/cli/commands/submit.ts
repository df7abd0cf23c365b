// submit: what the user changed in a checkout from `open` becomes a goal's work.

import { runInBackground } from "../../app/plans/run-plan.ts";
import { submitChanges } from "../../app/plans/submit-changes.ts";
import { hostFor } from "../../app/process/host.ts";
import { viewPlan } from "../../core/views/status.ts";
import { listOf } from "../../core/words.ts";
import { stripControl } from "../../system/text.ts";
import { describeOutcome } from "../describe.ts";
import { type Printing, print } from "../output.ts";
import { withPlan } from "../with-store.ts";

export function submit(
  goal: string | undefined,
  options: Printing & { plan?: string; message?: string },
): Promise<void> {
  return withPlan(options.plan, async ({ context, store, plan }) => {
    const request = { goal, message: options.message, cwd: context.cwd };
    const submitted = await submitChanges(hostFor(context, store), plan, request);
    const view = viewPlan(await runInBackground(context, store, plan.id));
    const said = [`${submitted.goal} takes your changes to ${listOf(submitted.paths)}.`, ...submitted.warnings];
    print(
      options,
      { ...view, submitted },
      (_, colors) => `${stripControl(said.join("\n"))}\n${describeOutcome(view, colors)}`,
    );
  });
}
