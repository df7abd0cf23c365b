// verify: every check again, on the plan's branch.

import { hostFor } from "../../app/process/host.ts";
import { resultsOf } from "../../app/views/details.ts";
import { passed } from "../../core/proof/evidence.ts";
import { clip, count, describeEvidence, paragraphs, shortCommit } from "../../core/words.ts";
import { stripControl } from "../../system/text.ts";
import { verifyPlan } from "../../worker/checks/verify.ts";
import { interruptible } from "../interruptible.ts";
import { type Printing, print } from "../output.ts";
import { progressPrinter } from "../progress.ts";
import { withPlan } from "../with-store.ts";

export function verify(id: string | undefined, options: Printing): Promise<void> {
  return withPlan(id, ({ context, store, plan }) =>
    interruptible(async (signal) => {
      const host = hostFor(context, store, progressPrinter(options));
      const run = await verifyPlan(host, plan, signal);
      const checks = resultsOf(run).map(({ id, ...evidence }) => ({
        ...evidence,
        passed: passed(evidence),
        output: run.outputs[Number(id)] ?? "",
      }));
      const where = `${shortCommit(run.commit)} (${run.onBranch ? plan.branch.name : "the plan's tip; its branch does not exist"})`;
      const failures = checks.filter((check) => !check.passed);
      print(options, { id: plan.id, commit: run.commit, passed: run.passed, checks }, (_, colors) =>
        paragraphs(
          ...failures.map(
            (check) => `\n${stripControl(describeEvidence(check))}:\n${clip(check.output, 4000).trimEnd()}`,
          ),
          run.passed
            ? colors.green(`${count(checks.length, "check")} passed on ${where}.`)
            : colors.red(`${failures.length} of ${count(checks.length, "check")} did not pass on ${where}.`),
        ),
      );
      if (!run.passed) process.exitCode = 1;
    }),
  );
}
