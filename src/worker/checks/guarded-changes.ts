// Finds a commit's changes to guarded files, and runs checks with the originals put back.

import type { CheckRun, GuardedChange, Plan } from "../../core/plan/state.ts";
import { allChecks } from "../../core/proof/evidence.ts";
import { readLinks } from "../../git/links.ts";
import { findGuardedChanges, type GuardedFile, type Tree } from "../../proof/guard/find.ts";
import { wholeFile } from "../../proof/guard/tree.ts";
import type { Task } from "../context.ts";
import { findRiskyChanges } from "./risky-changes.ts";
import { type Keeping, runChecks } from "./run-checks.ts";

export type Restorable = GuardedChange & Pick<GuardedFile, "restore">;

/** All that needs accepting in the change from `base` to `commit`. A path is listed once, with all of its reasons. */
export async function findGuarded(task: Task, plan: Plan, base: string, commit: string): Promise<Restorable[]> {
  const found = new Map((await findInGuardedFiles(task, plan, base, commit)).map((change) => [change.path, change]));
  for (const { path, why } of await findRiskyChanges(task.mirror, base, commit)) {
    const known = found.get(path);
    const change = known ? { ...known, why: `${known.why}; ${why}` } : { ...wholeFile(path, why), from: base };
    found.set(path, { ...change, mustBeAccepted: true });
  }
  return [...found.values()];
}

/** With those that landed unaccepted and still differ from their original. */
async function findInGuardedFiles({ mirror }: Task, plan: Plan, base: string, commit: string): Promise<Restorable[]> {
  const originOf = (path: string): string => plan.unaccepted.find((change) => change.path === path)?.from ?? base;
  const treeOf = async (at: string): Promise<Tree> => ({
    ...(await mirror.tree(at)),
    links: await readLinks(mirror.git, at),
  });
  const found: Restorable[] = [];
  for (const from of new Set([base, ...plan.unaccepted.map((change) => change.from)])) {
    const changes =
      from === commit ? [] : (await mirror.changes(from, commit)).filter(({ path }) => originOf(path) === from);
    if (changes.length === 0) continue;
    const [before, after] = await Promise.all([treeOf(from), treeOf(commit)]);
    // Every goal's checks count, since an early goal could otherwise weaken a later one's.
    const files = await findGuardedChanges({
      before,
      after,
      changes,
      checks: allChecks(plan),
      folder: plan.settings.folder,
      guard: plan.settings.guard,
    });
    found.push(...files.map((file) => ({ ...file, from })));
  }
  return found;
}

/** Null if an original cannot be put back without undoing the work around it. */
export async function runWithOriginals(
  task: Task,
  plan: Plan,
  commit: string,
  guarded: readonly Restorable[],
  commands: readonly string[],
  keeping: Keeping,
): Promise<CheckRun | null> {
  if (guarded.some(({ restore }) => restore.kind === "impossible")) return null;
  const edits = guarded.map(({ path, from, restore }) =>
    restore.kind === "content" ? { path, text: restore.text } : { path, from },
  );
  const restored = await task.mirror.commit({
    tree: await task.mirror.editTree(commit, edits),
    parent: commit,
    message: "Put the guarded files' originals back",
    author: plan.author,
    ref: `${plan.id}/originals/e${task.fence.epoch}-${commit}`,
  });
  return runChecks(task, plan, restored, commands, keeping);
}
