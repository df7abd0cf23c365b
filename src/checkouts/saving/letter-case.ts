// Gives a snapshot's files the names that they have on a file system that folds case.
//
// Git does not notice there that `button.ts` has become `Button.ts`, and the old name would land, with imports that fail
// on Linux. It also takes one file for two, where a commit has names that differ only in case.

import { asText, fileAt } from "../../git/bytes.ts";
import { type NewEntry, readIndex, setEntries } from "../../git/entries.ts";
import { composed, namesOnDisk } from "../../git/spelling.ts";
import { foldersOf, SUBMODULE_MODE } from "../../git/trees.ts";
import { lstatOrNull } from "../../system/files.ts";
import type { Taking } from "./taking.ts";

/** For an index that has all else that is to land. */
export async function matchLetterCase({ git, root, base, listing, mirror }: Taking): Promise<void> {
  // The mirror lies in the same home as the checkout.
  if (!lstatOrNull(fileAt(mirror.path, "CoNfIg"))) return;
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
  await setEntries(git, base, entries);
}
