// Works out what must change on disk to get from what is installed to what is wanted. It only reads.

import { dirname } from "node:path";
import { Failure } from "../core/errors.ts";
import { groupBy } from "../system/group-by.ts";
import type { AllowedPaths } from "./allowed-paths.ts";
import { inRealFolder, look, modeOf, readBytes, realPath } from "./disk.ts";
import { editEntries, entryKey, FORMATS } from "./entries.ts";
import {
  hashOf,
  type Manifest,
  type OwnedEntry,
  type OwnedFile,
  type WantedEntry,
  type WantedFile,
  type Wants,
} from "./manifest.ts";

export interface FileChange {
  path: string;
  /** Null for no file. */
  before: { bytes: Buffer; mode: number } | null;
  after: { bytes: Buffer; mode: number } | null;
}

export interface Remark {
  path: string;
  why: string;
}

export interface Reconciled extends Pick<Manifest, "files" | "entries" | "made"> {
  changes: FileChange[];
  /** The user's, or edited by them. */
  kept: Remark[];
  /** Listed by the manifest, but outside the install's roots. */
  refused: Remark[];
}

type Placed = { path: string };

/** What differs between whole files of ours and entries in the user's files. */
interface Kind<Wanted, Owned> {
  /** Where a write to that path lands. */
  place(path: string): string;
  wantedIn(wants: Wants): Wanted[];
  /** By the manifest, and once the changes are made. */
  owned: Owned[];
  stillOwned: Owned[];
  isWithin(path: string): boolean;
  settle(path: string, owned: Owned[], wanted: Wanted[]): void;
}

const OUTSIDE = "it is outside the folders of every harness, as this environment has them";

/** What only `others` want is not looked at, so that one harness's broken file does not hold up another's install. */
export function reconcile(
  manifest: Manifest,
  allowed: AllowedPaths,
  wanted: Wants[],
  others: Wants[],
  leaving: Wants[],
): Reconciled {
  const result: Reconciled = {
    changes: [],
    kept: [],
    refused: [],
    files: [],
    entries: [],
    made: structuredClone(manifest.made),
  };
  const settleEach = <Wanted extends Placed, Owned extends OwnedFile>(kind: Kind<Wanted, Owned>): void => {
    const placeOf = ({ path }: Placed): string => kind.place(path);
    const wantedBy = (wants: Wants[]): Map<string, Wanted[]> => groupBy(wants.flatMap(kind.wantedIn), placeOf);
    const [all, mine, theirs] = [wantedBy([...wanted, ...others]), wantedBy([...wanted, ...leaving]), wantedBy(others)];
    const ours = groupBy(followed(kind.owned, kind.place), placeOf);
    for (const path of new Set([...all.keys(), ...ours.keys()])) {
      const owned = ours.get(path) ?? [];
      if (theirs.has(path) && !mine.has(path)) kind.stillOwned.push(...owned);
      else if (kind.isWithin(path)) kind.settle(path, owned, all.get(path) ?? []);
      else refuse(result, path, kind.stillOwned, owned);
    }
  };
  settleEach({
    place: inRealFolder,
    wantedIn: ({ files }) => files,
    owned: manifest.files,
    stillOwned: result.files,
    isWithin: (path) => allowed.hasFile(path),
    settle: (path, [owned], files) => settleFile(result, path, owned, textFor(files, allowed.isShared(path))),
  });
  settleEach({
    place: realPath,
    wantedIn: ({ entries }) => entries,
    owned: manifest.entries,
    stillOwned: result.entries,
    isWithin: (path) => allowed.hasEntries(path),
    settle: (path, owned, entries) => settleEntries(result, path, owned, entries),
  });

  for (const { path, before } of result.changes) {
    for (let folder = dirname(path); !before && !look(folder); folder = dirname(folder))
      result.made.folders.push(folder);
  }
  result.made.folders = [...new Set(result.made.folders)].sort();
  return result;
}

