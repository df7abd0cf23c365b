// Gives a snapshot's files the names that they have on a file system that folds case.
//
// Git does not notice there that `button.ts` has become `Button.ts`, and the old name would land, with imports that fail
// on Linux. It also takes one file for two, where a commit has names that differ only in case.

import { asBytes, asText, fileAt } from "../../git/bytes.ts";
import { type NewEntry, readIndex, setEntries } from "../../git/entries.ts";
import { foldersOf, type Listing, SUBMODULE_MODE } from "../../git/listing.ts";
import { composed, folded, namesOnDisk } from "../../git/spelling.ts";
import { folderOf, lstatOrNull } from "../../system/files.ts";
import { groupBy } from "../../system/group-by.ts";
import type { Taking } from "./taking.ts";

type Files = Pick<Taking, "git" | "root" | "base" | "listing">;

/** `name` is that of a file in the folder, in small letters. */
export function foldsCase(folder: string, name: string): boolean {
  return lstatOrNull(fileAt(folder, name.toUpperCase())) !== null;
}

/** For an index that has all else that is to land. `removed` are the paths that were taken out of the checkout's own git. */
export async function matchLetterCase(files: Files, removed: ReadonlySet<string>): Promise<void> {
  const { git, root, base, listing } = files;
  const nameOnDisk = namesOnDisk(root);
  const folders = foldersOf(listing);
  const isInBase = (path: string): boolean => listing.has(asText(path)) || folders.has(asText(path));
  const entries: NewEntry[] = [];
  const index = await readIndex(git);

  /** Where the base has both spellings, each keeps its own: the disk could hold only one. */
  const spelled = (path: string): string => {
    const end = path.lastIndexOf("/");
    const [folder, name] = [end < 0 ? "" : `${spelled(path.slice(0, end))}/`, path.slice(end + 1)];
    const found = nameOnDisk(path);
    if (found === name) return folder + name;
    const isRenamed = isInBase(folder + found) ? !isInBase(folder + name) : composed(found) !== composed(name);
    return folder + (isRenamed ? found : name);
  };

  for (const [path, entry] of index) {
    if (entry.mode === SUBMODULE_MODE) continue;
    const wanted = spelled(path);
    const twin = path.slice(0, path.lastIndexOf("/") + 1) + nameOnDisk(path);
    if (wanted !== path) {
      entries.push([path, null]);
      if (!index.has(wanted)) entries.push([wanted, entry]);
    } else if (twin !== path && listing.has(asText(twin))) {
      // What git read under this name is the other file's content.
      entries.push([path, listing.get(asText(path)) ?? null]);
    }
  }
  await setEntries(git, base, [...entries, ...deletionsAmongTwins(files, removed)]);
}

/** The groups of paths that differ only in case, as bytes. */
export function twinsIn(listing: Listing): string[][] {
  return [...groupBy([...listing.keys()].map(asBytes), folded).values()].filter(({ length }) => length > 1);
}

/** Names that differ only in case share one file, so deleting one makes all look deleted. This keeps those not meant. */
function deletionsAmongTwins({ root, listing }: Files, removed: ReadonlySet<string>): NewEntry[] {
  const exists = (path: string): boolean => lstatOrNull(fileAt(root, path)) !== null;
  return twinsIn(listing).flatMap((twins) => {
    const inGit = twins.filter((path) => removed.has(path));
    // Git writes a tree's files in order, so the last of them is the one that could be seen.
    const seen = twins.at(-1) ?? "";
    if (exists(seen)) return inGit.length < twins.length ? inGit.map((path): NewEntry => [path, null]) : [];
    const isFolderGone = !exists(folderOf(seen));
    const meant = inGit.length > 0 ? inGit : isFolderGone ? twins : [seen];
    return twins.map((path): NewEntry => [path, meant.includes(path) ? null : (listing.get(asText(path)) ?? null)]);
  });
}
