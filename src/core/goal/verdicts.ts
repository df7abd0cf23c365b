// What follows from a goal's checks, a reviewer's verdict and an arbiter's ruling.

import { type PlanChange, staleResult } from "../plan/change.ts";
import type { Goal } from "../plan/state.ts";
import { describeShortfall, describeStrengthOf } from "../proof/describe-proof.ts";
import { changesToAccept, checksOf, failuresOf, isApproved, needsReview, passed } from "../proof/evidence.ts";
import { isProven, reasonToAccept } from "../proof/proven.ts";
import type { CheckRun, Proof } from "../proof/state.ts";
import { lacksShowing } from "../proof/strength.ts";
import { describeTimeouts, isTimeout, MOST_TIMEOUTS } from "../proof/timeouts.ts";
import { bullets, count, describeEvidence, describeFinding, quote, shortCommit } from "../words.ts";
import { leaveCheckout } from "./commits.ts";
import { acceptQuestion } from "./questions.ts";
import { askStuck, askUser, enterStep, openDispute, resetInnerCounters, returnToOwner, stepAfter } from "./steps.ts";
import type { CallOf } from "./tool-schemas.ts";

const REVIEWS_KEPT = 5;

export function applyProof(change: PlanChange, goal: Goal, proof: Proof): void {
  if (goal.step.kind !== "checking" || proof.commit !== goal.snapshot?.commit) throw staleResult("The checks' result");
  if (!recordProof(change, goal, proof)) return;
  goal.counters.failedChecks = 0;
  if (needsReview(change.plan, goal)) enterStep(change, goal, { kind: "reviewing" });
  else landOrAsk(change, goal);
}

/** True if the proof holds. If not, the goal has been sent back. */
export function recordProof(change: PlanChange, goal: Goal, proof: Proof): boolean {
  goal.proof = proof;
  delete goal.toRepair;
  noteFlaky(change, goal, proof);
  const timeouts = failuresOf(change.plan, goal).filter(isTimeout);
  if (timeouts.length > 0) goal.timeouts = (goal.timeouts ?? 0) + 1;
  else delete goal.timeouts;
  if (isProven(change.plan, goal)) {
    const passes = proof.evidence.filter(passed).length;
    const waived = checksOf(change.plan, goal).length - passes;
    const stillRed = waived > 0 ? `; ${waived} that failed on the base still does` : "";
    const passing = `${count(passes, "check")} passed on ${shortCommit(proof.commit)}${stillRed}.`;
    change.log("checks.passed", goal, `${describeStrengthOf(change.plan, goal)} ${passing}`.trim(), { ...proof });
    return true;
  }
  goal.counters.failedChecks++;
  const failures = failuresOf(change.plan, goal).map(describeEvidence).join("; ");
  const on = `on ${shortCommit(proof.commit)}.`;
  const text = failures ? `Not done: ${failures} ${on}` : `Not done ${on} ${describeShortfall(change.plan, goal)}`;
  change.log("checks.failed", goal, text, { ...proof });
  if ((goal.timeouts ?? 0) < MOST_TIMEOUTS) returnToOwner(change, goal);
  else askStuck(change, goal, describeTimeouts(change.plan, timeouts), { kind: "working" });
  return false;
}

export function noteFlaky(change: PlanChange, goal: Goal | null, run: CheckRun): void {
  const id = goal?.id ?? null;
  for (const evidence of run.evidence.filter(({ flaky }) => flaky)) {
    const { command } = evidence;
    if (change.plan.flaky.some((known) => known.goal === id && known.command === command)) continue;
    change.plan.flaky.push({ goal: id, command });
    change.log("check.flaky", goal, `Flaky: ${describeEvidence(evidence)}.`, { ...evidence });
  }
}

/** Proven work lands, unless nobody has judged a criterion, a guarded change, or the reason why nothing is shown. */
function landOrAsk(change: PlanChange, goal: Goal): void {
  const unjudged = isApproved(goal) ? [] : goal.criteria.filter(({ check }) => check === null);
  const guarded = changesToAccept(goal);
  const unshown = reasonToAccept(change.plan, goal);
  if (unjudged.length + guarded.length === 0 && !unshown) enterStep(change, goal, { kind: "landing" });
  else askUser(change, goal, { kind: "accept", text: acceptQuestion(goal, { unjudged, guarded, unshown }) });
}

