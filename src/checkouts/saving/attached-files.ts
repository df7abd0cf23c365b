// Reads the files in the user's checkout into the mirror, and lays what changed there onto another commit.
// Their index, HEAD and objects are not touched.

import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { updateIndex } from "../../git/entries.ts";
import { AS_BYTES, bindOptions, fields, ignoreRule, line, pairs, terminated } from "../../git/git.ts";
import type { Mirror } from "../../git/mirror.ts";
import { type Author, userGit } from "../../git/repository/read.ts";
import { folded } from "../../git/spelling.ts";
import { listTree, type Merge } from "../../git/trees.ts";
import { foldsCase, matchLetterCase } from "./letter-case.ts";

/** What running a project leaves behind, also in one that does not ignore it. */
const LEFTOVERS = ["__pycache__/", ".pytest_cache/", "node_modules/", ".venv/"];

export interface Staging {
  mirror: Mirror;
  author: Author;
  /** A folder below the mirror's refs, for the commits that are made on the way. */
  refs: string;
}

type UsersFiles = { tree: string; head: string };

/**
 * The tree of what is in `root` now, and its HEAD. Both are then in the mirror. Ignored and `copied` paths, and
 * repositories inside it, are left out unless the user has added them to git.
 */
export async function readFiles(mirror: Mirror, root: string, copied: string[]): Promise<UsersFiles> {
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
    await user(["add", "--update"], options);
    const rules = [...LEFTOVERS, ...copied.map(ignoreRule)].map((rule) => `--exclude=${rule}`);
    const staged = pairs(
      await user(["diff-index", "-z", "--cached", "--name-status", "--diff-filter=AD", head, "--"], AS_BYTES),
    );
    const added = staged.flatMap(([status, path]) => (status === "A" ? path : []));
    // Where case is folded, a file that `git mv` gave another case still answers to its old name.
    const newNames = new Set(added.map(folded));
    const takenOut = staged.flatMap(([status, path]) => (status === "D" ? path : []));
    const oldNames = takenOut.filter((path) => newNames.has(folded(path)));
    await updateIndex(bindOptions(user, options), ["--force-remove", "--stdin"], oldNames);
    const others = await user(["ls-files", "-z", "--others", "--exclude-standard", ...rules], {
      ...options,
      ...AS_BYTES,
    });
    const input = terminated([...fields(others), ...added].filter((path) => !path.endsWith("/")));
    await user(["update-index", "-z", "--add", "--remove", "--replace", "--stdin"], { ...options, ...AS_BYTES, input });
    if (foldsCase(root, ".git")) {
      const files = { git: bindOptions(user, options), root, base: head, listing: await listTree(mirror.git, head) };
      await matchLetterCase(files, new Set(takenOut));
    }
    return { tree: line(await user(["write-tree"], options)), head };
  } finally {
    await rm(index, { force: true });
  }
}

export function commitTree({ mirror, author, refs }: Staging, tree: string, parent: string): Promise<string> {
  const ref = `${refs}/${randomUUID()}`;
  return mirror.commit({ tree, parent, author, message: "Files of an attached session", ref });
}

/** `onto` with the changes from `start` to `files`. Conflicts are left with markers, and named. */
export async function replayChanges(
  staging: Staging,
  { start, files, onto }: { start: string; files: UsersFiles; onto: string },
): Promise<Merge> {
  const { mirror } = staging;
  // Both are made children of `start`, so that it is what the merge compares them with.
  const [theirs, ours] = await Promise.all([
    commitTree(staging, files.tree, start),
    commitTree(staging, await mirror.treeOf(onto), start),
  ]);
  const merged = await mirror.merge(theirs, ours);
  const hasOnto = (commit: string): Promise<boolean> => mirror.isAncestor(onto, commit);
  if (merged.conflicts.length === 0 || (await hasOnto(start)) || !(await hasOnto(files.head))) return merged;
  // The user has merged `onto` meanwhile, so their files are the resolution.
  const draft = await commitTree(staging, merged.tree, onto);
  const resolved = merged.conflicts.map((path) => ({ path, from: theirs }));
  return { tree: await mirror.editTree(draft, resolved), conflicts: [] };
}

/** The paths in which `tree` lacks what has changed from `base` to `tip`, and the tree that would have it. */
export async function missingChanges(
  staging: Staging,
  tree: string,
  base: string,
  tip: string,
): Promise<{ paths: string[]; caughtUp: string }> {
  if (base === tip) return { paths: [], caughtUp: tree };
  const files = await commitTree(staging, tree, base);
  const merged = await staging.mirror.merge(tip, files);
  // Where both changed the same lines, the files may well have built on what landed.
  const paths = (await staging.mirror.changes(tree, merged.tree))
    .map(({ path }) => path)
    .filter((path) => !merged.conflicts.includes(path));
  return { paths, caughtUp: merged.tree };
}
