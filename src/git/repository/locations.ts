// Our record of where each repository is, by which one is still known after its folder was renamed.
// It is kept in steadyhand's home, since the user's repository gets nothing from us but a plan's branch.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../../core/errors.ts";
import type { Repository } from "../../core/plan/state.ts";

export interface Location {
  id: string;
  /** Null if all that we know is that it has left the place where it was. */
  gitDir: string | null;
  /** The git directory's inode and birth time, which a rename keeps and no copy has. Null if the system cannot tell. */
  stamp: string | null;
  /** The stamp before a copy was taken for the repository. If the original turns up, it gets its plans back. */
  formerStamp?: string | null;
  /** The first and last lines of the log of HEAD, which a copy has and another clone has not. */
  logLines?: string[];
  /** The work trees in which steadyhand was used. */
  paths: string[];
}

export function locationFile(home: string, id: string): string {
  return join(home, "locations", `${id}.json`);
}

export function readLocation(home: string, id: string): Location | null {
  try {
    const location: Location = JSON.parse(readFileSync(locationFile(home, id), "utf8"));
    return Array.isArray(location.paths) ? location : null;
  } catch {
    return null; // it is made again from the plans
  }
}

/** The record of the repository with this git directory. `likelyId` spares reading the others. */
export function findLocation(home: string, gitDir: string, likelyId: string): Location | null {
  const likely = readLocation(home, likelyId);
  if (likely?.gitDir === gitDir && isStillThere(likely)) return likely;
  const folder = join(home, "locations");
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
  const all = names.flatMap((name) => readLocation(home, name.replace(/\.json$/, "")) ?? []);
  const stamp = stampOf(gitDir);
  // A snapshot of a file system has the original's stamps, so a stamp counts only once the original has left its recorded path.
  const cameHere = (location: Location): boolean =>
    stamp !== null && (location.stamp === stamp ? !isStillThere(location) : location.formerStamp === stamp);
  return all.find((location) => location.gitDir === gitDir && isStillThere(location)) ?? all.find(cameHere) ?? null;
}

export function isStillThere({ gitDir, stamp }: Location): boolean {
  return gitDir !== null && (stamp === null ? existsSync(gitDir) : stampOf(gitDir) === stamp);
}

/** Empty where git keeps no such file. */
export function headLogLines(gitDir: string): string[] {
  const file = join(gitDir, "logs", "HEAD");
  return existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
}

/** True if the record shows that the repository with this log is neither its own nor a copy of that. */
export function isOtherClone(location: Location | null, log: string[]): boolean {
  const lines = location?.logLines ?? [];
  return lines.length > 0 && !lines.some((line) => log.includes(line));
}

/** The device is left out, since its number can change at each boot. */
export function stampOf(gitDir: string): string | null {
  const birth = birthOf(gitDir);
  return birth && `${birth.inode} ${birth.nanoseconds}`;
}

/** Null where no birth time is kept: Node then gives zero, or the time of the last change. */
export function birthOf(path: string): { inode: bigint; nanoseconds: bigint } | null {
  if (!existsSync(path)) return null;
  const { ino, birthtimeNs, ctimeNs } = statSync(path, { bigint: true });
  return birthtimeNs === 0n || birthtimeNs === ctimeNs ? null : { inode: ino, nanoseconds: birthtimeNs };
}

/** True if the record has this work tree and nothing in it has moved, so that no plan needs to follow. Starts no git. */
export function isUpToDate(home: string, repo: Repository): boolean {
  if (repo.origin !== undefined) return true;
  const location = readLocation(home, repo.id);
  if (!location?.gitDir || !location.paths.includes(repo.path)) return false;
  return stampOf(location.gitDir) === location.stamp && location.paths.every(existsSync);
}

/** Null unless `repo.path` is gone, or holds another repository now. A shared repository needs no folder here. */
export function missingFolder(home: string, repo: Repository): Failure | null {
  if (repo.origin !== undefined) return null;
  const location = readLocation(home, repo.id);
  const isThere = existsSync(repo.path);
  if (isThere && (!location || (location.paths.includes(repo.path) && isStillThere(location)))) return null;
  return new Failure(
    "NO_REPOSITORY",
    `The repository is no longer at ${repo.path}${isThere ? ", where something else is now" : ""}. No work is lost. ` +
      "If it was renamed or moved, run `steadyhand list` in its new folder, and its plans and chats follow it. " +
      "If that was a worktree, do so in any other. Then `steadyhand resume` goes on.",
  );
}

export function requireFolder(home: string, repo: Repository): void {
  const failure = missingFolder(home, repo);
  if (failure) throw failure;
}
