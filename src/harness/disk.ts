// The few ways in which the installer, the persona and the service touch the user's files.

import {
  chmodSync,
  chownSync,
  closeSync,
  fsyncSync,
  lstatSync,
  openSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type ErrorCode, Failure, messageOf } from "../core/errors.ts";
import { explainDisk } from "../system/disk.ts";

const MOST_LINKS = 40;

export function readBytes(path: string): Buffer | null {
  try {
    return readFileSync(path);
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    if (["ENOENT", "ENOTDIR"].includes(code)) return null;
    throw new Failure("BAD_HARNESS_FILE", `${path} cannot be read (${code}). Mend that, and try again.`);
  }
}

/** What is at `path` itself, without following a link. */
export function look(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

/** Its permissions, or 0 if nothing is there. */
export function modeOf(path: string): number {
  return (look(path)?.mode ?? 0) & 0o7777;
}

/** Where a write to `path` would land: through every link, also one whose target does not exist yet. */
export function realPath(path: string, links = 0): string {
  const within = inRealFolder(path, links);
  if (links > MOST_LINKS || !look(within)?.isSymbolicLink()) return within;
  return realPath(resolve(dirname(within), readlinkSync(within)), links + 1);
}

/** The same, but a link that is the file itself is not followed. */
export function inRealFolder(given: string, links = 0): string {
  const path = resolve(given);
  return dirname(path) === path ? path : join(realPath(dirname(path), links), basename(path));
}

export function isBelow(path: string, folder: string): boolean {
  return path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** Always the same name, so that the next run finds what a crash left. */
export function draftOf(path: string): string {
  return join(dirname(path), `.${basename(path)}.steadyhand-draft`);
}

/** Replaces a file in one step, with exactly that mode and the owner that it had. `ready` may throw to stop it. */
export function replaceFile(path: string, bytes: Buffer, mode: number, ready: () => void = () => {}): void {
  const draft = draftOf(path);
  const old = statSync(path, { throwIfNoEntry: false });
  try {
    rmSync(draft, { force: true });
    writeFileSync(draft, bytes, { mode: 0o600, flag: "wx", flush: true });
    try {
      if (old) chownSync(draft, old.uid, old.gid);
    } catch {} // only root may give a file away
    chmodSync(draft, mode);
    ready();
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
  const folder = openSync(dirname(path), "r");
  try {
    fsyncSync(folder);
  } finally {
    closeSync(folder);
  }
}

/** The same for a file of the user's, which keeps its permissions. A new one is private. */
export function replaceContents(path: string, bytes: Buffer, ready?: () => void): void {
  replaceFile(path, bytes, (look(path)?.mode ?? 0o600) & 0o777, ready);
}

/** What to throw for a write that failed. A Failure has said its cause already. */
export function unwritable(code: ErrorCode, what: string, error: unknown): Failure {
  const known = explainDisk(error);
  if (known instanceof Failure) return known;
  const fix = "Check that its folder exists and can be written to, and try again.";
  return new Failure(code, `${what} could not be written (${messageOf(error)}). ${fix}`, { cause: error });
}

/** Returns those that it removed. */
export function removeIfEmpty(folders: string[]): string[] {
  return folders
    .toSorted((a, b) => b.length - a.length)
    .filter((folder) => {
      try {
        rmdirSync(folder);
        return true;
      } catch {
        return false;
      }
    });
}
