// Remembers how this process last left a checkout, so that the next filling need not look at each tracked file again.
//
// Only folders whose every file is in the private index are remembered. Git looks at those files anyway, and replaces or
// deletes them as need be, which shows in their folder. So the survey is good until somebody else writes that index.

import { RecentMap } from "../system/recent-map.ts";
import type { Folder } from "./folder.ts";
import { type Survey, stampAt } from "./inventory.ts";

export interface LastLeft {
  survey: Survey;
  /** The commit or the tree that the private index holds. */
  indexed: string;
  /** All its files were new, so neither the survey nor the index could vouch for the latest of them. */
  isFirstFill?: boolean;
  /** The folders of an install that was looked at a moment ago, and that nothing has used since. */
  justSeen?: Survey;
}

export interface SeenInstall {
  survey: Survey;
  /** When the look ended, by `performance.now()`. */
  seenAt: number;
}

/** No longer than an agent's program takes to start, which also lies between the last look and the agent's turn. */
const MOMENT_MS = 1000;

/** Few, since a large repository's takes megabytes. */
const surveys = new RecentMap<string, { last: LastLeft; index: string; install?: SeenInstall }>(8);

/** Removes it from the cache, so that work on the folder which fails half way leaves no stale entry. */
export function borrowSurvey(folder: Folder): LastLeft | null {
  const known = surveys.get(folder.path);
  surveys.delete(folder.path);
  if (known?.index !== stampAt(folder.indexOf())) return null;
  const { last, install } = known;
  return install && performance.now() - install.seenAt < MOMENT_MS ? { ...last, justSeen: install.survey } : last;
}

/** Spares a filling that follows at once a second look at each installed file. */
export function keepInstallSurvey(folder: Folder, install: SeenInstall): void {
  const known = surveys.get(folder.path);
  if (known) known.install = install;
}

/** True where the next filling will be slow, since it must read the files that a first one wrote. */
export function wasFilledOnce(folder: Folder): boolean {
  return surveys.get(folder.path)?.last.isFirstFill === true;
}

export function keepSurvey(folder: Folder, last: LastLeft): void {
  const index = stampAt(folder.indexOf());
  if (index) surveys.set(folder.path, { last, index });
}
