// Makes stored plans of sources: each once, however often and however many processes at a time import it.

import { join } from "node:path";
import { withNeeds } from "../checkouts/local-clone.ts";
import { hasCode } from "../core/errors.ts";
import type { EventKind } from "../core/events.ts";
import { outsideCommitsOf } from "../core/goal/commits.ts";
import { slugOf } from "../core/plan/create.ts";
import { type ImportedPlan, importPlan, keyOf } from "../core/plan/imported.ts";
import { DEFAULT_BUDGET, type Settings } from "../core/plan/settings.ts";
import type { ImportSource, Plan, Repository } from "../core/plan/state.ts";
import type { Mirror } from "../git/mirror.ts";
import { openMirror } from "../git/open-mirror.ts";
import { type Author, nameBeside } from "../git/repository/read.ts";
import type { Store } from "../store/store.ts";
import { withLock } from "../system/lock.ts";
import { type ImportedCommits, importCommits } from "./import-commits.ts";
import type { Source } from "./source.ts";

export interface Destination {
  home: string;
  repo: Repository;
  head: string;
  author: Author;
  /** Agents, limits, budgets and the files to copy are this machine's to choose, never a source's. */
  settings: Settings;
  budget: Partial<Plan["budget"]>;
  /** A source that differs from the plan which is here becomes a plan of its own. */
  again: boolean;
}

export interface ImportResult {
  id: string;
  notes: string[];
}

export function importSource(store: Store, to: Destination, source: Source): Promise<ImportResult> {
  // The transaction alone would keep a second plan out, but not a second branch.
  return withLock(join(to.home, "locks", "import"), undefined, async () => {
    const mirror = openMirror(to.home, to.repo, "none");
    const { notes, ...imported } = await importCommits(mirror, source, to.head);
    const isSame = (plan: Plan): boolean =>
      keyOf(plan) === imported.origin.key && (!to.again || plan.origin?.digest === imported.origin.digest);
    for (;;) {
      const plans = await Promise.all(
        (await store.plans.ids(to.repo.id)).map(async (id) => (await store.plans.read(id)).plan),
      );
      const known = plans.filter(isSame);
      const same = known.find(({ origin }) => origin?.digest === imported.origin.digest) ?? known[0];
      if (same) return { id: same.id, notes: [alreadyHere(same, imported.origin)] };

      const id = await store.plans.freeId(slugOf(source.name));
      const snapshots = imported.goals.flatMap(({ work }) => work?.snapshot?.commit ?? []);
      const commits = new Set([imported.base, imported.tip, ...snapshots, ...imported.goals.flatMap(outsideCommitsOf)]);
      const refs = [...commits].map((commit) => ({ commit, ref: `${id}/imported/${commit}` }));
      await mirror.shareAll(refs, imported.base);
      const repo = await withNeeds(to.repo, to.settings);
      const branch = await placeBranch(mirror, id, imported, plans);
      const plan = { ...basicsOf(to, source), ...imported, id, repo, ...branch };
      try {
        await store.imports.add({ ...source, isSame, make: (now) => importPlan(plan, now) });
        return { id, notes: [...source.notes, ...notes] };
      } catch (error) {
        if (!hasCode(error, "PLAN_EXISTS")) throw error; // another process took the id, or imported it, a moment ago
      }
    }
  });
}

function alreadyHere({ id, origin }: Plan, source: ImportSource): string {
  if (origin?.digest === source.digest) return `${source.path} was imported before, as ${id}. Nothing was changed.`;
  const how = origin ? "has changed since it was imported as" : "is an export of";
  return `${source.path} ${how} ${id}, which is here and was left as it is. \`--again\` imports it as a plan of its own.`;
}

/** All of the plan that depends neither on its id nor on its commits. */
function basicsOf(
  { author, settings, budget }: Destination,
  source: Source,
): Omit<ImportedPlan, keyof ImportedCommits | "id" | "repo" | "branch" | "published"> {
  const { title, text, context, phase, assumptions, history } = source;
  const guard = [...new Set([...settings.guard, ...(source.settings.guard ?? [])])];
  return {
    title,
    text,
    context,
    phase,
    assumptions,
    author,
    startBranch: source.commits?.startBranch,
    settings: { ...settings, ...source.settings, guard },
    budget: { ...DEFAULT_BUDGET, ...budget },
    replaced: history.some((entries) => entries.some(({ kind }) => kind === ("plan.replaced" satisfies EventKind))),
  };
}

/** Work that has landed is put on a branch at once. One that is at the tip already serves, unless another plan has it. */
async function placeBranch(
  mirror: Mirror,
  id: string,
  { base, tip }: Pick<ImportedCommits, "base" | "tip">,
  others: readonly Plan[],
): Promise<Pick<ImportedPlan, "branch" | "published">> {
  const taken = others.map(({ branch }) => branch.name);
  const wanted = `steadyhand/${id}`;
  const branches = await mirror.branches();
  if (tip !== base && !taken.includes(wanted) && branches.get(wanted) === tip) {
    return { branch: wanted, published: true };
  }
  const branch = nameBeside([...branches.keys(), ...taken], wanted);
  return { branch, published: tip !== base && (await mirror.publish(branch, tip, [])) === "moved" };
}
