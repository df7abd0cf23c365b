// How an approved goal becomes the plan's tip, one at a time, and how the branch follows.

import { type PlanChange, staleResult } from "../plan/change.ts";
import type { CommandOf } from "../plan/commands.ts";
import { goalOf, goalsUnderWay } from "../plan/find-goals.ts";
import type { Goal } from "../plan/state.ts";
import {
  changesToAccept,
  checksLandedSince,
  currentProof,
  hasPassed,
  isApproved,
  ownChecks,
} from "../proof/evidence.ts";
import { recordLandedChanges } from "../proof/landed-changes.ts";
import { isProven } from "../proof/proven.ts";
import { keepComparisons } from "../proof/strength.ts";
import { shortCommit } from "../words.ts";
import { standOn } from "./commits.ts";
import { enterStep, returnToOwner } from "./steps.ts";
import { keepTips } from "./tips.ts";
import { recordProof } from "./verdicts.ts";

/** Lands the first goal in line if it stands on the tip. Otherwise a merge is owed. */
export function landIfReady(change: PlanChange): void {
  const { plan } = change;
  const [first] = plan.landing;
  if (plan.phase.kind !== "active" || first === undefined) return;
  const goal = goalOf(plan, first);
  const proof = currentProof(goal);
  if (!proof || !isProven(plan, goal)) {
    enterStep(change, goal, { kind: "checking" }); // its proof was made by a release that asked for less
    landIfReady(change);
    return;
  }
  if (goal.base !== plan.tip) return;

  const changed = proof.commit !== plan.tip;
  plan.tip = proof.commit;
  plan.landed.push({ goal: goal.id, commit: proof.commit });
  plan.red = (plan.red ?? []).filter((command) => !hasPassed(proof, command));
  recordLandedChanges(plan, goal, proof);
  keepComparisons(plan, goal);
  goal.conflicts = [];
  delete goal.takenIn;
  enterStep(change, goal, { kind: "done" });
  const text = changed ? `Landed as ${shortCommit(proof.commit)}.` : "Done with no change, so no commit was made.";
  change.log("goal.landed", goal, text, { commit: proof.commit });
  keepTips(change, goal);
  if (changed) return;
  holdOthersTo(change, goal);
  landIfReady(change);
}

/** The tip has not moved, so no merge will run this goal's checks on the goals that are under way beside it. */
function holdOthersTo(change: PlanChange, landed: Goal): void {
  for (const goal of goalsUnderWay(change.plan)) {
    const more = ownChecks(landed).filter((command) => !goal.otherChecks.includes(command));
    if (more.length === 0) continue;
    goal.otherChecks.push(...more);
    if (goal.step.kind === "checking" || goal.step.kind === "landing") enterStep(change, goal, goal.step);
  }
}

/** The goal now stands on the tip. It keeps its approval only if the merge was clean and every check still passes. */
export function applyMerge(change: PlanChange, goal: Goal, merged: CommandOf<"merged">): void {
  const { plan } = change;
  const { onto, snapshot, conflicts, proof } = merged;
  if (plan.landing[0] !== goal.id || onto !== plan.tip || onto === goal.base) throw staleResult("The merge");
  if (conflicts.length === 0 && proof?.commit !== snapshot.commit) throw staleResult("The merge's proof");
  const approval = isApproved(goal) ? goal.approval : null;
  keepComparisons(plan, goal);
  goal.otherChecks = checksLandedSince(plan, goal);
  standOn(goal, merged);

  if (conflicts.length > 0 || !proof) {
    goal.conflicts = conflicts;
    goal.counters.failedChecks++;
    change.log("goal.conflicted", goal, `It conflicts with the tip in ${conflicts.join(", ")}.`, { conflicts });
    returnToOwner(change, goal);
    return;
  }
  change.log("goal.merged", goal, `Merged with the tip as ${shortCommit(snapshot.commit)}.`, {
    commit: snapshot.commit,
  });
  if (!recordProof(change, goal, proof)) return;
  if (approval) goal.approval = { ...approval, commit: snapshot.commit };
  // A guarded change that came with the tip, or that matters only now, is judged like any other.
  if (changesToAccept(goal).length > 0) enterStep(change, goal, { kind: "checking" });
}

export function recordPublished(change: PlanChange, commit: string): void {
  const { branch } = change.plan;
  branch.at = commit;
  change.log("branch.moved", null, `${branch.name} is at ${shortCommit(commit)}.`, { branch: branch.name, commit });
}

/** The user has taken the branch over, so it stays as it is and the plan goes on under another name. */
export function renameBranch(change: PlanChange, { name, because }: CommandOf<"rebranched">): void {
  const { plan } = change;
  const { name: left, at } = plan.branch;
  const why = because === "checked_out" ? "is checked out" : "has commits that are not this plan's";
  if (at !== null) plan.formerBranches = [...(plan.formerBranches ?? []), { name: left, at }];
  plan.branch = { name, at: null };
  change.log("branch.changed", null, `${left} ${why}, so it was left alone. The plan's branch is now ${name}.`, {
    left,
    name,
  });
}
