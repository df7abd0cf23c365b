// Has a plan bring in the user's branch, and what they have committed to the plan's own.

import { askedBy } from "../app/process/context.ts";
import { cloneHere, mirrorWith } from "../checkouts/local-clone.ts";
import { Failure } from "../core/errors.ts";
import { requireTakesOutsideWork } from "../core/goal/sync.ts";
import type { Plan } from "../core/plan/state.ts";
import { requireUser } from "../core/plan/user-only.ts";
import type { Mirror } from "../git/mirror.ts";
import { openMirror } from "../git/open-mirror.ts";
import { resolveBranch, userGit } from "../git/repository/read.ts";
import { lstatOrNull } from "../system/files.ts";
import type { Host } from "../worker/host.ts";
import { takeInOwnBranch } from "../worker/own-branch.ts";

export interface Synced {
  /** Null if the plan follows none. */
  branch: string | null;
  /** False if the plan had every commit already, or was about to get it. */
  isNew: boolean;
}

/** It only adds the goals that do so. `from` takes the place of the branch that the plan started from. */
export async function syncPlan(host: Host, plan: Plan, from: string | undefined): Promise<Synced> {
  const by = askedBy(host, plan.id);
  requireUser({ type: "sync", by });
  requireTakesOutsideWork(plan);
  const path = await cloneHere(host.home, plan.repo, [process.cwd()]);
  const mirror = openMirror(host.home, { ...plan.repo, path }, "none");
  await mirror.obtain([plan.base, plan.tip]);
  const branch = from ?? plan.startBranch ?? null;
  const hasOwn = await takeInOwnBranch({ mirror, store: host.store }, plan);
  if (branch === null) {
    if (hasOwn) return { branch, isNew: true };
    const fix = `Name one, as in \`steadyhand sync ${plan.id} --from main\`.`;
    throw new Failure("BAD_USAGE", `Plan ${plan.id} does not know which branch it started from. ${fix}`);
  }
  const commit = await fetchBranch(mirror, plan, branch);
  if (await mirror.isAncestor(commit, plan.tip)) return { branch, isNew: hasOwn };
  await mirror.share(commit, `${plan.id}/incoming/${commit}`);
  const synced = await host.store.plans.commit(plan.id, { type: "sync", branch, commit, by });
  return { branch, isNew: synced.plan.goals.length > plan.goals.length };
}

/** No worker looks at a finished plan's branch. Its repository may be gone, and then there is nothing to take in. */
export async function syncFinishedPlan({ home, store }: Host, plan: Plan): Promise<void> {
  if (!plan.repo.origin && !lstatOrNull(plan.repo.path)) return;
  await takeInOwnBranch({ mirror: await mirrorWith(home, plan.repo, [plan.tip]), store }, plan);
}

async function fetchBranch(mirror: Mirror, plan: Plan, branch: string): Promise<string> {
  const { path } = mirror.repo;
  const commit = await resolveBranch(userGit(path), branch);
  if (commit === null) {
    const fix = `\`steadyhand sync ${plan.id} --from <branch>\` names the one to bring in.`;
    throw new Failure("BAD_USAGE", `${path} has no branch ${branch}. ${fix}`);
  }
  await mirror.adopt(commit, `${plan.id}/incoming/${commit}`, { withHistory: true });
  if ((await mirror.git(["merge-base", commit, plan.tip], { allow: [1] })).code !== 0) {
    const fix = "In a shallow clone, run `git fetch --unshallow`.";
    throw new Failure("BAD_USAGE", `${branch} has no history in common with plan ${plan.id}. ${fix}`);
  }
  return commit;
}
