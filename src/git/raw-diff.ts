// Reads which entries differ between two trees, or a tree and an index. Paths are bytes.

import { CommitCache } from "./commit-cache.ts";
import { AS_BYTES, type Git, type GitResult, pairs } from "./git.ts";

export interface TreeEntry {
  mode: string;
  id: string;
}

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

const changes = new CommitCache<readonly EntryChange[]>(8);

/** In the order of the paths' bytes. */
export function listEntryChanges(git: Git, from: string, to: string): Promise<readonly EntryChange[]> {
  const ask = async (): Promise<EntryChange[]> =>
    parseRawDiff(await git(["diff-tree", "-r", ...RAW_DIFF, from, to, "--"], AS_BYTES));
  return changes.answer(git, [from, to], ask);
}
