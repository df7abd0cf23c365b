// Gets a plan's first checkout for a purpose ready while something else is under way, so that nobody waits for its setup.
// One that has been filled only once is filled again, since the second filling is the slow one.

import type { Checkout } from "../../checkouts/held-checkout.ts";
import { wasFilledOnce } from "../../checkouts/inventory-cache.ts";
import type { CheckoutRequest } from "../../checkouts/pool.ts";
import { foldersOfPlan, purposeOf } from "../../checkouts/pools.ts";
import { onlyInstallsPackages } from "../../checkouts/setup-conditions.ts";
import type { Plan } from "../../core/plan/state.ts";
import { inCheckout, prepareCheckout } from "../checkouts.ts";
import { type CheckContext, oneAtATime } from "./check-tools.ts";
import type { FailedSetup } from "./perform-runs.ts";

type Purpose = CheckoutRequest["purpose"];
/** Called with a checkout whose setup has passed, just before it goes back to the pool. */
export type OnReady = (checkout: Checkout) => void;

/** Never rejects. A fault is met again, and reported, by whoever needs the checkout. */
export async function prepareAhead(
  context: CheckContext,
  plan: Plan,
  purpose: Purpose,
  head: string,
  onReady?: OnReady,
): Promise<void> {
  // A setup that does more could disturb the work under way. The checks' own takes its turn with the checks.
  if (purpose !== "check" && !onlyInstallsPackages(plan.settings.setup)) return;
  const prepare = (): Promise<unknown> => prepareForLater(context, plan, purpose, head, onReady);
  try {
    const folders = (await foldersOfPlan(context.home, plan.id)).filter((folder) => purposeOf(folder) === purpose);
    if (!folders.every(wasFilledOnce)) return;
    await (purpose === "check" ? oneAtATime(context, plan, prepare) : prepare());
  } catch {}
}

/** Fills a checkout, sets it up, and gives it back to the pool. */
export function prepareForLater(
  context: CheckContext,
  plan: Plan,
  purpose: Purpose,
  head: string,
  onReady?: OnReady,
): Promise<FailedSetup | null> {
  return inCheckout(context, plan, { purpose }, async (checkout) => {
    const failed = await prepareCheckout(context, plan, checkout, { head });
    if (!failed) onReady?.(checkout);
    return failed;
  });
}
