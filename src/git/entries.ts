// Reads and sets single entries of an index or a tree. Paths are bytes.

import { join } from "node:path";
import { withScratchFolder } from "../system/scratch-folder.ts";
import { asBytes } from "./bytes.ts";
import { AS_BYTES, bindOptions, fields, type Git, line, terminated } from "./git.ts";
import { EXECUTABLE_MODE } from "./listing.ts";
import type { EntryChange, TreeEntry } from "./raw-diff.ts";
import { listTree, type TreeEdit } from "./trees.ts";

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

/** A path with no entry is removed. */
export type NewEntry = [path: string, entry: TreeEntry | null];

/** `anyId` tells how long an id is. */
export async function setEntries(git: Git, anyId: string, entries: NewEntry[]): Promise<void> {
  const absent: TreeEntry = { mode: "0", id: "0".repeat(anyId.length) };
  const rows = entries.map(([path, entry]) => `${(entry ?? absent).mode} ${(entry ?? absent).id}\t${path}`);
  await updateIndex(git, ["--index-info"], rows);
}

/** Gives `work` a git with a temporary index that holds `tree`. */
export function withIndexOf<T>(git: Git, tree: string, work: (inIndex: Git) => Promise<T>): Promise<T> {
  return withScratchFolder(async (folder) => {
    const inIndex = bindOptions(git, { env: { GIT_INDEX_FILE: join(folder, "index") } });
    await inIndex(["read-tree", tree]);
    return work(inIndex);
  });
}

/** The tree of a commit, or a tree, with those entries set. */
export function withEntries(git: Git, tree: string, entries: NewEntry[]): Promise<string> {
  return withIndexOf(git, tree, async (inIndex) => {
    await setEntries(inIndex, tree, entries);
    return line(await inIndex(["write-tree"]));
  });
}

/** The tree with those changes taken back. */
export async function withoutChanges(git: Git, tree: string, changes: EntryChange[]): Promise<string> {
  const entries = changes.map(({ path, before }): NewEntry => [path, before]);
  return entries.length > 0 ? withEntries(git, tree, entries) : tree;
}

export async function editTree(git: Git, commit: string, edits: TreeEdit[]): Promise<string> {
  const entryFor = async (edit: TreeEdit): Promise<TreeEntry | null> => {
    const entry = (await listTree(git, "from" in edit ? edit.from : commit)).get(edit.path) ?? null;
    if ("from" in edit) return entry;
    const id = line(await git(["hash-object", "-w", "--stdin"], { input: edit.text }));
    return { mode: entry?.mode === EXECUTABLE_MODE ? EXECUTABLE_MODE : "100644", id };
  };
  const entries: NewEntry[] = [];
  for (const edit of edits) entries.push([asBytes(edit.path), await entryFor(edit)]);
  return withEntries(git, commit, entries);
}
