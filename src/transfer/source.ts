// A plan as it was read from a folder, in one shape whatever wrote it. Nothing in it is checked against git yet.

import { Failure } from "../core/errors.ts";
import type { ImportedGoal, ImportedPlan } from "../core/plan/imported.ts";
import type { Settings } from "../core/plan/settings.ts";
import type { ImportSource, Plan } from "../core/plan/state.ts";
import type { PastEntry, PastEvidence } from "../store/imports.ts";

export interface SourceGoal extends Omit<ImportedGoal, "work"> {
  work: { base: string; commit: string } | null;
}

export interface SourceCommits extends Pick<Plan, "startBranch" | "base" | "tip" | "landed" | "unaccepted"> {
  /** The file that has them, if it is there. */
  bundle: string | null;
}

export interface Source extends Pick<ImportedPlan, "title" | "text" | "context" | "phase" | "assumptions"> {
  origin: ImportSource;
  /** What its id is made from. */
  name: string;
  /** What the source decides. The rest comes from this machine's config. */
  settings: Partial<Pick<Settings, "folder" | "setup" | "checks" | "guard" | "results" | "parallelChecks">>;
  goals: SourceGoal[];
  commits: SourceCommits | null;
  /** Oldest first, one list for each revision. */
  history: PastEntry[][];
  evidence: PastEvidence[];
  /** The content of its artifacts, by id. */
  artifacts?: ReadonlyMap<string, Uint8Array>;
  /** What was passed over in reading it, for the user. */
  notes: string[];
}

export const EXPORT_AGAIN = "Export the plan again.";

export function badImport(path: string, problem: string, fix: string): Failure {
  return new Failure("BAD_IMPORT", `Nothing was imported: ${path} ${problem}. ${fix}`);
}

export function notRegular(path: string): Failure {
  return badImport(path, "is not a regular file", "Put the file itself there.");
}

/** Neighbours of one revision go together. An entry that has none is a revision of its own. */
export function byRevision(entries: readonly (PastEntry & { revision?: number })[]): PastEntry[][] {
  const history: PastEntry[][] = [];
  for (const [index, { revision, ...entry }] of entries.entries()) {
    if (revision === undefined || revision !== entries[index - 1]?.revision) history.push([]);
    history.at(-1)?.push({ ...entry, data: { ...entry.data, imported: true } });
  }
  return history;
}
