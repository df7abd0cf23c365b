// Looks at, makes and deletes files and folders, without git and without following a symbolic link.

import { createHash, randomUUID } from "node:crypto";
import { lstatSync, rmdirSync, type Stats, unlinkSync } from "node:fs";
import { chmod, open, readdir, readFile, rename, unlink } from "node:fs/promises";
import { setImmediate as nextTurn } from "node:timers/promises";

/** To look at or delete files one after another is several times quicker than through promises, but holds up all else. */
export const FILES_AT_A_TIME = 100;

/** The bytes of a file, or of all the files in a folder. */
export async function sizeOf(path: string | Buffer): Promise<number> {
  const stats = lstatOrNull(path);
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  const folder = Buffer.from(path);
  const sizes = await Promise.all((await namesIn(folder)).map((name) => sizeOf(inside(folder, name))));
  return sizes.reduce((sum, size) => sum + size, 0);
}

/** Deletes a file or a folder, read-only or not. It need not exist. */
export async function remove(path: string | Buffer): Promise<void> {
  const stats = lstatOrNull(path);
  if (!stats) return;
  if (!stats.isDirectory()) return unlink(path);
  if ((stats.mode & 0o700) !== 0o700) await chmod(path, 0o700);
  await removeContents(path);
  rmdirSync(path);
}

export async function removeContents(path: string | Buffer): Promise<void> {
  const folder = Buffer.from(path);
  const entries = (await readdir(folder, { encoding: "buffer", withFileTypes: true }).catch(orAbsent)) ?? [];
  for (const [index, entry] of entries.entries()) {
    if (entry.isDirectory()) await remove(inside(folder, entry.name));
    else unlinkIfThere(inside(folder, entry.name));
    if ((index + 1) % FILES_AT_A_TIME === 0) await nextTurn();
  }
}

/** One after another, so that the work in hand does not grow with the tree. */
export async function removeAll(paths: (string | Buffer)[]): Promise<void> {
  for (const [index, path] of paths.entries()) {
    if (lstatOrNull(path)?.isDirectory()) await remove(path);
    else unlinkIfThere(path);
    if ((index + 1) % FILES_AT_A_TIME === 0) await nextTurn();
  }
}

/** What is at `path` itself, or null if nothing can be seen there. */
export function lstatOrNull(path: string | Buffer): Stats | null {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) ?? null;
  } catch (error) {
    return orAbsent(error);
  }
}

export function readIfThere(path: string): Promise<string | null> {
  return readFile(path, "utf8").catch(orAbsent);
}

export async function listIfThere(folder: string): Promise<string[]> {
  return (await namesIn(Buffer.from(folder))).map(String);
}

/** The folders that lead to a relative path, outermost first. */
export function parentsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index));
}

/** The folder that holds a relative path. Empty at the top. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** Every folder that leads to one of these paths. */
export function foldersAbove(paths: Iterable<string>): Set<string> {
  const folders = new Set<string>();
  let last = "";
  for (const path of paths) {
    // Neighbours mostly share their folder, and to see that is quicker than to look it up.
    if (path.lastIndexOf("/") === last.length && path.startsWith(last)) continue;
    last = folderOf(path);
    for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) {
      const folder = path.slice(0, end);
      if (folders.has(folder)) break;
      folders.add(folder);
    }
  }
  return folders;
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

/** Names are bytes, since not every one is UTF-8. */
async function namesIn(folder: Buffer): Promise<Buffer[]> {
  return (await readdir(folder, "buffer").catch(orAbsent)) ?? [];
}

export function inside(folder: Buffer, name: Buffer): Buffer {
  return Buffer.concat([folder, Buffer.from("/"), name]);
}

/** Waits until a file's content, or a folder's list of names, is on the disk. */
export async function flush(path: string): Promise<void> {
  const file = await open(path);
  await file.sync().finally(() => file.close());
}

export function orAbsent(error: unknown): null {
  if (["ENOENT", "ENOTDIR", "EACCES", "ELOOP"].includes((error as NodeJS.ErrnoException).code ?? "")) return null;
  throw error;
}

function unlinkIfThere(file: string | Buffer): void {
  try {
    unlinkSync(file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
  }
}

/** The folder appears whole or not at all. Of several processes that make it at once, the first wins. */
export async function createWhole(path: string, fill: (draft: string) => Promise<void>): Promise<void> {
  const draft = `${path}.draft-${randomUUID()}`;
  try {
    await fill(draft);
    await rename(draft, path);
  } catch (error) {
    await remove(draft);
    if (!lstatOrNull(path)) throw error;
  }
}

/** A short file name that stands for any text. */
export function fileNameFor(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}
