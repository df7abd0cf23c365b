// Holds one goal and performs its owed work, step after step, until it has none or is told to stop.

import { goalOf } from "../core/change.ts";
import type { Fence, GoalResult } from "../core/commands.ts";
import { hasCode } from "../core/errors.ts";
import { type GoalWork, workOf } from "../core/next.ts";
import type { Goal, Plan } from "../core/plan.ts";
import { roleAt } from "../core/steps.ts";
import { Desk } from "./desk.ts";
import { check, merge, save } from "./prove.ts";
import type { Shift, Task } from "./shift.ts";
import { judgeTurn, ownerTurn } from "./turn.ts";

export async function workOnGoal(
  shift: Shift,
  id: string,
  driver: Fence,
  goalId: string,
  signal: AbortSignal,
): Promise<void> {
  const { plans } = shift.store;
  const claimed = await plans.claim(id, goalId, shift.holder, driver);
  const task: Task = { ...shift, fence: { goal: goalId, epoch: claimed.plan.epoch }, signal };
  const desk = new Desk(task);
  let goal = goalOf(claimed.plan, goalId);
  try {
    for (;;) {
      const { plan } = await plans.read(id);
      goal = goalOf(plan, goalId);
      const work = goal.lease?.epoch === task.fence.epoch ? workOf(plan, goal) : null;
      // Told to stop, it still saves the owner's files.
      if (!work || (signal.aborted && work.kind !== "save")) return;
      try {
        const result = await perform(task, plan, goal, work, desk);
        if (result) await plans.commit(id, { ...result, fence: task.fence, attempt: goal.attempt });
      } catch (error) {
        if (!hasCode(error, "STALE_RESULT")) throw error;
      }
    }
  } finally {
    await desk.leave({ vacate: goal.step.kind === "done" });
    await plans.commit(id, { type: "release", fence: task.fence, ifIdle: false }).catch((error: unknown) => {
      if (!hasCode(error, "LEASE_LOST")) throw error; // a goal that lands or asks has let go already
    });
  }
}

/** A turn commits its own result, the moment that it has one. */
async function perform(task: Task, plan: Plan, goal: Goal, { kind }: GoalWork, desk: Desk): Promise<GoalResult | null> {
  if (kind === "save") return save(task, plan, goal, await desk.checkout(plan, goal));
  if (kind === "check") return check(task, plan, goal);
  if (kind === "merge") return merge(task, plan, goal);
  const role = roleAt(goal.step);
  if (role === "reviewer" || role === "arbiter") await judgeTurn(task, plan, goal, role);
  else await ownerTurn(task, plan, goal, desk);
  return null;
}
