// Records how a checkout's files differ from the commit that was placed there, so that a snapshot can tell what the
// owner did from what was there already.

import { readFile } from "node:fs/promises";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod";
import { asText, fileAt } from "../git/bytes.ts";
import { type Filters, groupByFilter } from "../git/filters/filters.ts";
import { LFS, LONGEST_POINTER, pointersIn } from "../git/filters/lfs.ts";
import { AS_BYTES, bindOptions, fields, type Git } from "../git/git.ts";
import { lstatOrNull, readIfThere, remove } from "../system/files.ts";
import { type Folder, parseRecord } from "./folder.ts";
import { type Survey, stampIn } from "./inventory.ts";

const layoutSchema = z.object({
  /** The `copy` files, with their stamps. */
  copies: z.array(z.tuple([z.string(), z.string()])),
  /** The files under a git filter. `path` is bytes. */
  filtered: z.array(
    z.object({
      path: z.string(),
      stamp: z.string(),
      /** False if the file holds what git stores, such as a pointer or ciphertext, and not its content. */
      real: z.boolean(),
    }),
  ),
  /** `commit` is null for one whose folder was left empty. */
  submodules: z.array(z.object({ path: z.string(), commit: z.string().nullable() })),
});

export type Layout = z.infer<typeof layoutSchema>;

/** Null if there is nothing to tell. */
export async function readLayout(folder: Folder): Promise<Layout | null> {
  return parseRecord(layoutSchema, (await readIfThere(folder.layoutFile)) ?? "");
}

export function writeLayout(folder: Folder, layout: Layout | null): Promise<void> {
  return layout ? writeFileAtomic(folder.layoutFile, JSON.stringify(layout)) : remove(folder.layoutFile);
}

/** `git` has the index that the files in `root` were just placed from. */
export async function findFiltered(
  git: Git,
  root: string,
  filters: Filters,
  placed: Survey,
): Promise<Layout["filtered"]> {
  if (!filters.inUse) return [];
  const paths = fields(await git(["ls-files", "-z"], AS_BYTES));
  const filtered: Layout["filtered"] = [];
  for (const [name, group] of await groupByFilter(bindOptions(git, filters.attributes), paths)) {
    for (const path of group) {
      const file = fileAt(root, path);
      const stats = lstatOrNull(file);
      if (!stats?.isFile()) continue;
      const mayBePointer = name === LFS && stats.size < LONGEST_POINTER;
      const isPointer = mayBePointer && pointersIn(await readFile(file, "utf8")).length > 0;
      const real = filters.usable.includes(name) && !isPointer;
      filtered.push({ path, stamp: stampIn(placed, asText(path)), real });
    }
  }
  return filtered;
}
