// Deletes from a checkout all but a commit's unchanged files, a whole install, and the empty folders of `.git`.

import type { Stats } from "node:fs";
import { isGitDirFolder } from "../git/git-dir.ts";
import { foldersOf } from "../git/listing.ts";
import { folderOf, lstatOrNull } from "../system/files.ts";
import type { Stamped } from "./compact-inventory.ts";
import type { Folder } from "./folder.ts";
import { onlyAsInstalled } from "./install-survey.ts";
import type { Installed, Sources } from "./installed.ts";
import { type Keep, type Shortcut, type Survey, stampIn, survey } from "./inventory.ts";

export interface Cleared {
  /** The first of `installs` that is whole. */
  kept: Installed | null;
  /** What is left. */
  cleared: Survey;
}

/** `untouched` are folders of an install whose files are known to be as they were surveyed. */
export async function clearAround(
  folder: Folder,
  { entries, submodules }: Sources,
  installs: Installed[],
  shortcut: Shortcut,
  untouched: Survey,
): Promise<Cleared> {
  const folders = foldersOf(entries);
  const indexes = [folder.indexOf(), ...submodules.map(({ path }) => folder.indexOf(path))];
  // Git compares times by the second, and so can miss a change to a file in the second in which it wrote that file.
  const indexedAt = Math.max(...indexes.map((index) => lstatOrNull(index)?.mtimeMs ?? 0));
  const belongs = (path: string, stats: Stats): boolean =>
    stats.isDirectory()
      ? (folders.has(path) && (stats.mode & 0o700) === 0o700) || isGitDirFolder(path, stats)
      : entries.has(path) && (stats.mode & 0o600) === 0o600 && stats.ctimeMs <= indexedAt;
  for (const installed of installs) {
    const { created } = installed;
    const changed = new Map(installed.replaced.flatMap(({ path, stamp }) => (stamp === null ? [] : [[path, stamp]])));
    // A file that was written in place does not show in its folder.
    for (const { path } of installed.replaced) shortcut.earlier?.delete(folderOf(path));
    const keep: Keep = (path, stamp, stats) =>
      (changed.get(path) ?? created.get(path)) === stamp || belongs(path, stats);
    const earlier = new Map([...(shortcut.earlier ?? []), ...onlyAsInstalled(installed, untouched)]);
    const cleared = await survey(folder.path, keep, { ...shortcut, earlier, expected: created.files });
    const isAsMade = ([path, stamp]: Stamped): boolean => stamp === (cleared.get(path)?.mode ?? stampIn(cleared, path));
    const isWhole =
      [...created.folders, ...changed].every(isAsMade) &&
      [...created.files].every(([path, files]) => files.areAllIn(cleared.get(path)?.files));
    const movable = installed.replaced.every(({ path, stamp }) => stamp === null || !folders.has(path));
    if (movable && isWhole) return { kept: installed, cleared };
  }
  const cleared = await survey(folder.path, (path, _stamp, stats) => belongs(path, stats), shortcut);
  return { kept: null, cleared };
}
