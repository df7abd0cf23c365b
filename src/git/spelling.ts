// On a file system that folds case, as a Mac's does, a file answers to many names. This finds the one that it has.
//
// Paths are bytes.

import { readdirSync } from "node:fs";
import { lstatOrNull, orAbsent } from "../system/files.ts";
import { asText, fileAt } from "./bytes.ts";

/** The same for all names that such a file system takes for one. */
export function folded(path: string): string {
  return composed(path).toLowerCase();
}

/** The same for all ways to write the same accents. */
export function composed(path: string): string {
  return asText(path).normalize("NFC");
}

/** Gives a path's last name as its folder lists it, or as it is if no file answers to it. Each folder is read once. */
export function namesOnDisk(root: string): (path: string) => string {
  const folders = new Map<string, Set<string>>();
  return (path) => {
    const start = path.lastIndexOf("/") + 1;
    const [folder, name] = [path.slice(0, start), path.slice(start)];
    const names = folders.get(folder) ?? new Set(namesIn(fileAt(root, folder)));
    folders.set(folder, names);
    if (names.has(name) || !lstatOrNull(fileAt(root, path))) return name;
    return [...names].find((other) => folded(other) === folded(name)) ?? name;
  };
}

/** Gives a whole path as the disk has it. */
export function pathsOnDisk(root: string): (path: string) => string {
  const nameOnDisk = namesOnDisk(root);
  const onDisk = (path: string): string => {
    const end = path.lastIndexOf("/");
    return (end < 0 ? "" : `${onDisk(path.slice(0, end))}/`) + nameOnDisk(path);
  };
  return onDisk;
}

function namesIn(folder: Buffer): string[] {
  try {
    return readdirSync(folder, "latin1");
  } catch (error) {
    return orAbsent(error) ?? [];
  }
}
