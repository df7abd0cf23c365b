// Empty files that name the plans which may have a claim, so that a hook opens no store when there are none.
// They are only hints: the store says what is claimed.

import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** A marker is written before its claim is committed, so a young one is never taken for stale. */
const YOUNG_MS = 60_000;

export function markedPlans(home: string): string[] {
  try {
    return readdirSync(join(home, "claims")).filter((name) => !name.startsWith("."));
  } catch {
    return [];
  }
}

export function markPlan(home: string, plan: string): void {
  mkdirSync(join(home, "claims"), { recursive: true, mode: 0o700 });
  writeFileSync(join(home, "claims", plan), "");
}

export function unmarkPlan(home: string, plan: string): void {
  const path = join(home, "claims", plan);
  const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  if (Math.abs(age) > YOUNG_MS) rmSync(path, { force: true });
}
