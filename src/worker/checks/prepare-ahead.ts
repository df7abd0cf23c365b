// Gets a plan's first checkout for a purpose ready while something else is under way, so that nobody waits for its setup.
// One that has been filled only once is filled again, since the second filling is the slow one.

import { wasFilledOnce } from "../../checkouts/inventory-cache.ts";
import type { CheckoutRequest } from "../../checkouts/pool.ts";
import { foldersOfPlan, purposeOf } from "../../checkouts/pools.ts";
import { onlyInstallsPackages } from "../../checkouts/setup-conditions.ts";
import type { Plan } from "../../core/plan/state.ts";
import { inCheckout, prepareCheckout } from "../checkouts.ts";
import { type CheckContext, oneAtATime } from "./check-tools.ts";

type Purpose = CheckoutRequest["purpose"];

/** Never rejects. A fault is met again, and reported, by whoever needs the checkout. */
export async function prepareAhead(context: CheckContext, plan: Plan, purpose: Purpose, head: string): Promise<void> {
  // A setup that does more could disturb the work under way. The checks' own takes its turn with the checks.
  if (purpose !== "check" && !onlyInstallsPackages(plan.settings.setup)) return;
  const prepare = (): Promise<unknown> =>
    inCheckout(context, plan, { purpose }, (checkout) => prepareCheckout(context, plan, checkout, { head }));
  try {
    const folders = (await foldersOfPlan(context.home, plan.id)).filter((folder) => purposeOf(folder) === purpose);
    if (!folders.every(wasFilledOnce)) return;
    await (purpose === "check" ? oneAtATime(context, plan, prepare) : prepare());
  } catch {}
}
