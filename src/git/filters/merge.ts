// Git merges what it stores, and knows nothing of filters. Two LFS pointers or two ciphertexts always conflict, with
// markers that no filter can read, and a file from one side stays plain text under a rule from the other.

import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { asBytes, asText } from "../bytes.ts";
import { type NewEntry, withEntries } from "../entries.ts";
import { line } from "../git.ts";
import type { Mirror } from "../mirror.ts";
import { listEntryChanges, type TreeEntry } from "../raw-diff.ts";
import { listTree, type Merge } from "../trees.ts";
import { filesUnderFilters, withAttributesOf } from "./files.ts";
import { filtersFor } from "./filters.ts";
import { LONGEST_POINTER, pointersIn } from "./lfs.ts";

/** `git merge-file` exits with the number of conflicts, up to 127. */
const CONFLICT_COUNTS = Array.from({ length: 127 }, (_, index) => index + 1);

/** `merge` is git's own result for `commit` and `onto`. A file that still conflicts has markers, or else is `commit`'s. */
export async function mergeFiltered(mirror: Mirror, commit: string, onto: string, merge: Merge): Promise<Merge> {
  if (!(await filtersFor(mirror, merge.tree)).inUse) return merge;
  const base = line(await mirror.git(["merge-base", commit, onto]));
  const entries = await underNewRules(mirror, base, [commit, onto], merge.tree);
  const conflicts = new Set(merge.conflicts);
  const filtered = await filesUnderFilters(mirror, commit);
  const listings = await Promise.all([onto, base, commit].map((at) => listTree(mirror.git, at)));
  for (const path of merge.conflicts.filter((conflict) => filtered.has(conflict))) {
    const [theirs, original, ours] = listings.map((listing) => listing.get(path));
    if (!theirs || !ours) continue;
    const content = await mergeContent(mirror, commit, path, [theirs, original, ours]);
    entries.push([asBytes(path), { mode: ours.mode, id: content?.id ?? ours.id }]);
    if (content?.clean) conflicts.delete(path);
  }
  const tree = entries.length > 0 ? await withEntries(mirror.git, merge.tree, entries) : merge.tree;
  return { tree, conflicts: [...conflicts] };
}

/** The files that one of `sides` wrote with no filter, as the filter that the merged `tree` has for them stores them. */
async function underNewRules(mirror: Mirror, base: string, sides: string[], tree: string): Promise<NewEntry[]> {
  const [ruled, merged] = await Promise.all([filesUnderFilters(mirror, tree), listTree(mirror.git, tree)]);
  const plain = new Map<string, TreeEntry>();
  for (const side of sides) {
    const filtered = await filesUnderFilters(mirror, side);
    for (const { path: bytes, after } of await listEntryChanges(mirror.git, base, side)) {
      const path = asText(bytes);
      if (after && after.id === merged.get(path)?.id && ruled.has(path) && !filtered.has(path)) plain.set(path, after);
    }
  }
  const entries: NewEntry[] = [];
  if (plain.size === 0) return entries;
  await withAttributesOf(mirror, tree, async ({ git, write }) => {
    await write([...plain.keys()], "stored");
    for (const [path, { mode }] of plain) {
      entries.push([asBytes(path), { mode, id: line(await git(["hash-object", "-w", "--", path])) }]);
    }
  });
  return entries;
}

/** Null for content that git cannot merge, such as a picture, or that a filter cannot give. */
async function mergeContent(
  mirror: Mirror,
  commit: string,
  path: string,
  versions: (TreeEntry | undefined)[],
): Promise<{ id: string; clean: boolean } | null> {
  return withAttributesOf(mirror, commit, async ({ git, folder }) => {
    const names = [".tip", ".base", ".work"];
    for (const [index, entry] of versions.entries()) {
      const content = entry ? (await git(["cat-file", "--filters", `--path=${path}`, entry.id])).stdout : "";
      if (pointersIn(content.slice(0, LONGEST_POINTER)).length > 0) return null;
      await writeFile(join(folder, names[index] ?? ""), content, "latin1");
    }
    const { code, stdout } = await git(["merge-file", "-p", ...names], { allow: CONFLICT_COUNTS });
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), stdout, "latin1");
    return { id: line(await git(["hash-object", "-w", "--", path])), clean: code === 0 };
  });
}
