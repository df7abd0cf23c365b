// Takes stock of all that is in a folder, and deletes what should not be there. No symbolic link is followed.

import { readdirSync, type Stats } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { inside, look, orAbsent, remove } from "./files.ts";

/** Every path below a folder, with a stamp that changes when the file does. A folder's stamp is only its mode. */
export type Inventory = Map<string, string>;

export type Keep = (path: string, stamp: string, stats: Stats) => boolean;

/** What a sweep left, and in which state it found each folder. */
export interface Survey {
  left: Inventory;
  folders: Map<string, { ino: number; ctimeMs: number; paths: string[]; inner: Entry[] }>;
}

interface Entry {
  path: string;
  /** Bytes only where a name is not UTF-8. */
  file: string | Buffer;
}

/** Looking at files one after another is several times quicker than through promises, but holds up all else. */
const LOOKS_AT_A_TIME = 2000;

/** Deletes whatever `keep` refuses, a folder with all that is in it, and returns what is left. */
export async function sweep(root: string, keep: Keep): Promise<Inventory> {
  return (await survey(root, keep)).left;
}

export function takeInventory(root: string): Promise<Inventory> {
  return sweep(root, () => true);
}

/**
 * The inventory once files have been made, renamed and deleted since a survey, but none written in place. All of that
 * shows in a folder's change time, unless it came in the same tick as the change before. So `begun`, a time of the
 * same file system from before the survey, tells which folders can be believed.
 */
export async function retakeInventory(root: string, earlier: Survey, begun: number): Promise<Inventory> {
  const folders = new Map([...earlier.folders].filter(([, { ctimeMs }]) => ctimeMs < begun));
  return (await survey(root, () => true, { left: earlier.left, folders })).left;
}

/** A sweep. The files of a folder that is as `earlier` found it are not looked at. */
export async function survey(root: string, keep: Keep, earlier?: Survey): Promise<Survey> {
  const { left, folders }: Survey = { left: new Map(), folders: new Map() };
  const refused: Entry[] = [];
  const queue: [Entry, Stats | null][] = [[{ path: "", file: root }, look(root)]];
  let looks = 0;
  for (let next = queue.pop(); next; next = queue.pop()) {
    const [folder, found] = next;
    const { ino = 0, ctimeMs = Number.NaN } = found ?? {};
    const known = earlier?.folders.get(folder.path);
    const same = known?.ino === ino && known.ctimeMs === ctimeMs ? known : null;
    for (const path of same?.paths ?? []) left.set(path, earlier?.left.get(path) ?? "");
    const [paths, inner]: [string[], Entry[]] = [[], []];
    for (const entry of same?.inner ?? entriesIn(folder)) {
      if (++looks % LOOKS_AT_A_TIME === 0) await nextTurn();
      const stats = look(entry.file);
      if (!stats) continue;
      const stamp = stampOf(stats);
      if (!keep(entry.path, stamp, stats)) {
        refused.push(entry);
        continue;
      }
      left.set(entry.path, stamp);
      if (stats.isDirectory()) {
        inner.push(entry);
        queue.push([entry, stats]);
      } else paths.push(entry.path);
    }
    folders.set(folder.path, { ino, ctimeMs, paths, inner });
  }
  await Promise.all(refused.map(({ file }) => remove(file)));
  return { left, folders };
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

/** Leaves out the change time, which moves whenever a package manager links the same file into another checkout. */
export function stampOf(stats: Stats): string {
  return stats.isDirectory() ? `${stats.mode}` : `${stats.mode} ${stats.ino} ${stats.size} ${stats.mtimeMs}`;
}
