// Finds a commit of the user's repository, and where it left the branch that it is compared with.

import { Failure } from "../../core/errors.ts";
import { type Git, line } from "../git.ts";

export interface BranchPoint {
  commit: string;
  /** The last commit that it shares with the branch `from`. */
  base: string;
  from: string;
}

const USUAL_NAMES = ["main", "master", "trunk"];

/** With no `from`, the default branch. */
export async function findBranchPoint(git: Git, ref: string, from: string | undefined): Promise<BranchPoint> {
  const commit = await requireCommit(git, ref);
  const { name, tips } =
    from === undefined ? await defaultBranch(git, commit) : { name: from, tips: [await requireCommit(git, from)] };
  const base = line(await git(["merge-base", commit, ...tips], { allow: [1] }));
  if (base) return { commit, base, from: name };
  const isShallow = line(await git(["rev-parse", "--is-shallow-repository"])) === "true";
  const fix = isShallow ? "This clone is shallow: run `git fetch --unshallow`." : "Name another with --base.";
  throw new Failure("BAD_USAGE", `${ref} has no history in common with ${name}. ${fix}`);
}

async function requireCommit(git: Git, name: string): Promise<string> {
  const commit = await commitOf(git, name);
  if (commit) return commit;
  throw new Failure("BAD_USAGE", `${name} names no commit of this repository. If it is on a remote, fetch it first.`);
}

async function commitOf(git: Git, name: string): Promise<string> {
  return line(
    await git(["rev-parse", "--quiet", "--verify", "--end-of-options", `${name}^{commit}`], { allow: [1, 128] }),
  );
}

/** Both the local branch and origin's, since either may be behind. A branch is not compared with itself if origin has it. */
async function defaultBranch(git: Git, commit: string): Promise<{ name: string; tips: string[] }> {
  const ofOrigin = line(await git(["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"], { allow: [1, 128] }));
  for (const name of ofOrigin ? [ofOrigin.replace("refs/remotes/origin/", "")] : USUAL_NAMES) {
    const [local, remote] = [
      await commitOf(git, `refs/heads/${name}`),
      await commitOf(git, `refs/remotes/origin/${name}`),
    ];
    const tips = [remote, remote && local === commit ? "" : local].filter(Boolean);
    if (tips.length > 0) return { name, tips };
  }
  throw new Failure(
    "BAD_USAGE",
    "This clone has no default branch to compare with. Name one, as in `--base origin/develop`. In CI, fetch it first.",
  );
}
