// Works out what merging a commit into the user's branch gives. It adds objects to their repository, where their own
// merge drivers and whole history are, and touches no ref, index or file.

import { Failure } from "../core/errors.ts";
import { line } from "../git/git.ts";
import { type Author, userGit } from "../git/repository/read.ts";
import { mergeTrees } from "../git/trees.ts";
import { listPaths, mergeBlocked, type Position } from "./users-checkout.ts";

export interface MergeCommit {
  outcome: "already_merged" | "fast_forwarded" | "merged";
  commit: string;
}

export interface MergeSource {
  commit: string;
  /** What the user can pass to `git merge` for it. */
  name: string;
  message: string;
  /** For a user whom git does not know. */
  author: Author;
}

/** Rejects with MERGE_CONFLICT, or with MERGE_BLOCKED if the two have no history in common. */
export async function makeMergeCommit(
  root: string,
  { branch, head }: Position,
  offer: MergeSource,
): Promise<MergeCommit> {
  const git = userGit(root);
  const base = line(await git(["merge-base", head, offer.commit], { allow: [1] }));
  if (base === offer.commit) return { outcome: "already_merged", commit: head };
  if (base === head) return { outcome: "fast_forwarded", commit: offer.commit };
  if (base === "") {
    throw mergeBlocked(
      `${branch} has no history in common with ${offer.name}. \`git switch\` to a branch that has or, in a shallow ` +
        "clone, run `git fetch --unshallow`.",
    );
  }
  const { tree, conflicts } = await mergeTrees(git, root, offer.commit, head);
  if (conflicts.length > 0) {
    throw new Failure(
      "MERGE_CONFLICT",
      `Nothing was merged. ${offer.name} conflicts with ${branch} in:\n${listPaths(conflicts)}\n` +
        `To resolve that by hand, run \`git merge ${offer.name}\`.`,
    );
  }
  // The work was squashed or picked onto the branch.
  if (tree === line(await git(["rev-parse", `${head}^{tree}`]))) return { outcome: "already_merged", commit: head };

  const known = await git(["var", "GIT_COMMITTER_IDENT"], { config: ["user.useConfigOnly=true"], allow: [128] });
  const config = known.code === 0 ? [] : [`user.name=${offer.author.name}`, `user.email=${offer.author.email}`];
  const input = `${offer.message.replaceAll("\0", "")}\n`;
  const commit = line(await git(["commit-tree", tree, "-p", head, "-p", offer.commit], { config, input }));
  return { outcome: "merged", commit };
}