/** Approves the proven commit with every guarded change in it, and with any reason why nothing is shown. */
export function approve(change: PlanChange, goal: Goal, by: "reviewer" | "user"): void {
  if (!goal.proof) throw staleResult("The approval");
  const accepted = goal.proof.guarded.map(({ path }) => path);
  const unshown = lacksShowing(change.plan, goal) && goal.unshownBecause !== undefined;
  goal.approval = { commit: goal.proof.commit, by, accepted, ...(unshown && { unshown }) };
  landOrAsk(change, goal);
}

export function applyReview(change: PlanChange, goal: Goal, agent: string, call: CallOf<"review">): void {
  if (!goal.proof) throw staleResult("The review");
  const { verdict, summary, findings = [] } = call;
  const review = { agent, commit: goal.proof.commit, verdict, summary, findings };
  goal.reviews = [...goal.reviews, review].slice(-REVIEWS_KEPT);
  const said = `The reviewer says ${verdict}: ${summary}\n${bullets(findings.map(describeFinding))}`.trimEnd();
  change.log("goal.reviewed", goal, said, review);

  if (verdict === "approve") {
    approve(change, goal, "reviewer");
  } else if (verdict === "blocked") {
    openDispute(change, goal, { role: "reviewer", text: `The reviewer is blocked:\n${quote(summary)}` });
  } else {
    goal.counters.rounds++;
    returnToOwner(change, goal);
  }
}

export function applyRuling(change: PlanChange, goal: Goal, agent: string, { ruling, reason }: CallOf<"rule">): void {
  if (goal.step.kind !== "arbitrating") throw staleResult("The ruling");
  const disputed = goal.step.dispute;
  goal.rulings.push({ agent, ruling, reason });
  change.log("goal.ruled", goal, `The arbiter rules ${ruling}: ${reason}`, { agent, ruling, reason });
  if (ruling === "escalate") {
    askStuck(change, goal, disputed.text, stepAfter(disputed));
    return;
  }
  resetInnerCounters(goal);
  if (ruling === "proceed" && goal.snapshot && isProven(change.plan, goal)) {
    // It overrules a reviewer, never the user. It accepts no guarded change, so the checks run without those too.
    if (needsReview(change.plan, goal)) goal.approval = { commit: goal.snapshot.commit, by: "arbiter", accepted: [] };
    enterStep(change, goal, { kind: "checking" });
    return;
  }
  if (ruling === "proceed") change.log("ruling.limited", goal, "No ruling lands work that has not passed its checks.");
  if (ruling === "reset") startOver(change, goal);
  goal.guidance.push({ from: "arbiter", text: reason });
  enterStep(change, goal, { kind: "working" });
}

export function startOver(change: PlanChange, goal: Goal): void {
  const kept = goal.snapshot?.commit ?? null;
  change.log("goal.reset", goal, `Starting again from the base.${kept ? ` The old work is kept as ${kept}.` : ""}`, {
    kept,
  });
  forgetWork(change, goal);
}

/** Only the agents' work. What the user has handed in stays. */
export function forgetWork(change: PlanChange, goal: Goal): void {
  leaveCheckout(change, goal);
  if (goal.takenIn) goal.submitted = [...goal.takenIn, ...(goal.submitted ?? [])];
  delete goal.takenIn;
  goal.snapshot = goal.proof = goal.approval = null;
  goal.summary = "";
  delete goal.commitMessage;
  delete goal.formattedAs;
  delete goal.attachedFiles;
  goal.reviews = [];
  goal.conflicts = [];
  if (goal.sync) goal.sync.merge = null;
  if (change.plan.landed.some((landed) => landed.goal === goal.id)) return;
  delete goal.keptComparisons;
  delete goal.unshownBecause;
}
