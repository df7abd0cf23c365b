// Lays out the folder that stands in for the home folder under bubblewrap. A program can add to it, and the user's own
// files are there read-only.
//
// Each mount slows a start, and a home folder can have hundreds of entries. So the real one is mounted once, inside the
// stand-in, and most entries are links into that.

import { type Dirent, mkdirSync, readdirSync, readlinkSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { isWithin, orAbsent } from "../system/files.ts";
import { realPath } from "../system/real-path.ts";
import type { Policy } from "./policy.ts";

const REAL_HOME = ".read-only-home";

/** Where the program finds the real file for a path in its home folder. */
export function inRealHome(home: string, path: string): string {
  return join(home, REAL_HOME, path.slice(home.length));
}

/** The other way round. Any other path stays as it is. */
export function withoutRealHome(path: string): string {
  return path.replace(`/${REAL_HOME}/`, "/");
}

/**
 * Brings `standIn` up to date, and returns the entries that must be mounted read-only and have no rule yet: those that
 * hold one of `needed`, so that its real path stays what it is. Another program may be running in the same stand-in,
 * so no mount point is removed.
 */
export function layOutHome(home: string, standIn: string, { rules, extendable }: Policy, needed: string[]): string[] {
  const toMount: string[] = [];
  const layOut = (folder: string): void => {
    const own = join(standIn, folder.slice(home.length));
    const present = new Map(entriesOf(own).map((entry) => [entry.name, entry]));
    const neededHere = new Set(needed.flatMap((path) => entryLeadingTo(folder, path) ?? []));
    const realFolder = realPath(folder);
    for (const entry of entriesOf(folder)) {
      const [path, place, found] = [join(folder, entry.name), join(own, entry.name), present.get(entry.name)];
      present.delete(entry.name);
      const real = entry.isSymbolicLink() ? realPath(path) : join(realFolder, entry.name);
      const access = rules.get(path);
      const extended = !access && (extendable.includes(path) || extendable.includes(real)) && isFolder(path);
      const mounted = real === path && entry.isDirectory() && (neededHere.has(path) || found?.isDirectory());
      if (access || extended || mounted) {
        if (found && (found.isSymbolicLink() || found.isDirectory() !== isFolder(path))) erase(place);
        if (extended) {
          mkdirSync(place, { recursive: true });
          layOut(path);
        } else if (!access) toMount.push(path);
        continue;
      }
      const target = real === path ? inRealHome(home, path) : real;
      if (found?.isSymbolicLink() && readlinkSync(place) === target) continue;
      if (found) erase(place);
      symlinkSync(target, place);
    }
    // What the user has deleted since would be a broken link, in the way of whatever wants that name.
    for (const [name, left] of present) {
      const place = join(own, name);
      if (left.isSymbolicLink() && isWithin(readlinkSync(place), join(home, REAL_HOME))) erase(place);
    }
  };
  layOut(home);
  return toMount;
}

/** The entry of `folder` that is `path` or has it inside. */
export function entryLeadingTo(folder: string, path: string): string | null {
  return path.startsWith(`${folder}/`) ? join(folder, path.slice(folder.length).split("/")[1] ?? "") : null;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    return orAbsent(error) ?? [];
  }
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function erase(path: string): void {
  rmSync(path, { recursive: true, force: true });
}
