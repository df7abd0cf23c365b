// Lists all that is in a folder, and deletes what should not be there. No symbolic link is followed.

import { readdirSync, type Stats } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { inside, lstatOrNull, orAbsent, remove } from "../system/files.ts";

/** Every path below a folder, with a stamp that changes when the file does. A folder's stamp is only its mode. */
export type Inventory = Map<string, string>;

export type Keep = (path: string, stamp: string, stats: Stats) => boolean;

export interface Survey {
  left: Inventory;
  /** The folders in which any later change is sure to show, each with its names and a stamp that changes when one does. */
  settled: Map<string, { stamp: string; entries: Entry[] }>;
}

export interface Shortcut {
  /** A time of the same file system, from before this survey. */
  begun: number;
  /** Its stamp is taken over for each file that `spares` names, if the file's folder is settled and still the same. */
  earlier: Survey | null;
  spares(path: string): boolean;
}

interface Entry {
  path: string;
  /** Bytes only where a name is not UTF-8. */
  file: string | Buffer;
}

/** Looking at files one after another is several times quicker than through promises, but holds up all else. */
const LOOKS_AT_A_TIME = 2000;

/** A change shows in a file's times only if it comes in a later tick than the last. Git's tick is a second. */
const TICK_MS = 1000;

/** Deletes whatever `keep` refuses, a folder with all that is in it, and returns what is left. */
export async function sweep(root: string, keep: Keep): Promise<Inventory> {
  return (await survey(root, keep, { begun: 0, earlier: null, spares: () => false })).left;
}

export function takeInventory(root: string): Promise<Inventory> {
  return sweep(root, () => true);
}

/** A sweep that does not read a settled folder again, nor look at each file in it. */
export async function survey(root: string, keep: Keep, { begun, earlier, spares }: Shortcut): Promise<Survey> {
  const { left, settled }: Survey = { left: new Map(), settled: new Map() };
  const refused: Entry[] = [];
  const queue: [Entry, Stats | null][] = [[{ path: "", file: root }, lstatOrNull(root)]];
  let looks = 0;
  for (let next = queue.pop(); next; next = queue.pop()) {
    const [folder, found] = next;
    const state = `${found?.ino} ${found?.mtimeMs} ${found?.ctimeMs}`;
    const last = earlier?.settled.get(folder.path);
    const isSame = last?.stamp === state;
    const known = isSame ? earlier?.left : null;
    const entries = isSame ? last.entries : entriesIn(folder);
    let changed = found?.ctimeMs ?? begun;
    for (const entry of entries) {
      const { path, file } = entry;
      const knownStamp = known?.get(path);
      if (knownStamp && isOfFile(knownStamp) && spares(path)) {
        left.set(path, knownStamp);
        continue;
      }
      if (++looks % LOOKS_AT_A_TIME === 0) await nextTurn();
      const stats = lstatOrNull(file);
      if (!stats) continue;
      const stamp = stampOf(stats);
      if (keep(path, stamp, stats)) left.set(path, stamp);
      else refused.push(entry);
      if (!stats.isDirectory()) changed = Math.max(changed, stats.ctimeMs);
      else if (left.has(path)) queue.push([entry, stats]);
    }
    if (changed + TICK_MS < begun) settled.set(folder.path, { stamp: state, entries });
  }
  await Promise.all(refused.map(({ file }) => remove(file)));
  return { left, settled };
}

function entriesIn({ path, file }: Entry): Entry[] {
  const prefix = path && `${path}/`;
  try {
    if (typeof file === "string") {
      const names = readdirSync(file);
      if (!names.some((name) => name.includes("\ufffd"))) {
        return names.map((name) => ({ path: prefix + name, file: `${file}/${name}` }));
      }
    }
    return readdirSync(file, "buffer").map((name) => ({ path: prefix + name, file: inside(Buffer.from(file), name) }));
  } catch (error) {
    return orAbsent(error) ?? [];
  }
}

function isOfFile(stamp: string): boolean {
  return stamp.includes(" ");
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
