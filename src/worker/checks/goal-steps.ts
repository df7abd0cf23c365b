// The steps of a goal that need no agent: saving its owner's files as a commit, checking it, and merging it with the tip.

import { baseOf, commitMessage, headOf } from "../../core/goal/commits.ts";
import type { GoalResult } from "../../core/plan/commands.ts";
import type { Goal, Plan, Saved, Snapshot } from "../../core/plan/state.ts";
import type { Mirror } from "../../git/mirror.ts";
import type { CheckTools } from "./perform-runs.ts";
import { proveGoal, proveMerge } from "./prove-goal.ts";

export interface NewSnapshot {
  tree: string;
  parent: string;
  /** The owner's words, for the commit's message. */
  summary: string;
  /** A name for the commit that no other attempt uses. */
  ref: string;
}

type Committer = Pick<Mirror, "treeOf" | "commit" | "share">;

/** Files that are as they were last saved keep their commit, and with it their proof and approval. */
export async function saveFiles(mirror: Committer, plan: Plan, goal: Goal, files: NewSnapshot): Promise<Saved> {
  const changed = files.tree !== (goal.snapshot?.tree ?? (await mirror.treeOf(files.parent)));
  const same = !changed && files.parent === baseOf(plan, goal) && goal.snapshot;
  return { snapshot: same || (await squash(mirror, plan, goal, files)), changed };
}

/** Work that changes nothing makes no commit: its snapshot is the parent. */
async function squash(mirror: Committer, plan: Plan, goal: Goal, files: NewSnapshot): Promise<Snapshot> {
  const { tree, parent, summary, ref } = files;
  if (tree === (await mirror.treeOf(parent))) return { tree, commit: parent };
  const message = commitMessage(plan, goal, summary);
  const commit = await mirror.commit({ tree, parent, message, author: plan.author, ref });
  await mirror.share(commit, ref);
  return { tree, commit };
}

export async function checkWork(tools: CheckTools, plan: Plan, goal: Goal): Promise<GoalResult> {
  return { type: "checked", proof: await proveGoal(tools, plan, goal) };
}

export async function mergeWithTip(
  mirror: Committer & Pick<Mirror, "merge">,
  tools: CheckTools,
  plan: Plan,
  goal: Goal,
  ref: string,
): Promise<GoalResult> {
  const onto = plan.tip;
  const { tree, conflicts } = await mirror.merge(headOf(plan, goal), onto);
  const snapshot = await squash(mirror, plan, goal, { tree, parent: onto, summary: goal.summary, ref });
  const proof = conflicts.length > 0 ? null : await proveMerge(tools, plan, goal, snapshot.commit);
  return { type: "merged", onto, snapshot, conflicts, proof };
}
