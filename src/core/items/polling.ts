// When to look at an item again. Each poll asks the forge only what has changed, which costs the same for any number of items.

import { HOUR, MINUTE } from "../time.ts";
import type { WorkItem } from "./state.ts";

/** In case a change did not show in the forge's list of them. */
export const TALK_EVERY_MS = 4 * HOUR;
/** No list tells of a job that was run again. */
const FINISHED_CI_EVERY_MS = HOUR;
/** CI may take this long to show its first job, or its later ones. */
const CI_STARTS_WITHIN_MS = 10 * MINUTE;
/** How long after a push a red job waits for the same job on the base. One that was cancelled there never ends. */
export const BASE_CI_WAIT_MS = HOUR;
const LONGEST_RETRY_MS = 30 * MINUTE;

/** `lookedAt` is when its jobs were last read. The longer CI has run, the less often it is asked. */
export function isCiDue({ pushed, ci }: WorkItem, lookedAt: number, now: number): boolean {
  if (!pushed) return false;
  if (ci?.commit !== pushed.commit) return true;
  const age = lookedAt - pushed.at;
  const mayChange =
    age < CI_STARTS_WITHIN_MS || ci.jobs.some(({ state, onBase }) => state === "pending" || onBase === "pending");
  return now - lookedAt >= Math.min(mayChange ? age / 4 : Number.POSITIVE_INFINITY, FINISHED_CI_EVERY_MS);
}

export function retryAfter(failures: number, pollMs: number): number {
  return Math.min(pollMs * 2 ** (failures - 1), LONGEST_RETRY_MS);
}
