// Removes the checkouts of finished plans, and says why each of the others stays.

import type { Plan } from "../core/plan.ts";
import { type CheckoutListing, listCheckouts, listPools, removeCheckout } from "../git/checkouts.ts";
import { openMirror } from "../git/mirror.ts";
import type { PlanReading } from "../store/plans.ts";
import type { Store } from "../store/store.ts";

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
}

/** With no `plan`, every plan in the home. */
export async function cleanCheckouts(
  store: Store,
  home: string,
  { plan: only, dryRun }: { plan?: string; dryRun: boolean },
): Promise<Cleaning> {
  const known = new Set(await store.plans.ids());
  const checkouts: CleanedCheckout[] = [];
  for (const plan of only === undefined ? await listPools(home) : [(await store.plans.read(only)).plan.id]) {
    for (const checkout of await listCheckouts(home, plan)) {
      // Read each time, since a finished plan can be sent back to work while this runs.
      const kept = known.has(plan)
        ? await remove(home, await store.plans.read(plan), checkout, dryRun)
        : "unknown_plan";
      checkouts.push({ plan, path: checkout.path, bytes: checkout.bytes, kept });
    }
  }
  const total = (kept: boolean): number =>
    checkouts.reduce((sum, checkout) => sum + (Boolean(checkout.kept) === kept ? checkout.bytes : 0), 0);
  return { dryRun, freedBytes: total(false), keptBytes: total(true), checkouts };
}

function isFinished({ phase }: Plan): boolean {
  return phase.kind === "done" || phase.kind === "cancelled";
}

async function remove(
  home: string,
  { plan, driven }: PlanReading,
  { path, inUse }: CheckoutListing,
  dryRun: boolean,
): Promise<KeptBecause | null> {
  if (inUse) return "in_use";
  if (!isFinished(plan)) return "unfinished";
  if (driven) return "in_use"; // its worker is still saving the last files
  const result = await removeCheckout(home, openMirror(home, plan.repo, "none"), plan.id, path, {
    dryRun,
    base: plan.tip,
  });
  return result === "removed" ? null : result;
}
