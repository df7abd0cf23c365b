// Makes a set of file changes all or nothing, across a failure or a crash. The caller holds the installer's lock.

import { mkdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { Failure, messageOf } from "../core/errors.ts";
import { draftOf, look, readBytes, replaceFile } from "./disk.ts";
import { hashOf, type Manifest, manifestBytes, manifestPath, readManifest } from "./manifest.ts";
import type { FileChange } from "./reconcile.ts";

const JOURNAL = z.object({
  /** `before` is in base64; `after` is a hash. */
  changes: z.array(
    z.object({ path: z.string(), before: z.string().nullable(), mode: z.int(), after: z.string().nullable() }),
  ),
  folders: z.array(z.string()),
  /** Writing this is the commit. */
  manifest: z.string(),
});

type Journal = z.infer<typeof JOURNAL>;

function journalPath(home: string): string {
  return join(home, "install", "journal.json");
}

export function isUnfinished(home: string): boolean {
  return look(journalPath(home)) !== undefined;
}

function hashAt(path: string): string | null {
  const bytes = readBytes(path);
  return bytes && hashOf(bytes);
}

export function commitChanges(home: string, changes: FileChange[], manifest: Manifest): void {
  const bytes = manifestBytes(manifest);
  if (changes.length === 0 && hashAt(manifestPath(home)) === hashOf(bytes)) return;
  const journal: Journal = {
    changes: changes.map(({ path, before, after }) => ({
      path,
      before: before?.bytes.toString("base64") ?? null,
      mode: before?.mode ?? 0,
      after: after && hashOf(after.bytes),
    })),
    folders: manifest.made.folders.filter((folder) => !look(folder)),
    manifest: bytes.toString(),
  };
  replaceFile(journalPath(home), Buffer.from(JSON.stringify(journal)), 0o600);
  try {
    for (const change of changes) apply(change);
    const wrong = journal.changes.find(({ path, after }) => hashAt(path) !== after);
    if (wrong) throw new Error(`${wrong.path} does not hold what was just written. Is its harness running?`);
    replaceFile(manifestPath(home), bytes, 0o600);
  } catch (error) {
    undo(home, journal);
    rmSync(journalPath(home));
    throw new Failure("INSTALL_FAILED", `${messageOf(error)}\nEverything was put back as it was.`, { cause: error });
  }
  rmSync(journalPath(home));
}

function apply({ path, before, after }: FileChange): void {
  const unchanged = (): void => {
    if (hashAt(path) !== (before && hashOf(before.bytes)))
      throw new Error(`${path} changed meanwhile. Close its harness, and try again.`);
  };
  if (after) {
    mkdirSync(dirname(path), { recursive: true });
    replaceFile(path, after.bytes, after.mode, unchanged);
    return;
  }
  unchanged();
  rmSync(path);
}

/** Undoes an install that a crash cut short. True if there was one. */
export function recover(home: string): boolean {
  rmSync(draftOf(journalPath(home)), { force: true });
  const bytes = readBytes(journalPath(home));
  if (!bytes) return false;
  const journal = JOURNAL.parse(JSON.parse(bytes.toString()));
  rmSync(draftOf(manifestPath(home)), { force: true });
  if (hashAt(manifestPath(home)) !== hashOf(journal.manifest)) undo(home, journal);
  rmSync(journalPath(home));
  return true;
}

function undo(home: string, { changes, folders, manifest }: Journal): void {
  const overtaken = new Set<string>();
  for (const { path, before, mode, after } of changes.toReversed()) {
    if (look(draftOf(path))) rmSync(draftOf(path));
    const bytes = before === null ? null : Buffer.from(before, "base64");
    const now = hashAt(path);
    if (now === (bytes && hashOf(bytes))) continue;
    if (now !== after) overtaken.add(path);
    else if (bytes) replaceFile(path, bytes, mode);
    else rmSync(path);
  }
  removeIfEmpty(folders);
  // A file that someone else has written since is not ours to put back. Our entries in it stay ours, to remove later.
  const old = readManifest(home);
  const stranded = (JSON.parse(manifest) as Manifest).entries.filter(
    ({ path, hash }) => overtaken.has(path) && !old.entries.some((entry) => entry.path === path && entry.hash === hash),
  );
  if (stranded.length > 0)
    replaceFile(manifestPath(home), manifestBytes({ ...old, entries: [...old.entries, ...stranded] }), 0o600);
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
