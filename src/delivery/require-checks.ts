// Runs the checks on what the user is about to get, unless the plan's final run was on that very commit.

import { Failure } from "../core/errors.ts";
import { failuresIn, passed } from "../core/proof/evidence.ts";
import { deliveryRun } from "../core/proof/runs.ts";
import type { Evidence } from "../core/proof/state.ts";
import { clip, count, describeEvidence, paragraphs, shortCommit } from "../core/words.ts";
import { performForUser } from "../worker/checks/verify.ts";
import type { Delivery } from "./prepare.ts";

const OUTPUT_SHOWN = 3000;

/**
 * `commit` is in the user's repository.
 * Returns how many passed, or rejects with CHECKS_FAILED. `refusal` says what will then not happen.
 */
export async function requireChecksPass(
  delivery: Delivery,
  commit: string,
  what: string,
  refusal: string,
): Promise<number> {
  const { context, plan, part } = delivery;
  const owed = deliveryRun(plan, part, commit, await resultsSoFar(delivery));
  if (!owed) return 0;
  for (const { command } of owed.checks.filter(({ waived }) => waived)) {
    context.progress(`\`${command}\` has failed since the base, and need not pass yet.`);
  }
  context.progress(`Running ${count(owed.checks.length, "check")} on ${what}.`);
  await context.mirror.adopt(commit, `${plan.id}/verified/${commit}`);
  const run = await performForUser(context, plan, owed);
  if (run.passed) return run.evidence.filter(passed).length;
  const failures = failuresIn(run, owed.checks).map((evidence) =>
    `${describeEvidence(evidence)}:\n${clip(run.outputs[Number(evidence.id)] ?? "", OUTPUT_SHOWN)}`.trimEnd(),
  );
  throw new Failure(
    "CHECKS_FAILED",
    paragraphs(
      `${refusal} The checks do not pass on ${what}.`,
      ...failures,
      `\`git switch --detach ${shortCommit(commit)}\` shows what was checked. Commit a fix to your branch or to ` +
        `${plan.branch.name}, and merge again.`,
    ),
  );
}

/** The last result of each plan-wide check on the base, and on the part that is taken. */
async function resultsSoFar({ context, plan, part }: Delivery): Promise<Map<string, (Evidence | null)[]>> {
  const trees = await Promise.all([plan.base, part.commit].map((commit) => context.mirror.treeOf(commit)));
  const resultsOf = (command: string): Promise<(Evidence | null)[]> =>
    Promise.all(trees.map((tree) => context.store.evidence.latest(plan, command, tree)));
  return new Map(
    await Promise.all(plan.settings.checks.map(async (command) => [command, await resultsOf(command)] as const)),
  );
}
