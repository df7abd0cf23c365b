// Finds the plan that a person names by its id, or by the start of it.

import { Failure, hasCode } from "../core/errors.ts";
import { listOf } from "../core/words.ts";
import type { PlanReading } from "./plans.ts";
import type { Store } from "./store.ts";

/**
 * The start of an id names one of the plans that `nearby` gives or, if that gives null, one of all. So a slip cannot
 * cancel another repository's plan. Throws NO_PLAN unless just one fits.
 */
export async function readByStart(
  { plans }: Pick<Store, "plans">,
  start: string,
  nearby: () => Promise<string[] | null>,
): Promise<PlanReading> {
  try {
    return await plans.read(start);
  } catch (error) {
    if (!hasCode(error, "NO_PLAN") || start === "") throw error;
    const ids = ((await nearby()) ?? (await plans.ids())).filter((id) => id.startsWith(start));
    if (ids[0] === undefined) throw error;
    if (ids.length > 1) throw new Failure("NO_PLAN", `"${start}" could be ${listOf(ids)}. Give more of the plan's id.`);
    return plans.read(ids[0]);
  }
}
