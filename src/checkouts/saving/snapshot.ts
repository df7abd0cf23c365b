// Writes the files of a checkout to the mirror as a tree, and says what the owner changed that the tree does not have.

import { accessSync, constants, readFileSync } from "node:fs";
import { join } from "node:path";
import { hasCode } from "../../core/errors.ts";
import { asBytes, asText, fileAt } from "../../git/bytes.ts";
import { type NewEntry, readIndex, setEntries, updateIndex } from "../../git/entries.ts";
import {
  convertingWithin,
  filterComplaint,
  filtersFor,
  groupByFilter,
  isAttributesFile,
} from "../../git/filters/filters.ts";
import { AS_BYTES, bindOptions, hasTimedOut, line, pairs } from "../../git/git.ts";
import { EXECUTABLE_MODE, type Listing, SUBMODULE_MODE } from "../../git/listing.ts";
import type { Mirror } from "../../git/mirror.ts";
import { type EntryChange, listEntryChanges, type TreeEntry } from "../../git/raw-diff.ts";
import { listTree } from "../../git/trees.ts";
import { folderOf, isWithin, lstatOrNull } from "../../system/files.ts";
import type { Folder } from "../folder.ts";
import { readInstalled } from "../installed.ts";
import { stampAt } from "../inventory.ts";
import { borrowSurvey, keepSurvey } from "../inventory-cache.ts";
import { readLayout } from "../layout.ts";
import { differingFiles } from "./differing-files.ts";
import { foldsCase, matchLetterCase } from "./letter-case.ts";
import { listOthers, sortNewFiles } from "./new-files.ts";
import { type Omission, omit } from "./omissions.ts";
import { readSetAside, readStaged, readWorktrees } from "./owners-git.ts";
import { settleSubmodules } from "./submodule-changes.ts";
import type { Taking } from "./taking.ts";

/** Git's message when it fails over one file, and not over something such as a full disk. */
const FILES_FAULT = /filter|BOM|encod|Invalid path/;
/** In bytes. A larger file counts as having conflict markers until the owner stages it. */
const LARGEST_SEARCHED = 100 << 20;

export async function takeSnapshot(
  mirror: Mirror,
  folder: Folder,
  base: string,
  placed: Taking["placed"],
  filterMs?: number,
): Promise<{ tree: string; omissions: Omission[] }> {
  const root = folder.path;
  const [git, listing, filters, layout, installed] = await Promise.all([
    folder.openGit(mirror),
    listTree(mirror.git, base),
    filtersFor(mirror, base),
    readLayout(folder),
    readInstalled(folder),
  ]);
  const last = borrowSurvey(folder);

  // Starting from the base each time is what drops a file that an earlier snapshot had and that is ignored now.
  if (last?.indexed !== base) await git(["read-tree", "--reset", base]);
  const [differing, untracked, { staged, unmerged }] = await Promise.all([
    git(["diff-files", "-z", "--name-status", "--ignore-submodules=dirty"], AS_BYTES).then(pairs),
    listOthers(git),
    readStaged(mirror, root, base),
  ]);
  const taking = { mirror, folder, root, git, base, listing, placed, filters, layout, installed, unmerged, filterMs };
  // A file that the owner took out of git comes back as a new one, unless it is ignored.
  const takenOut = staged.filter(({ after }) => !after).map(({ path }) => path);
  const removed = new Set([...differing.filter(([status]) => status === "D").map(([, path]) => path), ...takenOut]);
  await updateIndex(git, ["--force-remove", "--stdin"], [...removed]);
  // What the owner staged may differ though the file does not, as after `git add --renormalize`.
  const restaged = staged.filter(({ before, after }) => before && after).map(({ path }) => path);
  const touched = new Set([...differing.map(([, path]) => path), ...restaged]);
  const modified = [...touched].filter((path) => !removed.has(path));
  // A folder in a file's place hides its own files from the search for new ones, so the file goes first.
  const folders = modified.filter((path) => isFolderNow(taking, path));
  await updateIndex(git, ["--force-remove", "--stdin"], folders);
  const submodules = await settleSubmodules(taking, modified, staged);

  const isIndexAsListed = removed.size + folders.length + submodules.paths.length === 0;
  const fresh = await sortNewFiles(taking, staged, isIndexAsListed ? untracked : null);
  const files = [
    ...modified.filter((path) => !lstatOrNull(fileAt(root, path))?.isDirectory()),
    ...fresh.landing,
  ].filter((path) => !submodules.paths.some((submodule) => path.startsWith(`${submodule}/`)));
  // Git does not read a file again whose times are those in the index, and an entry that is set anew has none.
  const differs = new Set(differing.map(([, path]) => path));
  const asIndexed = new Set(restaged.filter((path) => !differs.has(path)));
  const unread = files.filter((path) => asIndexed.has(path));
  await restore(taking, unread, listing);
  const unstored = await storeFiles(taking, files, [...removed]);
  await takeStagedModes(taking, staged, new Set(unstored.map(({ path }) => path)));
  await undoSetup(taking, submodules.paths);
  // The mirror lies in the same home as the checkout.
  if (foldsCase(mirror.path, "config")) await matchLetterCase(taking, new Set(takenOut));
  const tree = line(await git(["write-tree"]));
  if (filters.mayConvert) await forgetTimes(taking, files, tree);

  // The index now has these as they are, so git will no longer replace them.
  for (const path of [...modified, ...removed, ...files]) last?.survey.delete(folderOf(asText(path)));
  // Where earlier work was placed on top of the base, the index may have lost some of its files.
  if (last && placed.files === base) keepSurvey(folder, { survey: last.survey, indexed: tree });
  const worktrees = new Set([...fresh.worktrees, ...(await readWorktrees(root))]);
  const elsewhere = [...(await inWorktrees(taking, [...worktrees])), ...(await setAside(taking, tree))];
  return { tree, omissions: [...unstored, ...submodules.omissions, ...fresh.omissions, ...elsewhere] };
}

