// Removes the checkouts, spare artifacts and refs at the origin of finished plans, and says why each other checkout stays.

import { mirrorWith } from "../checkouts/local-clone.ts";
import { type CheckoutListing, listCheckouts, removeCheckout } from "../checkouts/pool.ts";
import { plansWithCheckouts } from "../checkouts/pools.ts";
import { commitsOf } from "../core/capacity/workers.ts";
import { hasCode } from "../core/errors.ts";
import { isFinished } from "../core/plan/find-goals.ts";
import { openMirror } from "../git/open-mirror.ts";
import type { PlanReading } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import { lstatOrNull } from "../system/files.ts";
import { type CleanedArtifacts, cleanArtifacts } from "./artifacts.ts";

export type KeptBecause = "unfinished" | "in_use" | "only_copy" | "unknown_plan";

export interface CleanedCheckout {
  plan: string;
  path: string;
  bytes: number;
  /** Null if it was removed or, in a dry run, would be. */
  kept: KeptBecause | null;
}

export interface Cleaning {
  dryRun: boolean;
  freedBytes: number;
  keptBytes: number;
  checkouts: CleanedCheckout[];
  refs: CleanedRefs[];
  /** Not counted in `freedBytes`, since a store reuses the room and does not shrink. */
  artifacts: CleanedArtifacts[];
}

/** The refs through which a plan's commits travelled between machines. */
export interface CleanedRefs {
  plan: string;
  origin: string;
  count: number;
  /** Why they are still there, or null. */
  kept: string | null;
}

/** With no `plan`, every plan in the home. */
export async function cleanCheckouts(
  store: Store,
  home: string,
  { plan: only, dryRun }: { plan?: string; dryRun: boolean },
): Promise<Cleaning> {
  const known = new Set(await store.plans.ids());
  const options = { named: only !== undefined, dryRun };
  const refs = await cleanRefs(store, home, only === undefined ? [...known] : [only], options);
  const checkouts: CleanedCheckout[] = [];
  for (const plan of only === undefined ? await plansWithCheckouts(home) : [(await store.plans.read(only)).plan.id]) {
    for (const checkout of await listCheckouts(home, plan)) {
      // Read each time, since a finished plan can be sent back to work while this runs.
      const kept = known.has(plan)
        ? await removeIfFinished(home, await store.plans.read(plan), checkout, dryRun)
        : "unknown_plan";
      checkouts.push({ plan, path: checkout.path, bytes: checkout.bytes, kept });
    }
  }
  const artifacts: CleanedArtifacts[] = [];
  for (const plan of only === undefined ? known : [only]) {
    const cleaned = await cleanArtifacts(store, home, plan, dryRun);
    if (cleaned) artifacts.push(cleaned);
  }
  const total = (kept: boolean): number =>
    checkouts.reduce((sum, checkout) => sum + (Boolean(checkout.kept) === kept ? checkout.bytes : 0), 0);
  return { dryRun, freedBytes: total(false), keptBytes: total(true), checkouts, refs, artifacts };
}

/** Each commit that the plan names is first brought here, so that none is lost with its ref. */
async function cleanRefs(
  store: Store,
  home: string,
  ids: string[],
  options: { named: boolean; dryRun: boolean },
): Promise<CleanedRefs[]> {
  const listings = new Map<string, Promise<Map<string, string[]>>>();
  const cleaned: CleanedRefs[] = [];
  for (const id of store.shared ? ids : []) {
    const { plan, driven } = await store.plans.read(id);
    if (!plan.repo.origin || !isFinished(plan) || driven) continue;
    if (!options.named && !lstatOrNull(openMirror(home, plan.repo, "none").path)) continue;
    const row = { plan: id, origin: plan.repo.origin };
    try {
      const mirror = await mirrorWith(home, plan.repo, [plan.base]);
      if (!mirror.origin) continue;
      if (!listings.has(plan.repo.id)) listings.set(plan.repo.id, mirror.origin.refs());
      const refs = (await listings.get(plan.repo.id))?.get(id) ?? [];
      if (refs.length === 0) continue;
      if (!options.dryRun) {
        await mirror.obtain(commitsOf(plan, plan.goals));
        await mirror.origin.remove(refs);
      }
      cleaned.push({ ...row, count: refs.length, kept: null });
    } catch (error) {
      if (!hasCode(error, "NO_ORIGIN", "GIT_FAILED")) throw error;
      cleaned.push({ ...row, count: 0, kept: error.message });
    }
  }
  return cleaned;
}

async function removeIfFinished(
  home: string,
  { plan, driven }: PlanReading,
  { path, inUse }: CheckoutListing,
  dryRun: boolean,
): Promise<KeptBecause | null> {
  if (inUse) return "in_use";
  if (!isFinished(plan)) return "unfinished";
  if (driven) return "in_use"; // its worker is still saving the last files
  const mirror = openMirror(home, plan.repo, "none");
  const result = await removeCheckout(home, mirror, plan.id, path, { dryRun, base: plan.tip });
  return result === "removed" ? null : result;
}
