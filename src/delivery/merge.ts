// Brings a plan's work into the branch that the user has checked out: all of it, or nothing.

import { askedBy } from "../app/process/context.ts";
import { Failure } from "../core/errors.ts";
import type { Plan } from "../core/plan/state.ts";
import { requireUser } from "../core/plan/user-only.ts";
import { shortCommit } from "../core/words.ts";
import { findRepository, userGit } from "../git/repository/read.ts";
import { endStraysOfTheDead } from "../worker/holder.ts";
import type { Host } from "../worker/host.ts";
import { advanceCheckout } from "./advance.ts";
import { type MergeCommit, type MergeStyle, makeMergeCommit } from "./merge-commit.ts";
import { type Recovery, recoverMerge } from "./merge-journal.ts";
import { type Delivered, type Delivery, type DeliveryOptions, recordDelivery, withDelivery } from "./prepare.ts";
import { requireChecksPass } from "./require-checks.ts";
import { incomingChanges, mergeBlocked, positionOf, requireClearWay } from "./users-checkout.ts";

export interface MergeResult extends Delivered {
  outcome: MergeCommit["outcome"];
  /** The user's branch. */
  into: string;
  /** Where that branch was. It is at `commit` now. */
  before: string;
  /** How many checks passed on the result just now. None are run on the tree of the plan's final run. */
  checksPassed: number;
}

interface MergeOptions extends DeliveryOptions, MergeStyle {
  /** The branch that the user expects to get the work. If another is checked out, nothing is merged. */
  into?: string;
}

/** Rejects with MERGE_BLOCKED, MERGE_CONFLICT, SIGNING_FAILED or CHECKS_FAILED, and has then changed nothing. */
export async function mergePlan(host: Host, plan: Plan, options: MergeOptions): Promise<MergeResult> {
  const { cwd } = options;
  requireUser({ type: "merge", by: askedBy(host, plan.id) });
  requireOneStyle(options);
  // A merge that was killed is cleared up first, whatever becomes of this one. Its git may still be running.
  await endStraysOfTheDead(host.store);
  const recovery = await recoverMerge(host.home, (await findRepository(cwd)).path);
  if (recovery === "undone")
    host.progress("Cleared up after a merge that was cut short. What you changed since is kept.");
  return withDelivery(host, plan, options, (delivery) => merge(delivery, options, recovery));
}

function requireOneStyle({ squash, rebase, message }: MergeStyle): void {
  if (squash && rebase) throw new Failure("BAD_USAGE", "A merge can squash or rebase, not both.");
  if (message?.trim() === "") throw new Failure("BAD_USAGE", "The commit message is empty.");
  if (rebase && message) throw new Failure("BAD_USAGE", "A rebase keeps each commit's message, and takes no other.");
}

async function merge(delivery: Delivery, style: MergeOptions, recovery: Recovery): Promise<MergeResult> {
  const { context, plan, root, part, name, warnings, notices } = delivery;
  const { through, goals } = part;
  const position = await positionOf(root);
  const { branch: into, head: before } = position;
  if (style.into !== undefined && style.into !== into)
    throw mergeBlocked(`${into} is checked out now, not ${style.into}.`);
  if (into === plan.branch.name) {
    throw mergeBlocked(`${into} is the plan's own branch. \`git switch\` to the branch that should get the work.`);
  }
  const { outcome, commit } = await makeMergeCommit(delivery, position, style);
  const result = { id: plan.id, outcome, into, before, commit, through, goals, checksPassed: 0, warnings, notices };
  const note = `Merged ${through ? `the work through ${through}` : name} into ${into}, at ${shortCommit(commit)}.`;
  if (outcome === "already_merged") {
    if (recovery === "merged") await recordDelivery(delivery, note);
    return result;
  }

  const incoming = await incomingChanges(root, before, commit);
  await requireClearWay(userGit(root), root, incoming, commit);
  const trees = (await userGit(root)(["rev-parse", `${commit}^{tree}`, `${delivery.commit}^{tree}`])).stdout.split(
    "\n",
  );
  // A new commit of the very same files needs no more proof than they do.
  const checksPassed = await (trees[0] === trees[1]
    ? requireChecksPass(delivery, delivery.commit, name, "Nothing was merged.")
    : requireChecksPass(delivery, commit, `${name} merged with ${into}`, "Nothing was merged."));
  warnings.push(...(await advanceCheckout(context, { root, from: position, commit, incoming })));

  if (incoming.some(({ submodule }) => submodule)) {
    warnings.push("A submodule changed. `git submodule update --init --recursive` brings its files up to date.");
  }
  await recordDelivery(delivery, note);
  return { ...result, checksPassed };
}
