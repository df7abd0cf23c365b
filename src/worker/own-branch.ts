// Finds the commits that the user has added to a plan's branch, and has the plan take them in.

import { takesOutsideWork } from "../core/goal/sync.ts";
import { branchesOf, isKnownCommit } from "../core/goal/sync-state.ts";
import type { Plan } from "../core/plan/state.ts";
import type { Mirror } from "../git/mirror.ts";
import { isPlainlyAt } from "../git/repository/read.ts";
import type { Uses } from "./context.ts";

/** True if there were any. A branch whose history the user has rewritten is theirs, and is not taken in. */
export async function takeInOwnBranch({ mirror, store }: Uses<"mirror" | "store">, plan: Plan): Promise<boolean> {
  const made = branchesOf(plan).flatMap(({ name, at }) => (at === null ? [] : { name, at }));
  const isUnmoved = ({ name, at }: { name: string; at: string }): boolean =>
    !mirror.origin && [at, plan.tip].some((ours) => isPlainlyAt(mirror.repo.path, name, ours));
  if (made.every(isUnmoved) || !takesOutsideWork(plan)) return false;
  const tips = await mirror.branches(made.map(({ name }) => name));
  let found = false;
  for (const { name, at } of made) {
    const commit = tips.get(name);
    if (commit === undefined || isKnownCommit(plan, commit)) continue;
    const ref = `${plan.id}/incoming/${commit}`;
    await fetchBranchTip(mirror, commit, ref);
    if (!(await mirror.isAncestor(at, commit))) continue;
    await mirror.share(commit, ref);
    await store.plans.commit(plan.id, { type: "branchAdvanced", branch: name, commit });
    found = true;
  }
  return found;
}

/** Brings a commit that the user put on a plan's branch into the mirror, from wherever that branch is kept. */
export function fetchBranchTip(mirror: Mirror, commit: string, ref: string): Promise<void> {
  return mirror.origin ? mirror.obtain([commit]) : mirror.adopt(commit, ref, { withHistory: true });
}
