// Makes a set of file changes all or nothing, across a failure or a crash. The caller holds the installer's lock.

import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { Failure, messageOf } from "../core/errors.ts";
import type { AllowedPaths } from "./allowed-paths.ts";
import { copyApp, removeApp } from "./app-copy.ts";
import { draftOf, inRealFolder, look, readBytes, removeIfEmpty, replaceFile } from "./disk.ts";
import { hashOf, type Manifest, manifestBytes, manifestPath, readManifest } from "./manifest.ts";
import type { FileChange } from "./reconcile.ts";

const JOURNAL = z.object({
  /** `before` is in base64; `after` is a hash. */
  changes: z.array(
    z.object({ path: z.string(), before: z.string().nullable(), mode: z.int(), after: z.string().nullable() }),
  ),
  folders: z.array(z.string()),
  /** A copy of steadyhand that is made with them. */
  app: z.string().nullable(),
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

export function commitChanges(home: string, changes: FileChange[], manifest: Manifest, app: string | null): void {
  const bytes = manifestBytes(manifest);
  if (changes.length === 0 && !app && hashAt(manifestPath(home)) === hashOf(bytes)) return;
  const journal: Journal = {
    changes: changes.map(({ path, before, after }) => ({
      path,
      before: before?.bytes.toString("base64") ?? null,
      mode: before?.mode ?? 0,
      after: after && hashOf(after.bytes),
    })),
    folders: manifest.made.folders.filter((folder) => !look(folder)),
    app,
    manifest: bytes.toString(),
  };
  replaceFile(journalPath(home), Buffer.from(JSON.stringify(journal)), 0o600);
  try {
    if (app) copyApp(home, app);
    for (const change of changes) apply(change);
    const wrong = journal.changes.find(({ path, after }) => hashAt(path) !== after);
    if (wrong) throw new Error(`${wrong.path} does not hold what was just written. Is its harness running?`);
    replaceFile(manifestPath(home), bytes, 0o600);
  } catch (error) {
    let state = "Everything was put back as it was. Mend that, and try again.";
    try {
      undo(home, journal);
      rmSync(journalPath(home));
    } catch (second) {
      state = `Not all could be put back (${messageOf(second)}). Mend that, and run \`steadyhand doctor --fix\`.`;
    }
    throw new Failure("INSTALL_FAILED", `${messageOf(error)}\n${state}`, { cause: error });
  }
  rmSync(journalPath(home));
}

function apply({ path, before, after }: FileChange): void {
  const unchanged = (): void => {
    if (hashAt(path) !== (before && hashOf(before.bytes)))
      throw new Error(`${path} changed meanwhile. Is its harness running?`);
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
export function recover(home: string, allowed: AllowedPaths): boolean {
  rmSync(draftOf(journalPath(home)), { force: true });
  const journal = readJournal(home, allowed);
  if (!journal) return false;
  for (const { path } of [...journal.changes, { path: manifestPath(home) }])
    if (look(draftOf(path))) rmSync(draftOf(path));
  if (hashAt(manifestPath(home)) !== hashOf(journal.manifest)) undo(home, journal);
  rmSync(journalPath(home));
  return true;
}

/** As with a manifest, a path in it is obeyed only within the allowed paths. */
function readJournal(home: string, allowed: AllowedPaths): Journal | null {
  const bytes = readBytes(journalPath(home));
  if (!bytes) return null;
  const refusal = (why: string, fix: string): Failure =>
    new Failure(
      "INSTALL_FAILED",
      `An install was cut short, and cannot be undone: ${why}. ${fix} ${journalPath(home)}.`,
    );
  let journal: Journal;
  try {
    journal = JOURNAL.parse(JSON.parse(bytes.toString()));
  } catch {
    throw refusal("its record is damaged", "To go on from things as they are, remove");
  }
  const outside = journal.changes
    .map(({ path }) => path)
    .find((path) => path !== inRealFolder(path) || !(allowed.hasFile(path) || allowed.hasEntries(path)));
  if (outside !== undefined)
    throw refusal(
      `${outside} is outside the folders of every harness`,
      "Set the variables that it ran with, or remove",
    );
  return {
    ...journal,
    folders: journal.folders.map((folder) => inRealFolder(folder)).filter((folder) => allowed.hasFolder(folder)),
  };
}

function undo(home: string, { changes, folders, app, manifest }: Journal): void {
  const overtaken = new Set<string>();
  for (const { path, before, mode, after } of changes.toReversed()) {
    const bytes = before === null ? null : Buffer.from(before, "base64");
    const now = hashAt(path);
    if (now === (bytes && hashOf(bytes))) continue;
    if (now !== after) overtaken.add(path);
    else if (bytes) replaceFile(path, bytes, mode);
    else rmSync(path);
  }
  removeIfEmpty(folders);
  const old = readManifest(home);
  if (app && !old.apps.includes(app)) removeApp(home, app);
  // A file that someone else has written since is not ours to put back. Our entries in it stay ours, to remove later.
  const stranded = (JSON.parse(manifest) as Manifest).entries.filter(
    ({ path, hash }) => overtaken.has(path) && !old.entries.some((entry) => entry.path === path && entry.hash === hash),
  );
  if (stranded.length > 0)
    replaceFile(manifestPath(home), manifestBytes({ ...old, entries: [...old.entries, ...stranded] }), 0o600);
}
