// Copies a plan's commits onto the user's branch, one by one, and ends at the tree that merging them gives.
//
// Each copy has the tree of a merge with its original. So a conflict that a later commit of the plan has resolved, as a
// merge with the user's branch does, need not be resolved again: the commits up to that one become one.

import { withTrailers } from "../core/goal/commits.ts";
import { listOf, shortCommit } from "../core/words.ts";
import { readCommit, readCommits, type StoredCommit } from "../git/commit.ts";
import { userGit } from "../git/repository/read.ts";
import { mergeTrees } from "../git/trees.ts";
import { copyTrailers, joinMessages } from "./messages.ts";
import type { Delivery } from "./prepare.ts";
import type { UsersCommits } from "./users-commits.ts";

interface Target {
  head: string;
  /** Has the tree of `head`, and also descends from what was copied there earlier. */
  onto: string;
  /** Where it must end. It is not that of `head`. */
  tree: string;
}

interface Copy {
  tree: string;
  originals: StoredCommit[];
}

/** Returns the last copy. As with `git rebase`, no hook runs again. */
export async function rebase(delivery: Delivery, commits: UsersCommits, target: Target): Promise<string> {
  const copies = await planCopies(delivery, commits, target);
  let tip = target.head;
  for (const copy of copies) {
    const plain = copy.originals.filter(({ parents }) => parents.length === 1);
    const sources = plain.length > 0 ? plain : copy.originals;
    if (sources.length > 1) {
      const ids = listOf(sources.map(({ id }) => shortCommit(id)));
      delivery.warnings.push(`${ids} became one commit, since they apply to your branch only together.`);
    }
    const trailers = copy === copies.at(-1) ? copyTrailers(delivery) : [];
    const message = withTrailers(joinMessages(sources.map((source) => source.message)), trailers);
    tip = await commits.write({ tree: copy.tree, parents: [tip], message }, sources[0]?.author);
  }
  return tip;
}

async function planCopies({ root, commit }: Delivery, commits: UsersCommits, target: Target): Promise<Copy[]> {
  const git = userGit(root);
  const all = await readCommits(git, ["--reverse", "--topo-order", commit, `^${target.onto}`]);
  const copies: Copy[] = [];
  let { id: reached, tree: before } = await readCommit(git, target.onto);
  let originals: StoredCommit[] = [];
  for (const original of all) {
    originals.push(original);
    const { tree, conflicts } =
      original.id === commit ? { tree: target.tree, conflicts: [] } : await mergeTrees(git, root, original.id, reached);
    if (conflicts.length > 0) continue;
    if (tree !== before) copies.push({ tree, originals });
    reached = await commits.draft({ tree, parents: [reached, original.id] });
    before = tree;
    originals = [];
  }
  return copies;
}