function isFolderNow({ root, listing }: Taking, path: string): boolean {
  return lstatOrNull(fileAt(root, path))?.isDirectory() === true && listing.get(asText(path))?.mode !== SUBMODULE_MODE;
}

/** Puts files in the index. Each that cannot be stored as the user's `git add` would store it stays as the base has it. */
async function storeFiles(taking: Taking, paths: string[], removed: string[]): Promise<Omission[]> {
  const { git, root, filters } = taking;
  const unmerged = new Set(taking.unmerged);
  const omissions = paths.flatMap((path): Omission[] => {
    if (!isStorable(fileAt(root, path))) return [{ reason: "unreadable", path }];
    return unmerged.has(path) && hasMarkers(fileAt(root, path)) ? [omit("conflicted", path)] : [];
  });
  const refused = new Set(omissions.map(({ path }) => path));
  const storable = paths.filter((path) => !refused.has(path));
  const mayBeFiltered = filters.inUse || paths.some(isAttributesFile);
  const groups = await groupByFilter(bindOptions(git, filters.attributes), mayBeFiltered ? storable : []);
  const filtered = new Set([...groups.values()].flat());
  const plain = storable.filter((path) => !filtered.has(path));
  omissions.push(...(await addToIndex(taking, plain)));
  if (mayBeFiltered) omissions.push(...(await storeFiltered(taking, groups, removed)));
  const unstored = omissions.map(({ path }) => path);
  await restore(taking, unstored, taking.listing);
  return omissions;
}

function isStorable(file: Buffer): boolean {
  const stats = lstatOrNull(file);
  if (!stats || stats.isSymbolicLink()) return true;
  try {
    accessSync(file, constants.R_OK);
    return stats.isFile();
  } catch {
    return false;
  }
}

function hasMarkers(file: Buffer): boolean {
  const stats = lstatOrNull(file);
  return stats?.isFile() === true && (stats.size > LARGEST_SEARCHED || /^<{7} /m.test(readFileSync(file, "latin1")));
}

/** Returns those that git refuses. One failure stops git, so the paths are halved until each that fails is known. */
async function addToIndex(taking: Taking, paths: string[], filter?: string): Promise<Omission[]> {
  const { git, filters, filterMs } = taking;
  const converting = bindOptions(git, convertingWithin(filters, filterMs));
  try {
    const said = await updateIndex(converting, ["--add", "--remove", "--replace", "--stdin"], paths);
    // Of a name that it does not allow, such as `.GIT/x`, git only warns.
    return [...said.matchAll(/^Ignoring path (.+)$/gm)].map(([, path = ""]) => omit("unreadable", asBytes(path)));
  } catch (error) {
    if (!hasCode(error, "GIT_FAILED")) throw error;
    const why = filterComplaint(error.message);
    const hangs = filter !== undefined && hasTimedOut(error);
    if (!hangs && !FILES_FAULT.test(error.message.replace(taking.root, ""))) throw error;
    if (hangs || paths.length === 1) {
      return paths.map((path) => (filter ? omit("filter", path, `${filter}: ${why}`) : omit("unreadable", path, why)));
    }
    const half = paths.length >> 1;
    const first = await addToIndex(taking, paths.slice(0, half), filter);
    return [...first, ...(await addToIndex(taking, paths.slice(half), filter))];
  }
}

