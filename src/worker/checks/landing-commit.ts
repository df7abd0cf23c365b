// The one place where a commit that may land on a plan's branch is made.

import { signedOff } from "../../core/goal/commits.ts";
import type { ProjectSettings } from "../../core/plan/state.ts";
import type { CommitContent } from "../../git/commit.ts";
import type { Mirror } from "../../git/mirror.ts";

export type Committer = Pick<Mirror, "commitAsUser" | "share">;

/**
 * Signed and signed off as the user's settings say, and within reach of other machines. `ref` is a name that no other
 * attempt uses. A second call gives another commit, so the caller keeps the first for as long as the work is the same.
 */
export async function makeLandingCommit(
  mirror: Committer,
  plan: ProjectSettings,
  { tree, parents, message, ref }: CommitContent & { ref: string },
): Promise<string> {
  const { author } = plan;
  const commit = await mirror.commitAsUser({ tree, parents, message: signedOff(plan, author, message), author }, ref);
  await mirror.share(commit, ref);
  return commit;
}
