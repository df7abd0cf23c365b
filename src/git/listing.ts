// The files of a commit, by path. A commit that changes few files shares its parent's listing, and all that was worked
// out from it, so that the cost of a goal does not grow with the repository.

import { foldersAbove } from "../system/files.ts";
import type { EntryChange, TreeEntry } from "./raw-diff.ts";

export const EXECUTABLE_MODE = "100755";
export const LINK_MODE = "120000";
export const SUBMODULE_MODE = "160000";

export type Listed = [path: string, entry: TreeEntry];

/** Every file, link and submodule, in the order of the paths' bytes. */
export interface Listing extends Iterable<Listed> {
  get(path: string): TreeEntry | undefined;
  has(path: string): boolean;
  keys(): IterableIterator<string>;
}

/** Each commit copies the entries that are not shared, so beyond this many it is quicker to start anew. */
const MOST_UNSHARED = 1000;

/** Another listing, with some entries added or replaced. */
class Extended implements Listing {
  readonly shared: Listing;
  readonly own: ReadonlyMap<string, TreeEntry>;

  constructor(shared: Listing, own: ReadonlyMap<string, TreeEntry>) {
    this.shared = shared;
    this.own = own;
  }

  get(path: string): TreeEntry | undefined {
    return this.own.get(path) ?? this.shared.get(path);
  }

  has(path: string): boolean {
    return this.own.has(path) || this.shared.has(path);
  }

  *keys(): IterableIterator<string> {
    for (const [path] of this) yield path;
  }

  [Symbol.iterator](): Iterator<Listed> {
    return merged(this.shared, this.own);
  }
}

/** Both are in order, and so is the result. Of two entries with one path, that of `newer` is kept. */
function* merged(older: Iterable<Listed>, newer: Iterable<Listed>): Generator<Listed> {
  const waiting = [...newer].reverse();
  for (const listed of older) {
    let isReplaced = false;
    for (let next = waiting.at(-1); next && next[0] <= listed[0]; next = waiting.at(-1)) {
      isReplaced = next[0] === listed[0];
      waiting.pop();
      yield next;
    }
    if (!isReplaced) yield listed;
  }
  yield* waiting.reverse();
}

/** The changes are in order, and their paths in ASCII, which alone sorts the same as bytes and as text. */
export function withChanges(listing: Listing, changes: readonly EntryChange[]): Listing {
  const written = changes.flatMap(({ path, after }): Listed[] => (after ? [[path, after]] : []));
  const removed = changes.filter(({ after }) => !after);
  const { shared, own } = listing instanceof Extended ? listing : { shared: listing, own: [] };
  const extended = new Extended(shared, new Map(merged(own, written)));
  if (removed.length === 0 && extended.own.size <= MOST_UNSHARED) return extended;
  const whole = new Map(extended);
  for (const { path } of removed) whole.delete(path);
  return whole;
}

/** Gives a function that finds the few entries of a listing that pass `test`, and remembers them. */
export function selecting(test: (listed: Listed) => boolean): (listing: Listing) => readonly Listed[] {
  const known = new WeakMap<Listing, Listed[]>();
  return function select(listing: Listing): Listed[] {
    if (listing instanceof Extended) return [...merged(select(listing.shared), listing.own)].filter(test);
    const found = known.get(listing) ?? [];
    if (!known.has(listing)) for (const listed of listing) if (test(listed)) found.push(listed);
    known.set(listing, found);
    return found;
  };
}

const nonFilesIn = selecting(([, { mode }]) => mode === LINK_MODE || mode === SUBMODULE_MODE);

export function entriesOfMode(listing: Listing, mode: typeof LINK_MODE | typeof SUBMODULE_MODE): Listed[] {
  return nonFilesIn(listing).filter(([, entry]) => entry.mode === mode);
}

const folders = new WeakMap<Listing, ReadonlySet<string>>();

/** Every folder that leads to one of its paths. */
export function foldersOf(listing: Listing): ReadonlySet<string> {
  const found = folders.get(listing) ?? findFolders(listing);
  folders.set(listing, found);
  return found;
}

function findFolders(listing: Listing): ReadonlySet<string> {
  if (!(listing instanceof Extended)) return foldersAbove(listing.keys());
  return new Set([...foldersOf(listing.shared), ...foldersAbove(listing.own.keys())]);
}