async function storeFiltered(taking: Taking, groups: Map<string, string[]>, removed: string[]): Promise<Omission[]> {
  const { mirror, root, placed, filters, layout } = taking;
  const asPlaced = new Map(layout?.filtered.map((file) => [file.path, file]));
  const isUntouched = (path: string): boolean => asPlaced.get(path)?.stamp === stampAt(fileAt(root, path));
  const isFrozen = (path: string): boolean => asPlaced.get(path)?.real === false;
  const gone = removed.filter((path) => isFrozen(path) && !lstatOrNull(fileAt(root, path)));
  let omissions = gone.map((path) => omit("filter", path));
  for (const [name, paths] of groups) {
    const usable = placed.filters.includes(name) && filters.usable.includes(name);
    // A filter need not give back the bytes that it was given, so only what the owner touched goes through it.
    await restore(taking, paths.filter(isUntouched), await listTree(mirror.git, placed.files ?? taking.base));
    const touched = paths.filter((path) => !isUntouched(path));
    const isStuck = (path: string): boolean => !usable || isFrozen(path);
    const storable = touched.filter((path) => !isStuck(path));
    const failed = await addToIndex(taking, storable, name);
    omissions = [...omissions, ...touched.filter(isStuck).map((path) => omit("filter", path, name)), ...failed];
  }
  return omissions;
}

/** Gives each path the entry that it has in `listing`, or none. */
async function restore({ git, base }: Taking, paths: string[], listing: Listing): Promise<void> {
  const entries = paths.map((path): NewEntry => [path, listing.get(asText(path)) ?? null]);
  await setEntries(git, base, entries);
}

/** Without their times in the index, a refill writes these files again, as a new checkout of `tree` would have them. */
async function forgetTimes({ git, mirror, base, listing }: Taking, paths: string[], tree: string): Promise<void> {
  if (paths.length === 0) return;
  const changed = new Map((await listEntryChanges(mirror.git, base, tree)).map(({ path, after }) => [path, after]));
  const entries = paths.map(
    (path): NewEntry => [path, (changed.has(path) ? changed.get(path) : listing.get(asText(path))) ?? null],
  );
  await setEntries(git, base, entries);
}

/** `git update-index --chmod` changes the index alone. The later of the index and the file has the last word. */
async function takeStagedModes({ git, root }: Taking, staged: EntryChange[], unstored: Set<string>): Promise<void> {
  const stagedAt = lstatOrNull(join(root, ".git/index"))?.mtimeMs ?? 0;
  for (const executable of [true, false]) {
    const paths = staged.filter(({ path, before, after }) => {
      const changed =
        after?.mode.startsWith("100") &&
        (after.mode === EXECUTABLE_MODE) === executable &&
        (before?.mode === EXECUTABLE_MODE) !== executable;
      const stats = changed && !unstored.has(path) ? lstatOrNull(fileAt(root, path)) : null;
      return stats?.isFile() && Boolean(stats.mode & 0o100) !== executable && stats.ctimeMs <= stagedAt;
    });
    if (paths.length === 0) continue;
    const indexed = await readIndex(git);
    const mode = executable ? EXECUTABLE_MODE : "100644";
    const entries = paths.flatMap(({ path }): [string, TreeEntry][] => {
      const entry = indexed.get(path);
      return entry ? [[path, { ...entry, mode }]] : [];
    });
    await setEntries(git, "", entries);
  }
}

/** Gives files that only setup changed the content they were placed with. Those of a submodule are not ours to give. */
async function undoSetup({ git, root, base, installed }: Taking, submodules: string[]): Promise<void> {
  const untouched = (installed?.replaced ?? []).filter(
    ({ path, stamp, original }) =>
      original &&
      stamp === stampAt(join(root, path)) &&
      !submodules.some((submodule) => isWithin(asBytes(path), submodule)),
  );
  const entries = untouched.map(({ path, original }): NewEntry => [asBytes(path), original]);
  await setEntries(git, base, entries);
}

async function inWorktrees({ mirror, root, base, filters }: Taking, worktrees: string[]): Promise<Omission[]> {
  const omissions: Omission[] = [];
  for (const path of worktrees) {
    const files = await differingFiles(mirror, { root: join(root, asText(path)), commit: base, filters });
    omissions.push({ reason: "worktree", path, files: files.map((file) => `${path}/${file}`) });
  }
  return omissions;
}

/** What a stash or another branch changes, where the tree has something else. */
async function setAside({ mirror, root }: Taking, tree: string): Promise<Omission[]> {
  const asides = await readSetAside(mirror, root);
  if (asides.length === 0) return [];
  const listing = await listTree(mirror.git, tree);
  return asides.flatMap(({ name, changes, patch }) =>
    changes
      .filter(({ path, after }) => listing.get(asText(path))?.id !== after?.id)
      .map(({ path }): Omission => ({ reason: "set_aside", path, patch: { name, read: patch } })),
  );
}
