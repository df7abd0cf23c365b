// Whether the user has a finished plan's work. git is asked, since they may have merged by hand.

import type { Plan } from "../core/plan/state.ts";

/** Names a commit whose work, with all that came before it, was squashed or rebased into the commit that has this. */
export const COPY_TRAILER = "Steadyhand-Merged";

/** The branch that is checked out, if it has all the work. Null also where the repository cannot be read. */
export async function currentBranchIfMerged({ phase, repo, base, tip, branch }: Plan): Promise<string | null> {
  if (phase.kind !== "done" || tip === base) return null;
  const { commitsAhead } = await import("./remote.ts");
  const { currentBranch } = await import("./users-checkout.ts");
  try {
    const here = await currentBranch(repo.path);
    if (!here || here === branch.name) return null;
    // After a squash the user may have deleted the plan's branch, and git its commits.
    const [copies, ahead] = await Promise.all([
      copiesSince(repo.path, "HEAD", base),
      commitsAhead(repo.path, tip, "HEAD").catch(() => null),
    ]);
    return ahead === 0 || copies.has(tip) ? here : null;
  } catch {
    return null;
  }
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

/** Git's code is loaded only when it is needed, to keep `status` quick. */
async function gitOutput(root: string, args: string[]): Promise<string> {
  const { userGit } = await import("../git/repository/read.ts");
  return (await userGit(root)(args)).stdout;
}
