// Runs the checks on what the user is about to get, unless the plan's final run was on that very commit.

import { Failure } from "../core/errors.ts";
import type { RequiredCheck } from "../core/proof/evidence.ts";
import { asRequired, failuresIn, passed } from "../core/proof/evidence.ts";
import { clip, count, describeEvidence, paragraphs, shortCommit } from "../core/words.ts";
import { tryCommit } from "../worker/checks/verify.ts";
import type { Delivery } from "./prepare.ts";

const OUTPUT_SHOWN = 3000;

/**
 * Runs the checks on a commit of the user's repository, unless the plan's final run was on that very commit.
 * Returns how many passed, or rejects with CHECKS_FAILED. `refusal` says what will then not happen.
 */
export async function requireChecksPass(
  delivery: Delivery,
  commit: string,
  what: string,
  refusal: string,
): Promise<number> {
  const { runner, plan } = delivery;
  if (plan.phase.kind === "done" && commit === plan.final?.commit) return 0;
  const checks = await checksFor(delivery);
  if (checks.length === 0) return 0;
  runner.progress(`Running ${count(checks.length, "check")} on ${what}.`);
  await runner.mirror.adopt(commit, `${plan.id}/verified/${commit}`);
  const trial = await tryCommit(runner, plan, commit, checks);
  if (trial.passed) return trial.evidence.filter(passed).length;
  const failures = failuresIn(trial, checks).map((evidence) =>
    `${describeEvidence(evidence)}:\n${clip(trial.outputs[Number(evidence.id)] ?? "", OUTPUT_SHOWN)}`.trimEnd(),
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

/** A plan-wide check that was red on the base is owed only by the end, so part of a plan may still fail it. */
async function checksFor({ runner, plan, portion }: Delivery): Promise<RequiredCheck[]> {
  const checks = asRequired([...portion.checks, ...plan.settings.checks]);
  if (portion.through === null) return checks;
  const trees = await Promise.all([plan.base, portion.commit].map((commit) => runner.mirror.treeOf(commit)));
  for (const check of checks.filter(({ command }) => !portion.checks.includes(command))) {
    const seen = await Promise.all(trees.map((tree) => runner.store.evidence.latest(plan, check.command, tree)));
    check.waived = seen.every((evidence) => evidence && !passed(evidence));
    if (check.waived) runner.progress(`\`${check.command}\` has failed since the base, and need not pass yet.`);
  }
  return checks;
}
