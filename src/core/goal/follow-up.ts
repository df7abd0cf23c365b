// Further work that a plan's pull request calls for. It is a goal, so that checks, review and bounds hold as for any.

import type { PlanChange } from "../plan/change.ts";
import type { FollowUp } from "../plan/commands.ts";
import { checksOfLanded } from "../proof/evidence.ts";
import { askUser } from "./steps.ts";
import { addOutsideGoal, addSync, requireTakesOutsideWork } from "./sync.ts";

export function followUp(change: PlanChange, { work, question }: FollowUp): void {
  const { plan } = change;
  requireTakesOutsideWork(plan);
  plan.settings.isFollowed = true;
  const goal =
    "commit" in work ? addSync(change, work, work.isOwn) : addOutsideGoal(change, work.title, work.objective);
  if ("criterion" in work) {
    goal.otherChecks = checksOfLanded(plan, goal);
    // With the reviewer turned off, the plan's checks decide, as they do for a goal of a brief that states no criterion.
    const { roles, checks } = plan.settings;
    if (roles.reviewer.length > 0 || checks.length === 0)
      goal.criteria = [{ id: "C1", text: work.criterion, check: null }];
  } else if (!work.isOwn) plan.startBranch = work.branch;
  if (question) askUser(change, goal, { kind: "stuck", text: question, resume: { kind: "pending" } });
}
