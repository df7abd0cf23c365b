// Takes the tips and attachments of an attached session's report, as a worker takes those of its own agent.

import { homedir } from "node:os";
import type { Context } from "../app/process/context.ts";
import { requireCorrectable } from "../core/goal/tips.ts";
import type { CallOf } from "../core/goal/tool-schemas.ts";
import type { Goal, Plan } from "../core/plan/state.ts";
import { sharedTemporary } from "../proof/artifacts/attachments.ts";
import type { Store } from "../store/store.ts";
import { realPath } from "../system/real-path.ts";
import { storeAttachments } from "../worker/turns/attachments.ts";

/** Throws BAD_CALL if a tip cannot be corrected, or a file cannot be attached. */
export async function completeReport(
  context: Context & { store: Store; secrets: string[] },
  plan: Plan,
  goal: Goal,
  checkout: string,
  call: CallOf<"report">,
): Promise<CallOf<"report">> {
  if (call.wrongTips) requireCorrectable(call.wrongTips, await context.store.tips.list(plan.repo.id));
  const temporary = sharedTemporary(goal.startedAt ?? plan.createdAt, [context.home, context.env.HOME || homedir()]);
  return storeAttachments(context, plan.id, call, { checkout: realPath(checkout), own: [], temporary });
}
