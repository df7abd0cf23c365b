// Replaces files of the user's checkout by renames alone, and takes those back. No git and no filter has a part in it.
//
// Paths are bytes as latin1, since not every name is UTF-8.

import { mkdir, readdir, rename, rmdir, unlink } from "node:fs/promises";
import { stampAt, stampOf } from "../checkouts/inventory.ts";
import { asText, fileAt, lookBelow } from "../git/bytes.ts";
import { folded, pathsOnDisk } from "../git/spelling.ts";
import { foldersAbove, inside, lstatOrNull, parentsOf } from "../system/files.ts";
import { type Incoming, wouldOverwrite } from "./users-checkout.ts";

/** Three folders on one file system. */
export interface MoveFolders {
  root: string;
  /** Has the new files, each under its path. */
  fresh: string;
  /** Gets what is moved out, each under the number of its move. */
  replaced: string;
}

/** A rename keeps a file's stamp, so the stamp tells wherever the file is that nobody has changed it. */
export type Move = { kind: "out" | "in"; path: string; stamp: string } | { kind: "folder"; path: string };

/** The moves that make these changes, in order. A path that `fresh` lacks ends up with no file. */
export function planMoves({ root, fresh }: MoveFolders, changes: Incoming[]): Move[] {
  const moves: Move[] = [];
  const folders = new Set<string>();
  // A deleted file may be where a new folder goes, or in a folder where a new file goes.
  const deletionsFirst = [...changes].sort((a, b) => Number(b.status === "D") - Number(a.status === "D"));
  for (const { bytes: path, status, wasFile } of deletionsFirst) {
    const [old, next] = [lookBelow(root, path), status === "D" ? null : lookBelow(fresh, path)];
    const isFile = next?.isDirectory() === false; // a submodule is an empty folder
    if (old && (old.isDirectory() ? isFile : wasFile)) moves.push({ kind: "out", path, stamp: stampOf(old) });
    if (!next) continue;
    for (const folder of isFile ? parentsOf(path) : [...parentsOf(path), path]) {
      if (!folders.has(folder) && !lookBelow(root, folder)?.isDirectory()) moves.push({ kind: "folder", path: folder });
      folders.add(folder);
    }
    if (isFile) moves.push({ kind: "in", path, stamp: stampOf(next) });
  }
  return moves;
}

/** Rejects with MERGE_BLOCKED at the first file that is not as it was when the moves were planned. */
export async function makeMoves({ root, fresh, replaced }: MoveFolders, moves: Move[]): Promise<void> {
  for (const [number, move] of moves.entries()) {
    const path = fileAt(root, move.path);
    const inTheWay = (): Error => wouldOverwrite(root, [asText(move.path)]);
    if (move.kind === "out") {
      if (lstatOrNull(path)?.isDirectory() && (await holdsFiles(path))) throw inTheWay();
      const aside = fileAt(replaced, String(number));
      await rename(path, aside);
      if (stampAt(aside) !== move.stamp) throw inTheWay();
    } else if (lstatOrNull(path)) {
      if (move.kind === "in" || !lstatOrNull(path)?.isDirectory()) throw inTheWay();
    } else {
      await (move.kind === "in" ? rename(fileAt(fresh, move.path), path) : mkdir(path));
    }
  }
}

/** Takes back as many of the moves as were made, but for files that were changed since and paths in `spared`. Can be repeated. */
export async function undoMoves({ root, replaced }: MoveFolders, moves: Move[], spared: Set<string>): Promise<void> {
  for (const [number, move] of [...moves.entries()].reverse()) {
    if (spared.has(move.path)) continue;
    const [path, aside] = [fileAt(root, move.path), fileAt(replaced, String(number))];
    if (move.kind === "folder") {
      await removeIfEmpty(root, move.path);
    } else if (move.kind === "in") {
      if (lookBelow(root, move.path) && stampAt(path) === move.stamp) await unlink(path);
    } else if (lstatOrNull(aside) && !lstatOrNull(path) && (await makeParents(root, move.path))) {
      await rename(aside, path);
    }
  }
}

/** Git keeps no folder that has lost its last file, nor the empty one of a submodule that is gone. */
export async function removeEmptied(root: string, deleted: string[]): Promise<void> {
  const deepestFirst = [...deleted, ...foldersAbove(deleted)].sort((a, b) => b.length - a.length);
  for (const path of deepestFirst) await removeIfEmpty(root, path);
}

/** Where case is folded, the files of a folder whose name changed only in case went back into the old one. */
export async function renameFoldersByCase(root: string, deleted: string[], moves: Move[]): Promise<void> {
  const left = foldersAbove(deleted);
  const names = new Set([...left].map(folded));
  const entered = foldersAbove(moves.flatMap(({ kind, path }) => (kind === "in" ? path : [])));
  const onDisk = pathsOnDisk(root);
  const renamed = [...entered].filter(
    (path) => names.has(folded(path)) && onDisk(path) !== path && left.has(onDisk(path)),
  );
  // The merge stands either way, and git takes both names for one.
  for (const path of renamed) await rename(fileAt(root, onDisk(path)), fileAt(root, path)).catch(() => {});
}

/** False if a file or a link is where one of them goes. */
async function makeParents(root: string, path: string): Promise<boolean> {
  for (const parent of parentsOf(path).map((each) => fileAt(root, each))) {
    if (!lstatOrNull(parent)) await mkdir(parent);
    else if (!lstatOrNull(parent)?.isDirectory()) return false;
  }
  return true;
}

async function removeIfEmpty(root: string, path: string): Promise<void> {
  if (lookBelow(root, path)?.isDirectory()) await rmdir(fileAt(root, path)).catch(() => {});
}

async function holdsFiles(path: Buffer): Promise<boolean> {
  if (!lstatOrNull(path)?.isDirectory()) return true;
  for (const name of await readdir(path, "buffer")) if (await holdsFiles(inside(path, name))) return true;
  return false;
}
