// merge: a plan's work into the user's branch, or into a pull request.

import { hostFor } from "../../app/process/host.ts";
import { Failure } from "../../core/errors.ts";
import { count, paragraphs, shortCommit } from "../../core/words.ts";
import { type MergeResult, mergePlan } from "../../delivery/merge.ts";
import type { MergeStyle } from "../../delivery/merge-commit.ts";
import { openPullRequest, type PullRequestResult } from "../../delivery/pull-request.ts";
import { stripControl } from "../../system/text.ts";
import { describeNotices } from "../describe.ts";
import { interruptible } from "../interruptible.ts";
import { type Printing, print } from "../output.ts";
import { progressPrinter } from "../progress.ts";
import { withPlan } from "../with-store.ts";

interface MergeOptions extends Printing, MergeStyle {
  through?: string;
  pr?: boolean;
}

const HOW = { fast_forwarded: "by a fast-forward to", merged: "as", squashed: "squashed as", rebased: "rebased up to" };

export function merge(id: string | undefined, options: MergeOptions): Promise<void> {
  const { through, squash, rebase, message } = options;
  if (options.pr && (squash || rebase || message !== undefined))
    throw new Failure("BAD_USAGE", "--pr makes no commit, so it takes no --squash, --rebase or --message.");
  return withPlan(id, ({ context, store, plan }) =>
    interruptible(async (signal) => {
      const host = hostFor(context, store, progressPrinter(options));
      const how = { cwd: context.cwd, through, squash, rebase, message, signal };
      const result = await (options.pr ? openPullRequest(context, host, plan, how) : mergePlan(host, plan, how));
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
    case "squashed":
    case "rebased":
    case "merged": {
      const how = HOW[result.outcome];
      const proof = result.checksPassed > 0 ? ` ${count(result.checksPassed, "check")} passed on it.` : "";
      return `Merged ${what} (${count(result.goals.length, "goal")}) into ${result.into}, ${how} ${shortCommit(result.commit)}.${proof}`;
    }
  }
}
