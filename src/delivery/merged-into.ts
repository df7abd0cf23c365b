// Whether the user has a finished plan's work. git is asked, since they may have merged by hand.

import type { Plan } from "../core/plan/state.ts";
import { copiesSince } from "../git/copies.ts";
import { currentBranch, isAncestor, userGit } from "../git/repository/read.ts";

/** The branch that is checked out, if it has all the work. Null also where the repository cannot be read. */
export async function currentBranchIfMerged(plan: Plan): Promise<string | null> {
  const { phase, repo, base, tip, branch } = plan;
  if (phase.kind !== "done" || tip === base) return null;
  try {
    const here = await currentBranch(repo.path);
    if (!here || here === branch.name) return null;
    return (await hasAllWork(plan, "HEAD")) ? here : null;
  } catch {
    return null;
  }
}

/** Whether a commit of the user's has the plan's tip, or a copy of it. */
export async function hasAllWork({ repo, base, tip }: Plan, commit: string): Promise<boolean> {
  // After a squash the user may have deleted the plan's branch, and git its commits.
  const [copies, hasTip] = await Promise.all([
    copiesSince(userGit(repo.path), commit, base),
    isAncestor(userGit(repo.path), tip, commit).catch(() => false),
  ]);
  return hasTip || copies.has(tip);
}
