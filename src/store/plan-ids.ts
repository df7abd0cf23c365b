// Finds the plan that a person names by its id, or by the start of it.

import { Failure, hasCode } from "../core/errors.ts";
import { listOf } from "../core/words.ts";
import type { PlanReading } from "./plans.ts";
import type { Store } from "./store.ts";

/** Where several ids start so, those that `nearby` gives come first. Throws NO_PLAN unless one is left. */
export async function readByStart(
  { plans }: Pick<Store, "plans">,
  start: string,
  nearby: () => Promise<string[]>,
): Promise<PlanReading> {
  try {
    return await plans.read(start);
  } catch (error) {
    if (!hasCode(error, "NO_PLAN") || start === "") throw error;
    const fits = (id: string): boolean => id.startsWith(start);
    const all = (await plans.ids()).filter(fits);
    const near = all.length > 1 ? (await nearby()).filter(fits) : [];
    const ids = near.length > 0 ? near : all;
    if (ids[0] === undefined) throw error;
    if (ids.length > 1) throw new Failure("NO_PLAN", `"${start}" could be ${listOf(ids)}. Give more of the plan's id.`);
    return plans.read(ids[0]);
  }
}
