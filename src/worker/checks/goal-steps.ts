// The steps of a goal that need no agent: saving its owner's files as a commit, and checking it.

import { baseOf, commitMessage } from "../../core/goal/commits.ts";
import type { GoalResult } from "../../core/plan/commands.ts";
import type { Goal, Plan, Saved, Snapshot } from "../../core/plan/state.ts";
import type { Mirror } from "../../git/mirror.ts";
import { type Committer, makeLandingCommit } from "./landing-commit.ts";
import type { CheckTools } from "./perform-runs.ts";
import { proveGoal } from "./prove-goal.ts";

export interface NewSnapshot {
  tree: string;
  parent: string;
  /** The owner's commit message, if it has given one. */
  message: string | undefined;
  /** A name for the commit that no other attempt uses. */
  ref: string;
}

export type Saver = Committer & Pick<Mirror, "treeOf">;

/** Files and a message that are as they were last saved keep their commit, and with it their proof and approval. */
export async function saveFiles(mirror: Saver, plan: Plan, goal: Goal, files: NewSnapshot): Promise<Saved> {
  const last = goal.snapshot;
  const changed = ![last?.tree ?? (await mirror.treeOf(files.parent)), last?.unformatted].includes(files.tree);
  const same = !changed && files.parent === baseOf(plan, goal) && files.message === last?.message && last;
  return { snapshot: same || (await squash(mirror, plan, goal, files)), changed };
}

/** Work that changes nothing makes no commit: its snapshot is the parent. */
export async function squash(
  mirror: Saver,
  plan: Plan,
  goal: Goal,
  files: NewSnapshot,
  edited?: string,
): Promise<Snapshot> {
  const { tree, parent, message: own, ref } = files;
  const parents = goal.sync?.merge?.parents ?? [parent];
  const rewordsMerge = parents.length > 1 && (edited ?? own) !== undefined;
  if (!rewordsMerge && tree === (await mirror.treeOf(parent))) return { tree, commit: parent };
  const message = edited ?? commitMessage(plan, goal, own);
  const commit = await makeLandingCommit(mirror, plan, { tree, parents, message, ref });
  return { tree, commit, ...(own && { message: own }) };
}

export async function checkWork(tools: CheckTools, plan: Plan, goal: Goal): Promise<GoalResult> {
  return { type: "checked", proof: await proveGoal(tools, plan, goal) };
}
