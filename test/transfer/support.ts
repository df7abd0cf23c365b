// Fixtures for export and import: a second machine, and ulw-loop's files.

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { world } from "../support/world.ts";

/** A machine whose repository has the main branch of `w`, and nothing else of it. */
export function clone(w, options) {
  const other = world(options);
  other.git("fetch", "-q", w.repo, "main");
  other.git("reset", "-q", "--hard", "FETCH_HEAD");
  return other;
}

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const raw = typeof content === "string" || content instanceof Uint8Array;
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), raw ? content : JSON.stringify(content));
  }
  return folder;
}

/** Changes if any file below the folder is added, removed or written. */
export function fingerprint(folder) {
  return readdirSync(folder, { recursive: true })
    .sort()
    .map((name) => {
      const stats = statSync(join(folder, name));
      const hash =
        stats.isFile() &&
        createHash("sha1")
          .update(readFileSync(join(folder, name)))
          .digest("hex");
      return [name, stats.mtimeMs, hash];
    });
}

export const lines = (...entries) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");

export const readLines = (path) =>
  readFileSync(path, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export const AT = "2025-03-01T08:00:00.000Z";

export const ulwCriterion = (id, status = "pending", capturedEvidence = null) => ({
  id,
  scenario: `Scenario ${id}`,
  expectedEvidence: `Output for ${id}`,
  capturedEvidence,
  status,
});

export const ulwGoal = (id, status = "pending", more = {}) => ({
  id,
  title: `Title ${id}`,
  objective: `Objective ${id}`,
  status,
  attempt: 0,
  successCriteria: [ulwCriterion("C001")],
  ...more,
});

export const ulwPlan = (goals, more = {}) => ({ version: 1, createdAt: AT, updatedAt: AT, goals, ...more });

/** The file of one revision in version 5, with one ledger entry. */
export function ulwRecord(revision, plan, entry = {}) {
  const ledger = [{ at: AT, kind: `kind_${revision}`, revision, id: `${revision}-0`, ...entry }];
  const name = `revisions/${String(revision).padStart(8, "0")}.json`;
  return { [name]: { version: 1, revision, plan: { ...plan, revision }, ledger } };
}
