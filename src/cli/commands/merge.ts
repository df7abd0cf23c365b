// merge: a plan's work into the user's branch, or into a pull request.

import { hostFor } from "../../app/process/host.ts";
import { count, paragraphs, shortCommit } from "../../core/words.ts";
import { type MergeResult, mergePlan } from "../../delivery/merge.ts";
import { openPullRequest, type PullRequestResult } from "../../delivery/pull-request.ts";
import { stripControl } from "../../system/text.ts";
import { describeNotices } from "../describe.ts";
import { interruptible } from "../interruptible.ts";
import { type Printing, print } from "../output.ts";
import { progressPrinter } from "../progress.ts";
import { withPlan } from "../with-store.ts";

interface MergeOptions extends Printing {
  through?: string;
  pr?: boolean;
}

export function merge(id: string | undefined, options: MergeOptions): Promise<void> {
  return withPlan(id, ({ context, store, plan }) =>
    interruptible(async (signal) => {
      const host = hostFor(context, store, progressPrinter(options));
      const deliver = options.pr ? openPullRequest : mergePlan;
      const result = await deliver(host, plan, { cwd: context.cwd, through: options.through, signal });
      print(options, result, (_, colors) =>
        paragraphs(
          [colors.green(stripControl(describe(result))), ...result.warnings.map(stripControl)].join("\n"),
          describeNotices(result.notices, colors),
        ),
      );
    }),
  );
}

function describe(result: MergeResult | PullRequestResult): string {
  const what = result.through ? `${result.id} through ${result.through}` : result.id;
  switch (result.outcome) {
    case "opened":
      return `Opened a pull request for ${what}: ${result.url}`;
    case "updated":
      return `Pushed ${what} to the pull request that was open already: ${result.url}`;
    case "already_merged":
      return `${what} is already merged into ${result.into}. Nothing changed.`;
    case "fast_forwarded":
    case "merged": {
      const how = result.outcome === "merged" ? "as" : "by a fast-forward to";
      const proof = result.checksPassed > 0 ? ` ${count(result.checksPassed, "check")} passed on it.` : "";
      return `Merged ${what} (${count(result.goals.length, "goal")}) into ${result.into}, ${how} ${shortCommit(result.commit)}.${proof}`;
    }
  }
}
