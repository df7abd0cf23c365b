// Remembers how this process last left a checkout, so that the next filling need not look at each tracked file again.
//
// Git looks at those anyway, and replaces one whose times differ from its index's, which shows in the file's folder.
// So the remembered listing is good for as long as nobody else has written that index.

import type { Folder } from "./folder.ts";
import { type Survey, stampAt } from "./inventory.ts";

/** Few, since a large repository's takes megabytes. */
const SURVEYS_KEPT = 8;
const surveys = new Map<string, { survey: Survey; index: string }>();

/** Removes it from the cache, so that work on the folder which fails half way leaves no stale entry. */
export function borrowSurvey(folder: Folder): Survey | null {
  const known = surveys.get(folder.path);
  surveys.delete(folder.path);
  return known && known.index === stampAt(folder.indexOf()) ? known.survey : null;
}

export function keepSurvey(folder: Folder, survey: Survey): void {
  const index = stampAt(folder.indexOf());
  if (index) surveys.set(folder.path, { survey, index });
  for (const oldest of [...surveys.keys()].slice(0, -SURVEYS_KEPT)) surveys.delete(oldest);
}
