// The steps that merge a goal's work with other commits: the tip, a branch that is brought in, or the user's own changes.

import { baseOf, commitMessage, headOf } from "../../core/goal/commits.ts";
import type { GoalResult, Moved } from "../../core/plan/commands.ts";
import type { Goal, Plan, Sync, SyncMerge } from "../../core/plan/state.ts";
import type { Mirror } from "../../git/mirror.ts";
import type { Merge } from "../../git/trees.ts";
import { type Saver, squash } from "./goal-steps.ts";
import { makeLandingCommit } from "./landing-commit.ts";
import type { CheckTools } from "./perform-runs.ts";
import { proveMerge } from "./prove-goal.ts";

type Merger = Saver & Pick<Mirror, "commit" | "isAncestor" | "merge" | "mergeUsers">;

/** For work that is next to land, and whose base is no longer the tip. */
export async function mergeWithTip(
  mirror: Merger,
  tools: CheckTools,
  plan: Plan,
  goal: Goal,
  ref: string,
): Promise<GoalResult> {
  const moved = await moveToTip(mirror, plan, goal, ref);
  const base = moved.merge?.commit ?? moved.onto;
  const proof = moved.conflicts.length > 0 ? null : await proveMerge(tools, plan, goal, base, moved.snapshot.commit);
  return { type: "merged", ...moved, proof };
}

/** For work that goes to its checks or its owner afterwards. */
export async function combine(mirror: Merger, plan: Plan, goal: Goal, ref: string): Promise<GoalResult> {
  return { type: "combined", ...(await moveToTip(mirror, plan, goal, ref)) };
}

async function moveToTip(mirror: Merger, plan: Plan, goal: Goal, ref: string): Promise<Moved> {
  const onto = plan.tip;
  const { sync } = goal;
  const fresh = sync && (!sync.merge || goal.base !== onto) ? await mergeBranch(mirror, plan, goal, sync, ref) : null;
  const merge = fresh?.merge ?? sync?.merge ?? undefined;
  // A sync that nobody has worked on is simply made again.
  const isUntouched = !goal.snapshot || goal.snapshot.tree === sync?.merge?.tree;
  let work: Merge = fresh && isUntouched ? fresh : await mirror.merge(headOf(plan, goal), onto);
  for (const [index, { from, commit }] of (goal.submitted ?? []).entries()) {
    // As a child of `from`, the work differs from the user's commit by just what each of them changed since.
    const draft = { tree: work.tree, parent: from, message: "Work so far", author: plan.author };
    const { tree, conflicts } = await mirror.merge(commit, await mirror.commit({ ...draft, ref: `${ref}-${index}` }));
    work = { tree, conflicts: [...new Set([...work.conflicts, ...conflicts])] };
  }
  const moved = { ...goal, base: onto, ...(sync && merge && { sync: { ...sync, merge } }) };
  const files = { tree: work.tree, parent: baseOf(plan, moved), message: goal.commitMessage, ref };
  // As in a rebase, the hooks do not run again on work that still applies. What they made of its message is kept.
  const { passedHooks, editedMessage } = (work.conflicts.length === 0 && !goal.submitted && goal.snapshot) || {};
  const snapshot = {
    ...(await squash(mirror, plan, moved, files, editedMessage)),
    ...(passedHooks && { passedHooks }),
    ...(editedMessage && { editedMessage }),
  };
  return { onto, ...(merge && { merge }), snapshot, conflicts: work.conflicts };
}

/** As `git merge` would: with no new commit where the tip has the branch, or the branch has the tip. */
async function mergeBranch(
  mirror: Merger,
  plan: Plan,
  goal: Goal,
  { commit }: Sync,
  ref: string,
): Promise<Merge & { merge: SyncMerge }> {
  const { tip } = plan;
  const later = (await mirror.isAncestor(commit, tip)) ? tip : (await mirror.isAncestor(tip, commit)) ? commit : null;
  const { tree, conflicts } = later
    ? { tree: await mirror.treeOf(later), conflicts: [] }
    : await mirror.mergeUsers(commit, tip);
  const parents = later ? [later] : [tip, commit];
  const message = commitMessage(plan, goal, undefined);
  const made = later ?? (await makeLandingCommit(mirror, plan, { tree, parents, message, ref: `${ref}-merge` }));
  return { tree, conflicts, merge: { commit: made, tree, parents, isClean: conflicts.length === 0 } };
}
