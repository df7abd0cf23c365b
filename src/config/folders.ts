// Which folder of a repository a command is about. A folder is given from the root, and the root itself is "".

import { lstatSync } from "node:fs";
import { join, relative } from "node:path";
import { realPath } from "../system/real-path.ts";

export const REPO_CONFIG = "steadyhand.json";

/** `folder` and each one above it, nearest first. The last is the root. */
export function foldersUpFrom(folder: string): string[] {
  const names = folder.split("/").filter(Boolean);
  return [...names.map((_, dropped) => names.slice(0, names.length - dropped).join("/")), ""];
}

/** The nearest folder from `cwd` upwards that `matches`, or else the root. */
export function nearestFolder(root: string, cwd: string, matches: (dir: string) => boolean): string {
  const start = relative(realPath(root), realPath(cwd));
  if (start.split("/")[0] === "..") return "";
  return foldersUpFrom(start).find((folder) => matches(join(root, folder))) ?? "";
}

export function hasRepoConfig(dir: string): boolean {
  try {
    return Boolean(lstatSync(join(dir, REPO_CONFIG)));
  } catch {
    return false;
  }
}

/** The folder of the steadyhand.json that counts in `cwd`. */
export function configFolder(root: string, cwd: string): string {
  return nearestFolder(root, cwd, hasRepoConfig);
}
