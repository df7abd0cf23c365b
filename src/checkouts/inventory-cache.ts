// Remembers how this process last left a checkout, so that the next filling need not look at each tracked file again.
//
// Only folders whose every file is in the private index are remembered. Git looks at those files anyway, and replaces or
// deletes them as need be, which shows in their folder. So the survey is good until somebody else writes that index.
// The one exception is the packages of a checkout that waits for its agent: see `rememberPackages`.

import { RecentMap } from "../system/recent-map.ts";
import type { Folder } from "./folder.ts";
import { type Installed, packagePathsOf } from "./installed.ts";
import { type Survey, stampAt } from "./inventory.ts";

export interface LastLeft {
  survey: Survey;
  /** The commit or the tree that the private index holds. */
  indexed: string;
  /** The folders of packages. They hold for this very object, which `readInstalled` gives until its file is written. */
  packages?: { installed: Installed; survey: Survey };
}

/** Few, since a large repository's takes megabytes. */
const surveys = new RecentMap<string, { last: LastLeft; index: string }>(8);

/** Removes it from the cache, so that work on the folder which fails half way leaves no stale entry. */
export function borrowSurvey(folder: Folder): LastLeft | null {
  const known = surveys.get(folder.path);
  surveys.delete(folder.path);
  return known && known.index === stampAt(folder.indexOf()) ? known.last : null;
}

export function keepSurvey(folder: Folder, last: LastLeft): void {
  const index = stampAt(folder.indexOf());
  if (index) surveys.set(folder.path, { last, index });
}

/** The next filling then sees a package's file that was added, replaced or deleted, but not one written in place. */
export function rememberPackages(folder: Folder, installed: Installed, placed: Survey): void {
  const isPackagePath = packagePathsOf(installed);
  const survey: Survey = new Map([...placed].filter(([path]) => isPackagePath(path)));
  const last = surveys.get(folder.path)?.last;
  if (last) last.packages = { installed, survey };
}
