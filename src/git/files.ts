// Looks at and deletes what is in a folder, without git and without following a symbolic link.

import { lstatSync, type Stats } from "node:fs";
import { chmod, readdir, readFile, rmdir, unlink } from "node:fs/promises";

/** Every path below a folder, with a stamp that changes when the file does. A folder's stamp is only its mode. */
export type Inventory = Map<string, string>;

/** Deletes whatever `keep` refuses, a folder with all that is in it, and returns what is left. */
export async function sweep(
  root: string,
  keep: (path: string, stamp: string, stats: Stats) => boolean,
): Promise<Inventory> {
  const left: Inventory = new Map();
  const visit = async (folder: Buffer, prefix: string): Promise<void> => {
    const visits = (await namesIn(folder)).map(async (name) => {
      const file = inside(folder, name);
      const stats = look(file);
      if (!stats) return;
      const path = prefix + name.toString();
      const stamp = stampOf(stats);
      if (!keep(path, stamp, stats)) return remove(file);
      left.set(path, stamp);
      if (stats.isDirectory()) await visit(file, `${path}/`);
    });
    await Promise.all(visits);
  };
  await visit(Buffer.from(root), "");
  return left;
}

export function takeInventory(root: string): Promise<Inventory> {
  return sweep(root, () => true);
}

export async function sizeOf(root: string): Promise<number> {
  let bytes = 0;
  await sweep(root, (_path, _stamp, stats) => {
    if (!stats.isDirectory()) bytes += stats.size;
    return true;
  });
  return bytes;
}

/** Leaves out the change time, which moves whenever a package manager links the same file into another checkout. */
export function stampOf(stats: Stats): string {
  return stats.isDirectory() ? `${stats.mode}` : `${stats.mode} ${stats.ino} ${stats.size} ${stats.mtimeMs}`;
}

/** Deletes a file or a folder, read-only or not. It need not exist. */
export async function remove(path: string | Buffer): Promise<void> {
  const stats = look(path);
  if (!stats) return;
  if (!stats.isDirectory()) return unlink(path);
  if ((stats.mode & 0o700) !== 0o700) await chmod(path, 0o700);
  const folder = Buffer.from(path);
  await Promise.all((await namesIn(folder)).map((name) => remove(inside(folder, name))));
  await rmdir(path);
}

/** What is at `path` itself, or null if nothing can be seen there. */
export function look(path: string | Buffer): Stats | null {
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

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

/** Names are bytes, since not every one is UTF-8. */
async function namesIn(folder: Buffer): Promise<Buffer[]> {
  return (await readdir(folder, "buffer").catch(orAbsent)) ?? [];
}

function inside(folder: Buffer, name: Buffer): Buffer {
  return Buffer.concat([folder, Buffer.from("/"), name]);
}

function orAbsent(error: unknown): null {
  if (["ENOENT", "ENOTDIR", "EACCES", "ELOOP"].includes((error as NodeJS.ErrnoException).code ?? "")) return null;
  throw error;
}
