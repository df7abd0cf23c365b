// The effects that turn an owner's files into a proven commit: snapshot, check, and merge with the tip.

import type { SavedFiles } from "../../checkouts/held-checkout.ts";
import { baseOf, commitMessage, headOf } from "../../core/goal/commits.ts";
import type { GoalResult } from "../../core/plan/commands.ts";
import type { Goal, Plan, Proof, Snapshot } from "../../core/plan/state.ts";
import {
  acceptedPaths,
  asRequired,
  checksLandedSince,
  checksOf,
  hasPassed,
  needsReview,
  proves,
  type RequiredCheck,
} from "../../core/proof/evidence.ts";
import type { Task } from "../context.ts";
import { findGuarded, runWithOriginals } from "./guarded-changes.ts";
import { runChecks, storedIn } from "./run-checks.ts";

export async function saveWork(task: Task, plan: Plan, goal: Goal, { tree, ...rest }: SavedFiles): Promise<GoalResult> {
  const base = baseOf(plan, goal);
  if (goal.snapshot?.tree === tree) return { type: "saved", snapshot: goal.snapshot, changed: false, ...rest };
  const changed = goal.snapshot !== null || tree !== (await task.mirror.treeOf(base));
  return { type: "saved", snapshot: await squash(task, plan, goal, tree, base), changed, ...rest };
}

/** Work that changes nothing makes no commit: its snapshot is the parent. */
async function squash(
  { mirror, fence }: Task,
  plan: Plan,
  goal: Goal,
  tree: string,
  parent: string,
): Promise<Snapshot> {
  if (tree === (await mirror.treeOf(parent))) return { tree, commit: parent };
  const message = commitMessage(plan, goal, goal.summary);
  const ref = `${plan.id}/${goal.id}/e${fence.epoch}-${goal.attempt}`;
  const commit = await mirror.commit({ tree, parent, message, author: plan.author, ref });
  await mirror.share(commit, ref);
  return { tree, commit };
}

export async function checkWork(task: Task, plan: Plan, goal: Goal): Promise<GoalResult> {
  return {
    type: "checked",
    proof: await prove(task, plan, goal, baseOf(plan, goal), headOf(plan, goal), checksOf(plan, goal)),
  };
}

export async function mergeWithTip(task: Task, plan: Plan, goal: Goal): Promise<GoalResult> {
  const onto = plan.tip;
  const { tree, conflicts } = await task.mirror.merge(headOf(plan, goal), onto);
  const snapshot = await squash(task, plan, goal, tree, onto);
  const checks = checksOf(plan, goal, checksLandedSince(plan, goal));
  const proof = conflicts.length > 0 ? null : await prove(task, plan, goal, onto, snapshot.commit, checks);
  return { type: "merged", onto, snapshot, conflicts, proof };
}

async function prove(
  task: Task,
  plan: Plan,
  goal: Goal,
  base: string,
  commit: string,
  checks: RequiredCheck[],
): Promise<Proof> {
  const keeping = { ...storedIn(task, plan), stopsAtTimeout: true };
  const commands = checks.map(({ command }) => command);
  const finding = findGuarded(task, plan, base, commit);
  // The search runs beside the checks, and must be over before this returns, even if they are cut short.
  const settled = finding.catch(() => {});
  const run = await runChecks(task, plan, commit, commands, keeping).finally(() => settled);
  const guarded = await finding;
  const unaccepted = guarded.filter(({ path }) => !acceptedPaths(goal).includes(path));

  // A check that was red on the base and passes now must not owe that to a guarded change either.
  const passing = commands.filter((command) => hasPassed(run, command));
  const excusable = unaccepted.length > 0 && !unaccepted.some(({ mustBeAccepted }) => mustBeAccepted);
  const owed = excusable && proves(run, checks) && !needsReview(plan, goal);
  const without = owed ? await runWithOriginals(task, plan, commit, unaccepted, passing, keeping) : null;
  return {
    ...run,
    guarded: guarded.map(({ restore: _, ...change }) => change),
    passesWithOriginals: without !== null && proves(without, asRequired(passing)),
  };
}
