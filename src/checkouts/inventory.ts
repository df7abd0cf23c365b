// Lists all that is in a folder, and deletes what should not be there. No symbolic link is followed.

import { readdirSync, type Stats } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { FILES_AT_A_TIME, folderOf, inside, lstatOrNull, orAbsent, removeAll } from "../system/files.ts";
import { FolderFiles, rowOf } from "./compact-inventory.ts";

/** Every path below a folder, with a stamp that changes when the file does. A folder's stamp is only its mode. */
export type Inventory = Map<string, string>;

export type Keep = (path: string, stamp: string, stats: Stats) => boolean;

/** What was left in each folder, by the folder's path. */
export type Survey = Map<string, SurveyedFolder>;

export interface SurveyedFolder {
  mode: string;
  /** Changes when one of its names does. Null if it was changed so lately that the next change might not show. */
  stamp: FolderStamp | null;
  files: FolderFiles;
  folders: Entry[];
}

type FolderStamp = Pick<Stats, "ino" | "mtimeMs" | "ctimeMs">;

export interface Shortcut {
  /** A time of the same file system, from before this survey. */
  begun: number;
  /** Where a folder still has the stamp that it has here, its files are taken over unseen. */
  earlier: Survey | null;
  /** Files that `keep` would accept, by their folder. It is not asked about those that are found in this order. */
  expected?: ReadonlyMap<string, FolderFiles>;
}

interface Entry {
  name: string;
  path: string;
  /** Bytes only where a name is not UTF-8. */
  file: string | Buffer;
}

/** A change shows in a file's times only if it comes in a later tick than the last. Git's tick is a second. */
export const TICK_MS = 1000;

/** Deletes whatever `keep` refuses, a folder with all that is in it, and returns what is left. */
export async function sweep(root: string, keep: Keep): Promise<Inventory> {
  return inventoryOf(await survey(root, keep, { begun: 0, earlier: null }));
}

export function takeInventory(root: string): Promise<Inventory> {
  return sweep(root, () => true);
}

/**
 * A sweep whose time grows with the folders and with what has changed, and not with the files. A folder that fails
 * `enters` stays on the disk unread, and the survey has nothing of what is in it.
 */
export async function survey(
  root: string,
  keep: Keep,
  { begun, earlier, expected }: Shortcut,
  enters: (folder: string) => boolean = () => true,
): Promise<Survey> {
  const surveyed: Survey = new Map();
  const refused: Entry[] = [];
  const queue: [Entry, Stats | null][] = [[{ name: "", path: "", file: root }, lstatOrNull(root)]];
  let looks = 0;
  for (let next = queue.pop(); next; next = queue.pop()) {
    const [folder, found] = next;
    const last = earlier?.get(folder.path);
    const same = last?.stamp && found && hasStamp(found, last.stamp) ? last : null;
    const isExpected = expected?.get(folder.path)?.reader();
    const rows: string[] = [];
    const folders: Entry[] = [];
    let changed = found?.ctimeMs ?? begun;
    for (const entry of same?.folders ?? entriesIn(folder)) {
      if (++looks % FILES_AT_A_TIME === 0) await nextTurn();
      const stats = lstatOrNull(entry.file);
      if (!stats) continue;
      const own = stampOf(stats);
      const row = rowOf(entry.name, own);
      if (!isExpected?.(row) && !keep(entry.path, own, stats)) {
        refused.push(entry);
      } else if (stats.isDirectory()) {
        folders.push(entry);
        if (enters(entry.path)) queue.push([entry, stats]);
      } else {
        rows.push(row);
        changed = Math.max(changed, stats.ctimeMs);
      }
    }
    const isSettled = found && changed + TICK_MS < begun;
    const stamp = isSettled ? { ino: found.ino, mtimeMs: found.mtimeMs, ctimeMs: found.ctimeMs } : null;
    const files = new FolderFiles(folder.path, rows.join(""));
    surveyed.set(folder.path, same ?? { mode: `${found?.mode}`, stamp, files, folders });
  }
  await removeAll(refused.map(({ file }) => file));
  return surveyed;
}

function hasStamp(stats: Stats, { ino, mtimeMs, ctimeMs }: FolderStamp): boolean {
  return stats.ino === ino && stats.mtimeMs === mtimeMs && stats.ctimeMs === ctimeMs;
}

export function inventoryOf(surveyed: Survey): Inventory {
  const inventory: Inventory = new Map();
  for (const [folder, { mode, files }] of surveyed) {
    if (folder) inventory.set(folder, mode);
    for (const [path, stamp] of files) inventory.set(path, stamp);
  }
  return inventory;
}

/** A file's stamp, or an empty one if the survey has no such file. */
export function stampIn(surveyed: Survey, path: string): string {
  return surveyed.get(folderOf(path))?.files.get(path) ?? "";
}

function entriesIn({ path, file }: Entry): Entry[] {
  const prefix = path && `${path}/`;
  try {
    if (typeof file === "string") {
      const names = readdirSync(file);
      if (!names.some((name) => name.includes("\ufffd"))) {
        return names.map((name) => ({ name, path: prefix + name, file: `${file}/${name}` }));
      }
    }
    // Names that are not UTF-8 can give the same text. A number keeps each from hiding the one before.
    const counts = new Map<string, number>();
    return readdirSync(file, "buffer").map((bytes) => {
      const text = bytes.toString();
      const before = counts.get(text) ?? 0;
      counts.set(text, before + 1);
      const name = before === 0 ? text : `${text}\ufffd${before}`;
      return { name, path: prefix + name, file: inside(Buffer.from(file), bytes) };
    });
  } catch (error) {
    return orAbsent(error) ?? [];
  }
}

/** Null if nothing is there. */
export function stampAt(file: string | Buffer): string | null {
  const stats = lstatOrNull(file);
  return stats && stampOf(stats);
}

/** Leaves out the change time, which moves whenever a package manager links the same file into another checkout. */
export function stampOf(stats: Stats): string {
  return stats.isDirectory() ? `${stats.mode}` : `${stats.mode} ${stats.ino} ${stats.size} ${stats.mtimeMs}`;
}
