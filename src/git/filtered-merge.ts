// Git merges what it stores, and two LFS pointers or two ciphertexts always conflict, with markers that no filter can
// read. Such files are merged again by their real content.

import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { hasCode } from "../core/errors.ts";
import { asBytes, asText } from "./bytes.ts";
import { withEntries } from "./entries.ts";
import { type Filters, filteredPaths, filtersFor, isAttributesFile } from "./filters.ts";
import { AS_BYTES, bindOptions, line, terminated } from "./git.ts";
import { LONGEST_POINTER, pointersIn } from "./lfs.ts";
import type { Mirror } from "./mirror.ts";
import { withScratchFolder } from "./scratch.ts";
import { listTree, type Merge, type TreeEntry } from "./trees.ts";

/** `git merge-file` exits with the number of conflicts, up to 127. */
const CONFLICT_COUNTS = Array.from({ length: 127 }, (_, index) => index + 1);

/** `merge` is git's own result for `commit` and `onto`. A file that still conflicts has markers, or else is `commit`'s. */
export async function mergeFiltered(mirror: Mirror, commit: string, onto: string, merge: Merge): Promise<Merge> {
  if (merge.conflicts.length === 0) return merge;
  const filters = await filtersFor(mirror, commit);
  if (!filters.inUse) return merge;
  const filtered = new Set([...(await filteredPaths(mirror, commit, filters.attributes)).values()].flat().map(asText));
  const base = line(await mirror.git(["merge-base", commit, onto]));
  const listings = await Promise.all([onto, base, commit].map((at) => listTree(mirror.git, at)));
  const entries: [string, TreeEntry][] = [];
  const resolved = new Set<string>();
  for (const path of merge.conflicts.filter((conflict) => filtered.has(conflict))) {
    const [theirs, original, ours] = listings.map((listing) => listing.get(path));
    if (!theirs || !ours) continue;
    const merged = await mergeContent(mirror, filters, commit, path, [theirs, original, ours]);
    entries.push([asBytes(path), { mode: ours.mode, id: merged?.id ?? ours.id }]);
    if (merged?.clean) resolved.add(path);
  }
  return {
    tree: await withEntries(mirror.git, merge.tree, entries),
    conflicts: merge.conflicts.filter((path) => !resolved.has(path)),
  };
}

/** Null for content that git cannot merge, such as a picture, or that a filter cannot give. */
function mergeContent(
  mirror: Mirror,
  { converting }: Filters,
  commit: string,
  path: string,
  versions: (TreeEntry | undefined)[],
): Promise<{ id: string; clean: boolean } | null> {
  return withScratchFolder(async (folder) => {
    const env = { ...converting.env, GIT_WORK_TREE: folder, GIT_INDEX_FILE: join(folder, ".index") };
    const git = bindOptions(mirror.git, { ...converting, ...AS_BYTES, cwd: folder, env });
    const names = [".tip", ".base", ".work"];
    try {
      await git(["read-tree", commit]);
      const rules = [...(await listTree(mirror.git, commit)).keys()].filter(isAttributesFile);
      await git(["checkout-index", "-z", "--stdin"], { input: terminated(rules.map(asBytes)) });
      for (const [index, entry] of versions.entries()) {
        const content = entry ? (await git(["cat-file", "--filters", `--path=${path}`, entry.id])).stdout : "";
        if (pointersIn(content.slice(0, LONGEST_POINTER)).length > 0) return null;
        await writeFile(join(folder, names[index] ?? ""), content, "latin1");
      }
      const { code, stdout } = await git(["merge-file", "-p", ...names], { allow: CONFLICT_COUNTS });
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), stdout, "latin1");
      return { id: line(await git(["hash-object", "-w", "--", path])), clean: code === 0 };
    } catch (error) {
      if (hasCode(error, "GIT_FAILED")) return null;
      throw error;
    }
  });
}
