// Whether the user has a finished plan's work. git is asked, since they may have merged by hand.

import type { Plan } from "../core/plan/state.ts";
import { currentBranch, isAncestor, userGit } from "../git/repository/read.ts";

/** Names a commit whose work, with all that came before it, was squashed or rebased into the commit that has this. */
export const COPY_TRAILER = "Steadyhand-Merged";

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
    copiesSince(repo.path, commit, base),
    isAncestor(userGit(repo.path), tip, commit).catch(() => false),
  ]);
  return hasTip || copies.has(tip);
}

/** The commits up to `offered` whose work `head` has as a copy. */
export async function earlierCopies(root: string, head: string, offered: string): Promise<string[]> {
  const copies = await copiesSince(root, head, offered);
  if (copies.size === 0) return [];
  const lacked = await gitOutput(root, ["rev-list", offered, `^${head}`, "--"]);
  return lacked.split("\n").filter((commit) => copies.has(commit));
}

async function copiesSince(root: string, head: string, since: string): Promise<Set<string>> {
  const format = ["--no-show-signature", "--format=%B", "--fixed-strings", `--grep=${COPY_TRAILER}: `];
  const messages = await gitOutput(root, ["log", ...format, head, `^${since}`, "--"]);
  return new Set(messages.match(new RegExp(`(?<=^${COPY_TRAILER}: )[0-9a-f]+$`, "gm")));
}

async function gitOutput(root: string, args: string[]): Promise<string> {
  return (await userGit(root)(args)).stdout;
}
