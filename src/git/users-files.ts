// Reads the files in the user's checkout into the mirror, and lays what changed there onto another commit.
// Their index, HEAD and objects are not touched.

import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { line } from "./git.ts";
import type { Mirror } from "./mirror.ts";
import { type Author, userGit } from "./repository.ts";

export interface Staging {
  mirror: Mirror;
  author: Author;
  /** A folder below the mirror's refs, for the commits that are made on the way. */
  refs: string;
}

/** The tree of what is in `root` now, without ignored files, and its HEAD. Both are then in the mirror. */
export async function readFiles(mirror: Mirror, root: string): Promise<{ tree: string; head: string }> {
  const user = userGit(root);
  const head = line(await user(["rev-parse", "--verify", "HEAD^{commit}"]));
  if ((await mirror.git(["cat-file", "-e", `refs/steadyhand/bases/${head}`], { allow: [1, 128] })).code !== 0) {
    await mirror.adopt(head, `bases/${head}`);
  }
  const index = join(mirror.path, `index-${randomUUID()}`);
  const options = {
    env: { GIT_INDEX_FILE: index, GIT_OBJECT_DIRECTORY: join(mirror.path, "objects") },
    config: ["core.splitIndex=false", "core.untrackedCache=false", "core.safecrlf=false", "index.sparse=false"],
  };
  try {
    await user(["read-tree", head], options);
    await user(["add", "--all", "--", ":/"], options);
    return { tree: line(await user(["write-tree"], options)), head };
  } finally {
    await rm(index, { force: true });
  }
}

export function commitTree({ mirror, author, refs }: Staging, tree: string, parent: string): Promise<string> {
  return mirror.commit({
    tree,
    parent,
    author,
    message: "Files of an attached session",
    ref: `${refs}/${randomUUID()}`,
  });
}

/** `onto` with the changes from `start` to `files`. Conflicts are left with markers, and named. */
export async function transplant(
  staging: Staging,
  { start, files, onto }: { start: string; files: { tree: string; head: string }; onto: string },
): Promise<{ tree: string; conflicts: string[] }> {
  const { mirror } = staging;
  // Both are made children of `start`, so that it is what the merge compares them with.
  const [theirs, ours] = await Promise.all([
    commitTree(staging, files.tree, start),
    commitTree(staging, await mirror.treeOf(onto), start),
  ]);
  const merged = await mirror.merge(theirs, ours);
  const hasOnto = (await mirror.git(["merge-base", "--is-ancestor", onto, files.head], { allow: [1] })).code === 0;
  if (merged.conflicts.length === 0 || !hasOnto) return merged;
  // The user has merged `onto` meanwhile, so their files are the resolution.
  const draft = await commitTree(staging, merged.tree, onto);
  return {
    tree: await mirror.editTree(
      draft,
      merged.conflicts.map((path) => ({ path, from: theirs })),
    ),
    conflicts: [],
  };
}

/** The paths in which `tree` lacks what has changed from `base` to `tip`. */
export async function pathsBehind(staging: Staging, tree: string, base: string, tip: string): Promise<string[]> {
  if (base === tip) return [];
  const files = await commitTree(staging, tree, base);
  const merged = await staging.mirror.merge(tip, files);
  // Where both changed the same lines, the files may well have built on what landed.
  return (await staging.mirror.changes(tree, merged.tree))
    .map(({ path }) => path)
    .filter((path) => !merged.conflicts.includes(path));
}
