// Deletes from a checkout all but a commit's own paths, an install that is still whole, and the empty folders of `.git`.

import type { Stats } from "node:fs";
import { isAttributesFile } from "../git/filters/filters.ts";
import { isGitDirFolder } from "../git/git-dir.ts";
import { foldersOf } from "../git/listing.ts";
import { folderOf } from "../system/files.ts";
import { createdBy, type Installed, type Sources } from "./installed.ts";
import { type Keep, type Shortcut, type Survey, stampIn, survey } from "./inventory.ts";

export interface Cleared {
  /** The first of `installs` that is whole. */
  kept: Installed | null;
  /** What is left. */
  cleared: Survey;
  /** Something went that git heeds: stray attributes, or a path of the commit's that had the wrong kind or mode. */
  concernsGit: boolean;
}

export async function clearAround(
  root: string,
  { entries }: Sources,
  installs: Installed[],
  shortcut: Shortcut,
): Promise<Cleared> {
  const folders = foldersOf(entries);
  let concernsGit = false;
  const belongs = (path: string, stats: Stats): boolean => {
    const isRight = stats.isDirectory()
      ? folders.has(path) && (stats.mode & 0o700) === 0o700
      : entries.has(path) && (stats.mode & 0o600) === 0o600;
    concernsGit ||= !isRight && (entries.has(path) || folders.has(path) || isAttributesFile(path));
    return isRight || isGitDirFolder(path, stats);
  };
  for (const installed of installs) {
    const created = createdBy(installed);
    const changed = new Map(installed.replaced.flatMap(({ path, stamp }) => (stamp === null ? [] : [[path, stamp]])));
    // A file that was written in place does not show in its folder.
    for (const { path } of installed.replaced) shortcut.earlier?.delete(folderOf(path));
    const keep: Keep = (path, stamp, stats) =>
      (changed.get(path) ?? created.get(path)) === stamp || belongs(path, stats);
    const cleared = await survey(root, keep, shortcut);
    const isAsMade = ([path, stamp]: [string, string]): boolean =>
      (changed.get(path) ?? stamp) === (cleared.get(path)?.mode ?? stampIn(cleared, path));
    const isWhole = installed.created.every(isAsMade) && [...changed].every(isAsMade);
    const movable = installed.replaced.every(({ path, stamp }) => stamp === null || !folders.has(path));
    if (movable && isWhole) return { kept: installed, cleared, concernsGit };
  }
  const cleared = await survey(root, (path, _stamp, stats) => belongs(path, stats), shortcut);
  return { kept: null, cleared, concernsGit };
}
