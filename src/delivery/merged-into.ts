// Whether the user has a finished plan's work. git is asked, since they may have merged by hand.

import type { Plan } from "../core/plan/state.ts";

/** The branch that is checked out, if it has all the work. Null also where the repository cannot be read. */
export async function currentBranchIfMerged({ phase, repo, base, tip, branch }: Plan): Promise<string | null> {
  if (phase.kind !== "done" || tip === base) return null;
  const { commitsAhead } = await import("./remote.ts");
  const { currentBranch } = await import("./users-checkout.ts");
  try {
    const here = await currentBranch(repo.path);
    return here && here !== branch.name && (await commitsAhead(repo.path, tip, "HEAD")) === 0 ? here : null;
  } catch {
    return null;
  }
}
