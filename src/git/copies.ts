// Finds the work of a plan that a branch has as copies, after a squash or a rebase. Git alone cannot tell.

import type { Git } from "./git.ts";

/** Names a commit whose work, with all that came before it, was squashed or rebased into the commit that has this. */
export const COPY_TRAILER = "Steadyhand-Merged";

/** The commits up to `offered` whose work `head` has as a copy, made after `since`. */
export async function earlierCopies(git: Git, head: string, offered: string, since = offered): Promise<string[]> {
  const copies = await copiesSince(git, head, since);
  if (copies.size === 0) return [];
  const lacked = (await git(["rev-list", offered, `^${head}`, "--"])).stdout;
  return lacked.split("\n").filter((commit) => copies.has(commit));
}

export async function copiesSince(git: Git, head: string, since: string): Promise<Set<string>> {
  const format = ["--no-show-signature", "--format=%B", "--fixed-strings", `--grep=${COPY_TRAILER}: `];
  const messages = (await git(["log", ...format, head, `^${since}`, "--"])).stdout;
  return new Set(messages.match(new RegExp(`(?<=^${COPY_TRAILER}: )[0-9a-f]+$`, "gm")));
}
