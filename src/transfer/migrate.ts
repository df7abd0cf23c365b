// Moves a home's plans, chats and tips from its SQLite file into a shared store. It can be cut short, and run again.

import { withNeeds } from "../checkouts/local-clone.ts";
import { commitsOf } from "../core/capacity/workers.ts";
import { Failure, hasCode } from "../core/errors.ts";
import type { Goal, Plan } from "../core/plan/state.ts";
import { openMirror } from "../git/open-mirror.ts";
import { readLocation } from "../git/repository/locations.ts";
import { branchTip, findRepository, nameBeside } from "../git/repository/read.ts";
import type { StoredPlan } from "../store/plan-rows.ts";
import type { Store } from "../store/store.ts";
import { lstatOrNull } from "../system/files.ts";
import { machineIdOf } from "../system/shared-store.ts";

export interface MigratedPlan {
  /** Its id in the home. */
  from: string;
  /** Its id in the shared store, where another plan may have had that one. */
  id: string;
  outcome: "moved" | "already_moved";
  branch: string;
  /** Null if its repository has none, or is gone. Only this machine can then work on it. */
  origin: string | null;
}

export interface Migrated {
  dryRun: boolean;
  database: string;
  plans: MigratedPlan[];
  chats: number;
  tips: number;
}

interface Stores {
  home: string;
  own: Store;
  shared: Store;
}

export async function migrateHome(stores: Stores, dryRun: boolean): Promise<Migrated> {
  const { home, own, shared } = stores;
  const ids = (await own.plans.ids()).reverse();
  await requireQuiet(own, ids);
  const plans: MigratedPlan[] = [];
  for (const id of ids) plans.push(await movePlan(stores, id, dryRun));
  const known = new Set(await shared.sessions.ids({ busy: false }));
  const chats = (await own.sessions.ids({ busy: false })).filter((id) => !known.has(id));
  for (const id of dryRun ? [] : chats) {
    await shared.moves.takeChat(own.moves, { ...(await own.sessions.read(id)).session, place: machineIdOf(home) });
  }
  const tips = await moveTips(stores, plans, dryRun);
  return { dryRun, database: shared.shared ?? "", plans, chats: chats.length, tips };
}

/** Returns how many were not there yet. A repository with an origin has another id in a shared store. */
async function moveTips({ home, own, shared }: Stores, plans: MigratedPlan[], dryRun: boolean): Promise<number> {
  const planIds = new Map(plans.map(({ from, id }) => [from, id]));
  const repos = (await own.plans.withoutGoals()).map(({ repo }) => repo);
  let moved = 0;
  for (const from of await own.tips.repositories()) {
    const paths = [
      ...(readLocation(home, from)?.paths ?? []),
      ...repos.flatMap(({ id, path }) => (id === from ? path : [])),
    ];
    const path = paths.find(lstatOrNull);
    const found = path === undefined ? null : await findRepository(path).catch(() => null);
    const to = found?.origin ? found.id : from;
    const known = new Set((await shared.tips.list(to)).map(({ id }) => id));
    const tips = (await own.tips.list(from))
      .filter(({ id }) => !known.has(id))
      .map(({ source, ...tip }) => ({
        ...tip,
        source: source && { ...source, plan: planIds.get(source.plan) ?? source.plan },
      }));
    if (!dryRun) await shared.tips.take(to, tips);
    moved += tips.length;
  }
  return moved;
}

async function requireQuiet(own: Store, ids: string[]): Promise<void> {
  const refusal = (why: string): Failure => new Failure("WRONG_STATE", `Nothing was moved. ${why}, and try again.`);
  const running = (await own.workers.list()).find(({ lost }) => !lost);
  if (running) throw refusal(`A worker (process ${running.pid}) stands by on this home. Stop it`);
  for (const id of ids) {
    const { driven } = await own.plans.read(id);
    if (driven) throw refusal(`Plan ${id} is running. Pause it without STEADYHAND_DATABASE_URL set`);
  }
}

async function movePlan(stores: Stores, from: string, dryRun: boolean): Promise<MigratedPlan> {
  const { own, shared } = stores;
  const { plan: before, revision } = await own.plans.read(from);
  const earlier = await earlierCopyOf(shared, before);
  const plan = earlier ?? (await copyUnderFreeId(stores, { plan: before, revision }, dryRun));
  if (!dryRun && before.phase.kind === "active") {
    // Left as it is, a worker without the database's address would do the same work again.
    await own.plans.commit(from, { type: "pause", by: "user" });
    const text = `Moved to ${shared.shared}, as ${plan.id}. It goes on there.`;
    await own.plans.commit(from, { type: "note", text, by: "user" });
  }
  const outcome = earlier ? "already_moved" : "moved";
  return { from, id: plan.id, outcome, branch: plan.branch.name, origin: plan.repo.origin ?? null };
}

async function copyUnderFreeId(stores: Stores, { plan, revision }: StoredPlan, dryRun: boolean): Promise<Plan> {
  const { own, shared } = stores;
  for (;;) {
    const copy = await sharedForm(stores, plan, await shared.plans.freeId(plan.id), dryRun);
    try {
      if (!dryRun) await shared.moves.takePlan(own.moves, plan.id, { plan: copy, revision });
      return copy;
    } catch (error) {
      if (!hasCode(error, "PLAN_EXISTS")) throw error; // another machine took that id a moment ago
    }
  }
}

/** The copy that an earlier run made, under whichever id. */
async function earlierCopyOf(shared: Store, { id, createdAt, base }: Plan): Promise<Plan | undefined> {
  for (const other of (await shared.plans.ids()).filter((other) => other.startsWith(id))) {
    const { plan } = await shared.plans.read(other);
    if (plan.createdAt === createdAt && plan.base === base) return plan;
  }
  return undefined;
}

/** The plan as other machines can use it, with its commits and its branch at the origin. */
async function sharedForm({ home }: Stores, plan: Plan, id: string, dryRun: boolean): Promise<Plan> {
  // A goal that stays on this machine keeps its checkout, with any files that were never saved.
  const placed = (goal: Goal): Goal => (goal.base === null ? goal : { ...goal, machine: machineIdOf(home) });
  const moved = { ...plan, id, goals: plan.goals.map(placed) };
  const found = lstatOrNull(plan.repo.path) && (await findRepository(plan.repo.path).catch(() => null));
  if (!found?.origin) return moved;
  const repo = await withNeeds(found, plan.settings);
  if (dryRun) return { ...moved, repo };

  const mirror = openMirror(home, { ...repo, id: plan.repo.id }, "none");
  const refs = commitsOf(plan, plan.goals).map((commit) => ({ commit, ref: `${id}/moved/${commit}` }));
  await mirror.shareAll(refs, plan.base);
  let { name, at } = plan.branch;
  // A branch that the user has deleted is not brought back, but its name must not be another's.
  const kept = at !== null && (await branchTip(repo.path, name)) !== null;
  const branches = await mirror.branches();
  if (branches.get(name) !== at) name = nameBeside([...branches.keys()], name);
  if (at !== null && kept) await mirror.publish(name, at, []);
  return { ...moved, repo, branch: { name, at } };
}
