// Finds a commit's changes to guarded files.

import type { Plan } from "../../core/plan/state.ts";
import { allChecks } from "../../core/proof/evidence.ts";
import type { FoundChange } from "../../core/proof/runs.ts";
import { readLinks } from "../../git/links.ts";
import type { Mirror } from "../../git/mirror.ts";
import { findGuardedChanges } from "../../proof/guard/find.ts";
import { type Tree, wholeFile } from "../../proof/guard/tree.ts";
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
  const { folder, guard } = plan.settings;
  const originOf = (path: string): string => plan.unaccepted.find((change) => change.path === path)?.from ?? base;
  const treeOf = async (at: string): Promise<Tree> => ({
    ...(await mirror.tree(at)),
    links: await readLinks(mirror.git, at),
  });
  const found: FoundChange[] = [];
  for (const from of new Set([base, ...plan.unaccepted.map((change) => change.from)])) {
    const changes =
      from === commit ? [] : (await mirror.changes(from, commit)).filter(({ path }) => originOf(path) === from);
    if (changes.length === 0) continue;
    const [before, after] = await Promise.all([treeOf(from), treeOf(commit)]);
    // Every goal's checks count, since an early goal could otherwise weaken a later one's.
    const files = await findGuardedChanges({ before, after, changes, checks: allChecks(plan), folder, guard });
    found.push(...files.map((file) => ({ ...file, from })));
  }
  return found;
}
