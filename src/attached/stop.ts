// The holder wants to end its turn. That counts as "done", so it is let go only if the work is proven or a bound is reached.

import { hasCode } from "../core/errors.ts";
import type { Claimed } from "./claims.ts";
import type { HookAnswer, HookCall } from "./hook-formats.ts";
import { describeOutcome } from "./outcome.ts";
import { takePendingMessages } from "./pending-messages.ts";
import { awaitOutcome, reportWork } from "./work.ts";

/** Inside the time that the installer gives this hook. Checks that take longer go on in the background. */
export const STOP_HOOK_SECONDS = 900;
const PATIENCE_MS = (STOP_HOOK_SECONDS - 60) * 1000;

export async function answerStop(
  { context, store, event, takeTime }: HookCall,
  claimed: Claimed,
): Promise<HookAnswer | null> {
  const { plan, goal, holder } = claimed;
  const seat = { context, store, plan: plan.id, goal: goal.id, session: holder.session };
  const news = await takePendingMessages(store, plan.id, goal, holder.session, "end", takeTime);
  if (news) return { block: news };
  if (plan.phase.kind !== "active" || goal.step.kind === "needs_you") return null;
  takeTime();
  try {
    if (goal.step.kind === "working") await reportWork(seat, null);
  } catch (error) {
    // No turn was counted, so no bound would end this: it is said once.
    if (hasCode(error, "MERGE_CONFLICT")) return event.again ? { tellUser: error.message } : { block: error.message };
    throw error;
  }
  const now = await awaitOutcome(seat, AbortSignal.timeout(PATIENCE_MS));
  const outcome = await describeOutcome(store, now.plan, now.goal, holder.session);
  const backWithIt =
    now.plan.phase.kind === "active" &&
    now.goal.step.kind === "working" &&
    now.goal.attachment?.holder?.session === holder.session;
  if (!backWithIt) return { tellUser: `steadyhand: ${outcome}` };
  return {
    block: `${outcome}\n\n${await takePendingMessages(store, plan.id, now.goal, holder.session, "start")}`.trimEnd(),
  };
}
