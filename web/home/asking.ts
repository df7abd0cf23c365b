// The plans and chats that need the user, however old they are.

import { usePlans, useUnfinished } from "../api/queries.ts";
import type { PlanSummary, SessionSummary } from "../api/types.ts";
import { needsUser } from "../plan/status-meaning.ts";

export function useAsking(): { plans: PlanSummary[]; chats: SessionSummary[]; count: number } {
  const { plans: unfinished = [], chats = [] } = useUnfinished().data ?? {};
  const plans = unfinished.filter(needsUser);
  return { plans, chats, count: plans.length + chats.length };
}

/** Each plan once: those that need the user, then the newest, then the older ones that are not over. */
export function useKnownPlans(): PlanSummary[] {
  const newest = usePlans().data ?? [];
  const unfinished = useUnfinished().data?.plans ?? [];
  return onceEach([...unfinished.filter(needsUser), ...newest, ...unfinished]);
}

/** Keeps the first of each id. */
export function onceEach<T extends { id: string }>(all: T[]): T[] {
  const seen = new Set<string>();
  return all.filter(({ id }) => !seen.has(id) && seen.add(id));
}
