// Before its next step, a goal's work may have to be combined with other commits: those that a sync brings, a tip that a
// sync has moved, or changes that the user handed in.

import { type PlanChange, staleResult } from "../plan/change.ts";
import type { CommandOf } from "../plan/commands.ts";
import type { Goal } from "../plan/state.ts";
import { checksLandedSince } from "../proof/evidence.ts";
import { listOf, shortCommit } from "../words.ts";
import { leaveCheckout, owesCombining, standOn } from "./commits.ts";
import { enterStep, returnToOwner } from "./steps.ts";

export function applyCombined(change: PlanChange, goal: Goal, combined: CommandOf<"combined">): void {
  const { plan } = change;
  const { onto, snapshot, conflicts } = combined;
  if (!owesCombining(plan, goal) || onto !== plan.tip) throw staleResult("The merge");
  const { step, sync, submitted } = goal;
  const what = submitted ? "your changes" : sync && !goal.snapshot ? sync.branch : "the tip";
  goal.otherChecks = checksLandedSince(plan, goal);
  standOn(goal, combined);
  goal.conflicts = [...new Set([...goal.conflicts, ...conflicts])];
  if (submitted) goal.takenIn = [...(goal.takenIn ?? []), ...submitted];
  delete goal.submitted;
  // The owner's checkout lacks those changes, and to save it again would undo them.
  if (submitted) leaveCheckout(change, goal);

  if (conflicts.length > 0) {
    change.log("goal.conflicted", goal, `It conflicts with ${what} in ${listOf(conflicts)}.`, { conflicts });
    returnToOwner(change, goal);
  } else {
    const { commit } = snapshot;
    change.log("goal.merged", goal, `Merged with ${what} as ${shortCommit(commit)}.`, { commit });
    enterStep(change, goal, step);
  }
}
