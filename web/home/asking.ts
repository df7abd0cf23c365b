// The plans and chats that need the user.

import { usePlans, useSessions } from "../api/queries.ts";
import type { PlanSummary, SessionSummary } from "../api/types.ts";
import { needsUser } from "../plan/status-meaning.ts";

export function useAsking(): { plans: PlanSummary[]; chats: SessionSummary[]; count: number } {
  const plans = usePlans().data?.filter(needsUser) ?? [];
  const chats = useSessions().data?.filter(({ permission }) => permission) ?? [];
  return { plans, chats, count: plans.length + chats.length };
}
