// The holder wants to end its turn. That counts as "done", so it may stop only if the work is proven or a bound is reached.

import { hasCode } from "../core/errors.ts";
import type { ClaimedGoal } from "./claims.ts";
import type { HookAnswer, HookCall } from "./hook-formats.ts";
import { describeOutcome } from "./outcome.ts";
import { takePendingMessages } from "./pending-messages.ts";
import { awaitOutcome, reportWork } from "./work.ts";

/** The time limit that the installer gives this hook. Checks that take longer go on in the background. */
export const STOP_HOOK_SECONDS = 900;
const WAIT_MS = (STOP_HOOK_SECONDS - 60) * 1000;

export async function answerStop(call: HookCall, { plan, goal, holder }: ClaimedGoal): Promise<HookAnswer | null> {
  const { context, store, event, takeTime } = call;
  const attached = { context, store, plan: plan.id, goal: goal.id, session: holder.session };
  const messages = await takePendingMessages(store, plan.id, goal, holder.session, "end", takeTime);
  if (messages) return { block: messages };
  if (plan.phase.kind !== "active" || goal.step.kind === "needs_you") return null;
  takeTime();
  try {
    if (goal.step.kind === "working") await reportWork(attached, null);
  } catch (error) {
    // A conflict counts as no turn, so no bound would end repeated blocking. Block only the first stop.
    if (hasCode(error, "MERGE_CONFLICT")) return event.again ? { tellUser: error.message } : { block: error.message };
    throw error;
  }
  const now = await awaitOutcome(attached, AbortSignal.timeout(WAIT_MS));
  const outcome = await describeOutcome(attached, now.plan, now.goal);
  const hasMoreToDo =
    now.plan.phase.kind === "active" &&
    now.goal.step.kind === "working" &&
    now.goal.attachment?.holder?.session === holder.session;
  if (!hasMoreToDo) return { tellUser: `steadyhand: ${outcome}` };
  return {
    block: `${outcome}\n\n${await takePendingMessages(store, plan.id, now.goal, holder.session, "start")}`.trimEnd(),
  };
}
