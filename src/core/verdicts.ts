// What follows from a goal's checks, a reviewer's verdict and an arbiter's ruling.

import type { CallOf } from "./calls.ts";
import { type Change, stale } from "./change.ts";
import type { CheckRun, Goal, Proof } from "./plan.ts";
import { changesToAccept, checksOf, failuresOf, isApproved, isProven, needsReview, passed } from "./proof.ts";
import { acceptQuestion } from "./questions.ts";
import { ask, askStuck, dispute, enter, resetInnerCounters, returnToOwner, stepAfter } from "./steps.ts";
import { describeTimeouts, isTimeout, MOST_TIMEOUTS } from "./timeouts.ts";
import { bullets, count, describeEvidence, describeFinding, quote, short } from "./words.ts";

const REVIEWS_KEPT = 5;

export function applyProof(change: Change, goal: Goal, proof: Proof): void {
  if (goal.step.kind !== "checking" || proof.commit !== goal.snapshot?.commit) throw stale("The checks' result");
  if (!recordProof(change, goal, proof)) return;
  goal.counters.failedChecks = 0;
  if (needsReview(change.plan, goal)) enter(change, goal, { kind: "reviewing" });
  else landOrAsk(change, goal);
}

/** True if the proof holds. If not, the goal has been sent back. */
export function recordProof(change: Change, goal: Goal, proof: Proof): boolean {
  goal.proof = proof;
  noteFlaky(change, goal, proof);
  const timeouts = failuresOf(change.plan, goal).filter(isTimeout);
  if (timeouts.length > 0) goal.timeouts = (goal.timeouts ?? 0) + 1;
  else delete goal.timeouts;
  if (isProven(change.plan, goal)) {
    const passes = proof.evidence.filter(passed).length;
    const waived = checksOf(change.plan, goal).length - passes;
    const stillRed = waived > 0 ? `; ${waived} that failed on the base still does` : "";
    const text = `${count(passes, "check")} passed on ${short(proof.commit)}${stillRed}.`;
    change.log("checks.passed", goal, text, { ...proof });
    return true;
  }
  goal.counters.failedChecks++;
  const failures = failuresOf(change.plan, goal).map(describeEvidence).join("; ");
  change.log("checks.failed", goal, `Not done: ${failures} on ${short(proof.commit)}.`, { ...proof });
  if ((goal.timeouts ?? 0) < MOST_TIMEOUTS) returnToOwner(change, goal);
  else askStuck(change, goal, describeTimeouts(change.plan, timeouts), { kind: "working" });
  return false;
}

export function noteFlaky(change: Change, goal: Goal | null, run: CheckRun): void {
  const id = goal?.id ?? null;
  for (const evidence of run.evidence.filter(({ flaky }) => flaky)) {
    const { command } = evidence;
    if (change.plan.flaky.some((known) => known.goal === id && known.command === command)) continue;
    change.plan.flaky.push({ goal: id, command });
    change.log("check.flaky", goal, `Flaky: ${describeEvidence(evidence)}.`, { ...evidence });
  }
}

/** Proven work lands, unless it has criteria that nobody judged or depends on guarded changes that nobody accepted. */
function landOrAsk(change: Change, goal: Goal): void {
  const unjudged = isApproved(goal) ? [] : goal.criteria.filter(({ check }) => check === null);
  const guarded = changesToAccept(goal);
  if (unjudged.length + guarded.length === 0) enter(change, goal, { kind: "landing" });
  else ask(change, goal, { kind: "accept", text: acceptQuestion(goal, unjudged, guarded) });
}

/** Approves the proven commit with every guarded change in it. */
export function approve(change: Change, goal: Goal, by: "reviewer" | "user"): void {
  if (!goal.proof) throw stale("The approval");
  goal.approval = { commit: goal.proof.commit, by, accepted: goal.proof.guarded.map(({ path }) => path) };
  landOrAsk(change, goal);
}

export function applyReview(change: Change, goal: Goal, agent: string, call: CallOf<"review">): void {
  if (!goal.proof) throw stale("The review");
  const { verdict, summary, findings = [] } = call;
  const review = { agent, commit: goal.proof.commit, verdict, summary, findings };
  goal.reviews = [...goal.reviews, review].slice(-REVIEWS_KEPT);
  const said = `The reviewer says ${verdict}: ${summary}\n${bullets(findings.map(describeFinding))}`.trimEnd();
  change.log("goal.reviewed", goal, said, review);

  if (verdict === "approve") {
    approve(change, goal, "reviewer");
  } else if (verdict === "blocked") {
    dispute(change, goal, { role: "reviewer", text: `The reviewer is blocked:\n${quote(summary)}` });
  } else {
    goal.counters.rounds++;
    returnToOwner(change, goal);
  }
}

export function applyRuling(change: Change, goal: Goal, agent: string, { ruling, reason }: CallOf<"rule">): void {
  if (goal.step.kind !== "arbitrating") throw stale("The ruling");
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
    enter(change, goal, { kind: "checking" });
    return;
  }
  if (ruling === "proceed") change.log("ruling.limited", goal, "No ruling lands work that has not passed its checks.");
  if (ruling === "reset") startOver(change, goal);
  goal.guidance.push({ from: "arbiter", text: reason });
  enter(change, goal, { kind: "working" });
}

export function startOver(change: Change, goal: Goal): void {
  const kept = goal.snapshot?.commit ?? null;
  change.log("goal.reset", goal, `Starting again from the base.${kept ? ` The old work is kept as ${kept}.` : ""}`, {
    kept,
  });
  forgetWork(goal);
}

export function forgetWork(goal: Goal): void {
  goal.generation++;
  goal.snapshot = goal.session = goal.proof = goal.approval = null;
  goal.summary = "";
  goal.reviews = [];
  goal.conflicts = [];
}
