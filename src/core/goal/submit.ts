// The user hands in changes of their own, which become a goal's work and are checked and reviewed as an owner's are.

import { Failure } from "../errors.ts";
import { type PlanChange, reopenPlan } from "../plan/change.ts";
import type { CommandOf } from "../plan/commands.ts";
import { isOver } from "../plan/find-goals.ts";
import type { Goal } from "../plan/state.ts";
import { liveGoal } from "../steering/goal-list.ts";
import { reopen } from "../steering/goal-terms.ts";
import { listOf } from "../words.ts";
import { enterStep, resetAllCounters } from "./steps.ts";
import { addOutsideGoal, requireTakesOutsideWork } from "./sync.ts";
import { abandonTurn } from "./turns.ts";

export function submit(change: PlanChange, command: CommandOf<"submit">): void {
  const { goal: id, commit, from, paths, message } = command;
  const { plan } = change;
  requireTakesOutsideWork(plan);
  const goal = goalToTake(change, id);
  const files = listOf(paths);
  goal.submitted = [...(goal.submitted ?? []), { commit, from }];
  goal.guidance.push({ from: "user", text: `I changed ${files} by hand. Those changes are part of this goal's work.` });
  if (message) goal.commitMessage = message;
  resetAllCounters(goal);
  change.log("goal.submitted", goal, `You handed in changes to ${files}.`, { commit, paths });
  stopWork(change, goal);
}

/** Changes to the plan's result, or to a sync that has landed, are a goal of their own. */
function goalToTake(change: PlanChange, id: string | null): Goal {
  const { plan } = change;
  const goal = id === null ? null : liveGoal(plan, id);
  if (!goal || (goal.sync && isOver(goal))) {
    const objective = "The user changed the plan's result by hand. Keep their changes, and mend whatever they broke.";
    const added = addOutsideGoal(change, "Take in changes made by hand", objective);
    added.isByHand = true;
    return added;
  }
  if (goal.attachment?.holder) {
    const fix = `Make the change there, or run \`steadyhand release ${goal.id} --plan ${plan.id}\` first.`;
    throw new Failure("LEASE_HELD", `${goal.id} is claimed by a session in ${goal.attachment.checkout}. ${fix}`);
  }
  if (!isOver(goal)) return goal;
  reopen(change, goal, "");
  reopenPlan(change);
  return goal;
}

/** An owner that is at work is stopped, and its files are saved first. What it has said of them no longer counts. */
function stopWork(change: PlanChange, goal: Goal): void {
  if (goal.turn?.role === "owner") {
    goal.turn.call = null;
    goal.turn.stop = { kind: "interrupted" };
  } else if (goal.step.kind === "saving") {
    enterStep(change, goal, { kind: "saving", end: { kind: "interrupted" } });
  } else if (goal.step.kind !== "pending") {
    abandonTurn(change, goal);
    enterStep(change, goal, { kind: "checking" });
  }
}
