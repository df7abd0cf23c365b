// Remembers the checkouts that were got ready for an agent who has not come yet, so that it need not wait for another
// look at every file. This lasts only as long as one worker drives the plan, and no check ever relies on it.

import { isDeepStrictEqual } from "node:util";
import type { Mirror } from "../git/mirror.ts";
import type { Filling } from "./fill.ts";
import type { Filled, Folder } from "./folder.ts";
import type { Sources } from "./installed.ts";
import { type Inventory, stampAt } from "./inventory.ts";

/** What a holder placed, and how the folder looked when it was last ready for use. */
export interface Prepared {
  placement: Filling;
  sources: Sources;
  /** Made when it is asked for, since that takes long in a large repository and is seldom needed. */
  inventory(): Inventory;
}

interface Unused {
  prepared: Prepared;
  placed: Filled;
}

/** By the folder's path. `index` is the stamp of its private index, which any other process that fills it writes anew. */
const byMirror = new WeakMap<Mirror, Map<string, Unused & { index: string | null }>>();

export function rememberUnused(mirror: Mirror, folder: Folder, unused: Unused): void {
  const folders = byMirror.get(mirror) ?? new Map();
  byMirror.set(mirror, folders.set(folder.path, { ...unused, index: stampAt(folder.indexOf()) }));
}

/** Null unless it still has just what this filling would put there. Either way it is forgotten. */
export function takeUnused(mirror: Mirror, folder: Folder, wanted: Omit<Prepared, "inventory">): Unused | null {
  const unused = byMirror.get(mirror)?.get(folder.path);
  byMirror.get(mirror)?.delete(folder.path);
  if (!unused || unused.index !== stampAt(folder.indexOf())) return null;
  return isDeepStrictEqual(contentsOf(unused.prepared), contentsOf(wanted)) ? unused : null;
}

function contentsOf({ placement: { head, files = head, author }, sources }: Omit<Prepared, "inventory">): unknown {
  return [head, files, author, sources.copies, sources.absent];
}
