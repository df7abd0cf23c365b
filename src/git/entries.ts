// Reads and sets single entries of an index or a tree. Paths are bytes.

import { join } from "node:path";
import { withScratchFolder } from "../system/scratch-folder.ts";
import { AS_BYTES, bindOptions, fields, type Git, type GitResult, line, pairs, terminated } from "./git.ts";
import { indexInfo, type TreeEntry } from "./trees.ts";

export interface EntryChange {
  path: string;
  before: TreeEntry | null;
  after: TreeEntry | null;
}

/** The flags of a diff whose output `parseRawDiff` reads. */
export const RAW_DIFF = ["-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none"];

export function parseRawDiff(result: GitResult): EntryChange[] {
  const entry = (mode = "", id = ""): TreeEntry | null => (Number(mode) === 0 ? null : { mode, id });
  return pairs(result).flatMap(([row, path]) => {
    const [modeBefore, modeAfter, idBefore, idAfter, status] = row.slice(1).split(" ");
    // A path that is in the middle of a merge has no one entry.
    return status === "U" ? [] : { path, before: entry(modeBefore, idBefore), after: entry(modeAfter, idAfter) };
  });
}

export async function listEntryChanges(git: Git, from: string, to: string): Promise<EntryChange[]> {
  return parseRawDiff(await git(["diff-tree", "-r", ...RAW_DIFF, from, to, "--"], AS_BYTES));
}

/** `flags` can narrow the listing. */
export async function readIndex(git: Git, flags: string[] = []): Promise<Map<string, TreeEntry>> {
  return new Map(
    fields(await git(["ls-files", "-z", "--stage", ...flags], AS_BYTES)).map((row) => {
      const [mode = "", id = ""] = row.split(" ", 2);
      return [row.slice(row.indexOf("\t") + 1), { mode, id }];
    }),
  );
}

/** Returns git's warnings. */
export async function updateIndex(git: Git, flags: string[], rows: string[]): Promise<string> {
  if (rows.length === 0) return "";
  return (await git(["update-index", "-z", ...flags], { ...AS_BYTES, input: terminated(rows) })).stderr;
}

/** A path with no entry is removed. `anyId` tells how long an id is. */
export async function setEntries(
  git: Git,
  anyId: string,
  entries: [path: string, entry: TreeEntry | null][],
): Promise<void> {
  if (entries.length > 0)
    await git(["update-index", "-z", "--index-info"], { ...AS_BYTES, input: indexInfo(entries, anyId) });
}

/** The tree with those entries set. */
export async function withEntries(
  git: Git,
  tree: string,
  entries: [path: string, entry: TreeEntry | null][],
): Promise<string> {
  if (entries.length === 0) return tree;
  return withScratchFolder(async (folder) => {
    const inIndex = bindOptions(git, { env: { GIT_INDEX_FILE: join(folder, "index") } });
    await inIndex(["read-tree", tree]);
    await setEntries(inIndex, tree, entries);
    return line(await inIndex(["write-tree"]));
  });
}