/** A dotfiles repository gets moved, and a harness may put a copy in the place of a link. What is ours goes along. */
function followed<T extends OwnedFile>(owned: T[], place: (path: string) => string): T[] {
  return owned.flatMap((each) => {
    const now = place(each.through ?? each.path);
    if (now === place(each.path)) return [each];
    const left = { ...each, through: undefined };
    return [left, { ...each, path: now }];
  });
}

/** What is still on disk stays in the manifest, for a run in the environment that made it. */
function refuse<T>({ refused }: Reconciled, path: string, list: T[], owned: T[]): void {
  if (look(path)) list.push(...owned);
  if (look(path) || owned.length === 0) refused.push({ path, why: OUTSIDE });
}

function stateOf(path: string): FileChange["before"] {
  const bytes = readBytes(path);
  return bytes && { bytes, mode: modeOf(path) };
}

/** A file that two harnesses read gets the text that suits any harness. */
function textFor([want, ...more]: WantedFile[], shared: boolean): WantedFile | undefined {
  return want && (shared || more.some(({ text }) => text !== want.text))
    ? { ...want, text: want.plain ?? want.text }
    : want;
}

function settleFile(
  result: Reconciled,
  path: string,
  owned: OwnedFile | undefined,
  want: WantedFile | undefined,
): void {
  const there = look(path);
  const before = there?.isFile() ? stateOf(path) : null;
  const bytes = want && Buffer.from(want.text);
  const asWanted = bytes && before?.bytes.equals(bytes);
  if (there && !(owned && before && (asWanted || hashOf(before.bytes) === owned.hash))) {
    if (owned && want) result.files.push(owned);
    if (!asWanted) result.kept.push({ path, why: owned ? "you edited it" : "it is yours, not ours" });
    return;
  }
  const after = bytes ? { bytes, mode: want.mode ?? before?.mode ?? 0o644 } : null;
  if (after) result.files.push({ path, through: want?.path, hash: hashOf(after.bytes) });
  const same = before && after ? before.bytes.equals(after.bytes) && before.mode === after.mode : before === after;
  if (!same) result.changes.push({ path, before, after });
}

function settleEntries(result: Reconciled, path: string, owned: OwnedEntry[], all: WantedEntry[]): void {
  const wanted = all.filter((entry, index) => all.findIndex((other) => entryKey(other) === entryKey(entry)) === index);
  const refusal = (why: string, fix: string): Failure =>
    new Failure("BAD_HARNESS_FILE", `${path} ${why}, so nothing at all was changed. ${fix}, and try again.`);
  const there = look(path);
  if (there?.isFile() === false) throw refusal("is not a file", "Move it away");
  const before = stateOf(path);
  const { seed } = FORMATS[(wanted[0] ?? owned[0])?.format ?? "markdown"];
  const text = before ? before.bytes.toString() : seed;
  if (before && (!Buffer.from(text).equals(before.bytes) || text.includes("\0")))
    throw refusal("is not UTF-8 text", "Save it as UTF-8");

  const edit = editEntries(path, text, owned, wanted);
  result.entries.push(...edit.owned);
  result.kept.push(...edit.kept.map((why) => ({ path, why })));
  const made = result.made.files.includes(path) || !before;
  const gone = made && edit.text.replace(/\s/g, "") === seed.trim();
  result.made.files = [
    ...result.made.files.filter((other) => other !== path),
    ...(made && edit.owned.length > 0 ? [path] : []),
  ].sort();
  if (gone ? !before : edit.text === text) return;
  if (before && !(before.mode & 0o200)) throw refusal("is read-only", "Make it writable");
  if (there && there.nlink > 1)
    throw refusal("has a hard link, which an edit would part it from", "Make that a symbolic link");
  // Settings come to hold keys, so a new file of them is private.
  const mode = before?.mode ?? (wanted[0]?.format === "markdown" ? 0o644 : 0o600);
  result.changes.push({ path, before, after: gone ? null : { bytes: Buffer.from(edit.text), mode } });
}
