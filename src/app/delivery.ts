// What a merge and a pull request share: which commit the user gets, and the proof that it needs first.

import { Failure, messageOf } from "../core/errors.ts";
import { noticesOf } from "../core/notices.ts";
import type { Notice, Plan } from "../core/plan.ts";
import { type Portion, portionOf } from "../core/portion.ts";
import { failuresIn, passed, type RequiredCheck, required } from "../core/proof.ts";
import { clip, count, describeEvidence, paragraphs, short } from "../core/words.ts";
import { look } from "../git/files.ts";
import { giveObjectsToUser } from "../git/lfs.ts";
import { findRepository, userGit } from "../git/repository.ts";
import { fetchObjects } from "../git/transfer.ts";
import type { Runner } from "../worker/checks.ts";
import { type Host, withShift } from "../worker/shift.ts";
import { findBranch, tryCommit } from "../worker/verify.ts";
import { requireUser } from "./context.ts";

export interface DeliveryOptions {
  /** Anywhere in the checkout that is to get the work. */
  cwd: string;
  through?: string;
  signal: AbortSignal;
}

export interface Delivery {
  runner: Runner;
  plan: Plan;
  /** Of the user's checkout. */
  root: string;
  portion: Portion;
  /** The portion's commit, or where the user has since put the plan's branch. Their repository has it. */
  commit: string;
  /** The branch if that is at `commit`, else a short id. */
  name: string;
  /** What the user would not expect. */
  warnings: string[];
  /** Those of the whole plan, and of the goals that are taken. */
  notices: Notice[];
}

const OUTPUT_SHOWN = 3000;

export async function withDelivery<T>(
  host: Host,
  stored: Plan,
  { cwd, through, signal }: DeliveryOptions,
  work: (delivery: Delivery) => Promise<T>,
): Promise<T> {
  requireUser({ cwd, env: host.env, home: host.home }, stored.id, "merge a plan");
  const portion = portionOf(stored, through);
  const here = await findRepository(cwd);
  if (here.id !== stored.repo.id) {
    throw new Failure("BAD_USAGE", `Plan ${stored.id} belongs to ${stored.repo.path}. Merge it from there.`);
  }
  // The worktree that the plan was made in may have been removed since, or be on another machine.
  const plan = look(stored.repo.path) && !here.origin ? stored : { ...stored, repo: here };
  const branch = plan.branch.name;
  return withShift(host, plan, async (shift) => {
    const { tip, changed } = await findBranch(shift.mirror, plan);
    const commit = (portion.through === null && changed) || portion.commit;
    const warnings = portion.outdated.map((id) => `${id} was sent back after it landed. Its later work is left out.`);
    if (changed) {
      const fate = commit === tip ? "It is taken as it is now." : "Those changes are left out.";
      warnings.push(`${branch} was changed outside the plan. ${fate}`);
    }
    await giveObjectsToUser(shift.mirror, commit, plan.base);
    if (commit !== tip || here.origin) await fetchObjects(userGit(here.path, shift.holder), shift.mirror.path, commit);
    const name = commit === tip ? branch : commit.slice(0, 12);
    const notices = noticesOf(plan).filter(
      ({ goal }) => goal === null || portion.through === null || portion.goals.includes(goal),
    );
    return work({ runner: { ...shift, signal }, plan, root: here.path, portion, commit, name, warnings, notices });
  });
}

/**
 * Runs the checks on a commit of the user's repository, unless the plan's final run was on that very commit.
 * Returns how many passed, or rejects with CHECKS_FAILED. `refusal` says what will then not happen.
 */
export async function prove(delivery: Delivery, commit: string, what: string, refusal: string): Promise<number> {
  const { runner, plan } = delivery;
  if (plan.phase.kind === "done" && commit === plan.final?.commit) return 0;
  const checks = await checksFor(delivery);
  if (checks.length === 0) return 0;
  runner.notice(`Running ${count(checks.length, "check")} on ${what}.`);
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
      `\`git switch --detach ${short(commit)}\` shows what was checked. Commit a fix to your branch or to ` +
        `${plan.branch.name}, and merge again.`,
    ),
  );
}

/** A plan-wide check that was red on the base is owed only by the end, so part of a plan may still fail it. */
async function checksFor({ runner, plan, portion }: Delivery): Promise<RequiredCheck[]> {
  const checks = required([...portion.checks, ...plan.settings.checks]);
  if (portion.through === null) return checks;
  const trees = await Promise.all([plan.base, portion.commit].map((commit) => runner.mirror.treeOf(commit)));
  for (const check of checks.filter(({ command }) => !portion.checks.includes(command))) {
    const seen = await Promise.all(trees.map((tree) => runner.store.evidence.latest(plan, check.command, tree)));
    check.waived = seen.every((evidence) => evidence && !passed(evidence));
    if (check.waived) runner.notice(`\`${check.command}\` has failed since the base, and need not pass yet.`);
  }
  return checks;
}

/** What `text` tells of has happened, so a store that cannot take it is only a warning. */
export async function record({ runner, plan, warnings }: Delivery, text: string): Promise<void> {
  await runner.store.plans
    .commit(plan.id, { type: "note", text })
    .catch((error: unknown) => warnings.push(`The ledger has no entry for this: ${messageOf(error)}`));
}
