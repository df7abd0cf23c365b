// Finds a commit's changes to guarded files.

import type { Plan } from "../../core/plan/state.ts";
import { allChecks } from "../../core/proof/evidence.ts";
import type { FoundChange } from "../../core/proof/runs.ts";
import { readLinks } from "../../git/links.ts";
import type { Mirror } from "../../git/mirror.ts";
import { findGuardedChanges, type GuardInput } from "../../proof/guard/find.ts";
import { type Change, type Tree, wholeFile } from "../../proof/guard/tree.ts";
import { groupBy } from "../../system/group-by.ts";
import { findRiskyChanges } from "./risky-changes.ts";

/** All that needs accepting in the change from `base` to `commit`. A path is listed once, with all of its reasons. */
export async function findGuarded(mirror: Mirror, plan: Plan, base: string, commit: string): Promise<FoundChange[]> {
  const found = new Map((await findInGuardedFiles(mirror, plan, base, commit)).map((change) => [change.path, change]));
  for (const { path, why } of await findRiskyChanges(mirror, base, commit)) {
    const known = found.get(path);
    const change = known ? { ...known, why: `${known.why}; ${why}` } : { ...wholeFile(path, why), from: base };
    found.set(path, { ...change, mustBeAccepted: true });
  }
  return [...found.values()];
}

/** With those that landed unaccepted and still differ from their original. */
async function findInGuardedFiles(mirror: Mirror, plan: Plan, base: string, commit: string): Promise<FoundChange[]> {
  const originOf = (path: string): string => plan.unaccepted.find((change) => change.path === path)?.from ?? base;
  const found: FoundChange[] = [];
  for (const from of new Set([base, ...plan.unaccepted.map((change) => change.from)])) {
    found.push(...(await findSince(mirror, plan, from, commit, (path) => originOf(path) === from)));
  }
  return found;
}

/** The files that had a guarded change landed, and that the change from `base` to `commit` makes as they were before it. */
export async function findRestored(mirror: Mirror, plan: Plan, base: string, commit: string): Promise<string[]> {
  const landed = [...plan.goals.flatMap(({ landedChanges }) => landedChanges), ...plan.unaccepted];
  if (landed.length === 0) return [];
  const touched = new Set((await mirror.changes(base, commit)).map(({ path }) => path));
  const candidates = landed.filter(({ path, mustBeAccepted }) => touched.has(path) && !mustBeAccepted);
  const guardedAt = async (at: string): Promise<Set<string>> => {
    const found = [...groupBy(candidates, ({ from }) => from)].map(([from, changes]) =>
      findSince(mirror, plan, from, at, (path) => changes.some((change) => change.path === path)),
    );
    return new Set((await Promise.all(found)).flat().map(({ path }) => path));
  };
  const still = await guardedAt(commit);
  return [...(await guardedAt(base))].filter((path) => !still.has(path));
}

async function findSince(
  mirror: Mirror,
  plan: Plan,
  from: string,
  commit: string,
  counts: (path: string) => boolean,
): Promise<FoundChange[]> {
  const changes = from === commit ? [] : (await mirror.changes(from, commit)).filter(({ path }) => counts(path));
  if (changes.length === 0) return [];
  const files = await findGuardedChanges(await readChange(mirror, plan, from, commit, changes));
  return files.map((file) => ({ ...file, from }));
}

/** A change, as the code that reads its files takes it. */
export async function readChange(
  mirror: Mirror,
  plan: Plan,
  from: string,
  commit: string,
  only?: Change[],
): Promise<GuardInput> {
  const { folder, guard } = plan.settings;
  const treeOf = async (at: string): Promise<Tree> => ({
    ...(await mirror.tree(at)),
    links: await readLinks(mirror.git, at),
  });
  const [before, after, changes] = await Promise.all([
    treeOf(from),
    treeOf(commit),
    only ?? mirror.changes(from, commit),
  ]);
  // Every goal's checks count, since an early goal could otherwise weaken a later one's.
  return { before, after, changes, checks: allChecks(plan), folder, guard };
}
