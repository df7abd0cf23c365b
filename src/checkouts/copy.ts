// The `copy` setting: finds the files that it names in the user's checkout, and copies them into one of ours.

import { constants } from "node:fs";
import { copyFile, mkdir, realpath, stat } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import picomatch from "picomatch";
import { INSTALL_DIRECTORIES } from "../config/toolchains.ts";
import { Failure } from "../core/errors.ts";
import { listIfThere, lstatOrNull, parentsOf } from "../system/files.ts";

export interface Copies {
  /** What no snapshot may take: each file or folder that is named outright, and each that a glob matched. */
  roots: string[];
  /** The files there, each with a stamp that changes when the user edits it. */
  files: Map<string, string>;
}

/** A glob does not look in these unless it starts there. */
const NOT_SEARCHED = new Set<string>([".git", ...INSTALL_DIRECTORIES]);

/** The absolute path of every file that `patterns` name. */
export async function copyFiles(repoPath: string, patterns: string[]): Promise<string[]> {
  return [...(await findCopies(repoPath, patterns)).files.keys()].map((path) => join(repoPath, path));
}

export async function findCopies(repoPath: string, patterns: string[]): Promise<Copies> {
  const roots = (await Promise.all(patterns.map((pattern) => expand(repoPath, pattern)))).flat();
  const files = new Map<string, string>();
  // Links are followed, so that a checkout gets the content and no way to write to the original.
  const collect = async (path: string, above: string[]): Promise<void> => {
    const source = join(repoPath, path);
    const stats = await stat(source).catch(() => null);
    if (stats?.isFile()) files.set(path, `${stats.size} ${stats.mtimeMs}`);
    if (!stats?.isDirectory()) return;
    const real = await realpath(source);
    if (above.includes(real)) return;
    for (const name of (await listIfThere(source)).sort()) {
      if (name !== ".git") await collect(`${path}/${name}`, [...above, real]);
    }
  };
  for (const root of roots) await collect(root, []);
  return { roots, files };
}

async function expand(repoPath: string, written: string): Promise<string[]> {
  const pattern = posix.normalize(written).replace(/\/$/, "");
  if (/^(\/|\.?$|\.\.(\/|$))|(^|\/)\.git(\/|$)/.test(pattern)) {
    throw new Failure("BAD_CONFIG", `"copy" has "${written}". Name a file or folder inside the repository instead.`);
  }
  const { isGlob, base, glob } = picomatch.scan(pattern);
  if (!isGlob || lstatOrNull(join(repoPath, pattern))) return [pattern];
  const matches = picomatch(pattern, { dot: true, nonegate: true });
  const found: string[] = [];
  const search = async (folder: string, depth: number): Promise<void> => {
    for (const name of (await listIfThere(join(repoPath, folder))).sort()) {
      const path = posix.join(folder, name);
      if (name !== ".git" && matches(path)) found.push(path);
      else if (depth > 1 && !NOT_SEARCHED.has(name) && lstatOrNull(join(repoPath, path))?.isDirectory()) {
        await search(path, depth - 1);
      }
    }
  };
  await search(base, glob.includes("**") ? Number.POSITIVE_INFINITY : glob.split("/").length);
  return found;
}

/** The commit wins: a file is skipped if something is in its place, or if the way there leads through a link. */
export async function copyInto(root: string, repoPath: string, copies: Copies): Promise<void> {
  for (const path of copies.files.keys()) {
    const target = join(root, path);
    const isBlocked = parentsOf(path).some((parent) => lstatOrNull(join(root, parent))?.isDirectory() === false);
    if (isBlocked || lstatOrNull(target)) continue;
    await mkdir(dirname(target), { recursive: true });
    await copyFile(join(repoPath, path), target, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  }
}
