// The two ends of a plan: the baseline before any turn, and the final run after the last goal.

import { noteFlaky } from "../goal/verdicts.ts";
import { type PlanChange, staleResult } from "../plan/change.ts";
import type { CommandOf } from "../plan/commands.ts";
import { createGoal } from "../plan/create.ts";
import { isOver, isPlanning, liveGoals } from "../plan/find-goals.ts";
import { goalIdAt } from "../plan/outline.ts";
import type { CheckRun, Goal, Plan } from "../plan/state.ts";
import { bullets, code, count, describeEvidence, paragraphs, shortCommit } from "../words.ts";
import { allChecks, asRequired, failuresIn, hasPassed, ownChecks, proves } from "./evidence.ts";
import { describeTimeouts, isTimeout, timedOutIn } from "./timeouts.ts";

/** The planner's checks that are tried on the base. A person who writes a check knows whether it passes. */
export function plannersChecksToTry(plan: Plan): string[] {
  if (plan.planning === null || isPlanning(plan)) return [];
  return [...new Set(liveGoals(plan).flatMap(ownChecks))];
}

/** False if the user added a check while the run was under way. */
function ranAll(run: CheckRun, commands: readonly string[]): boolean {
  const ran = new Set(run.evidence.map(({ command }) => command));
  return commands.every((command) => ran.has(command));
}

export function applyBaseline(change: PlanChange, { run, notices = [] }: CommandOf<"baselined">): void {
  const { plan } = change;
  const covered = ranAll(run, plan.settings.checks);
  if (plan.red !== null || run.commit !== plan.base || run.failedSetup || !covered) throw staleResult("The baseline");
  delete plan.crashes;
  noteFlaky(change, null, run);
  plan.red = plan.settings.checks.filter((command) => !hasPassed(run, command));
  plan.hanging = timedOutIn(run).filter((command) => plan.red?.includes(command));
  plan.notices = notices;
  for (const notice of notices) change.log("plan.noticed", null, notice.text, { ...notice });
  const text =
    plan.red.length === 0
      ? `The base is ready: ${count(plan.settings.checks.length, "plan-wide check")} passed.`
      : `Already failing on the base: ${plan.red.map(code).join(", ")}. That is held against no goal until one ` +
        "makes it pass, and it must pass in the end.";
  change.log(plan.red.length === 0 ? "baseline.passed" : "baseline.red", null, text, { ...run });
  plan.passingOnBase = plannersChecksToTry(plan).filter((command) => hasPassed(run, command));
  if (plan.passingOnBase.length === 0) return;
  const passing = `Already passing on the base, and so proving nothing new: ${plan.passingOnBase.map(code).join(", ")}.`;
  change.log("baseline.vacuous", null, passing, { checks: [...plan.passingOnBase] });
}

export function applyFinalRun(change: PlanChange, run: CheckRun): void {
  const { plan, now } = change;
  const owed = plan.phase.kind === "active" && !isPlanning(plan) && plan.goals.every(isOver) && plan.question === null;
  const checks = asRequired(allChecks(plan));
  const covered = run.failedSetup !== null || ranAll(run, allChecks(plan));
  if (!owed || !covered || run.commit !== plan.tip) throw staleResult("The final run");
  plan.final = run;
  delete plan.crashes;
  noteFlaky(change, null, run);
  if (proves(run, checks)) {
    plan.phase = { kind: "done", at: now };
    plan.red = [];
    const text = `Done: ${count(checks.length, "check")} passed on ${shortCommit(run.commit)} in a fresh checkout.`;
    change.log("plan.done", null, text, { ...run });
    return;
  }
  const failures = bullets(failuresIn(run, checks).map(describeEvidence));
  change.log("final.failed", null, `The final run on ${shortCommit(run.commit)} did not pass:\n${failures}`, {
    ...run,
  });
  const timeouts = failuresIn(run, checks).filter(isTimeout);
  const hangsAgain = timeouts.filter(({ command }) => plan.red?.includes(command) && plan.hanging?.includes(command));
  if (plan.repairs === 0 && hangsAgain.length === 0) {
    plan.repairs++;
    const repair = addRepairGoal(change, run);
    if (timeouts.length > 0) repair.timeouts = 1;
    return;
  }
  plan.question = paragraphs(
    hangsAgain.length > 0 && describeTimeouts(plan, hangsAgain),
    `Every goal has landed, ${plan.repairs > 0 ? "and one repair was tried, " : ""}but the plan's checks still do not all pass on its tip:`,
    failures,
    "What should the next repair do?",
  );
  change.log("question.asked", null, plan.question);
}

export function addRepairGoal(change: PlanChange, run: CheckRun): Goal {
  const { plan, now } = change;
  const checks = allChecks(plan);
  const failing = run.failedSetup ? [] : checks.filter((command) => !hasPassed(run, command));
  const outline = {
    title: "Repair the final checks",
    objective: "Every goal has landed, but the plan's checks do not all pass on the result. Make them pass together.",
    criteria: failing.map((check) => ({ text: "This check passes on the final tip.", check })),
    after: [],
  };
  const goal = createGoal(goalIdAt(plan.goals.length), outline, checks, now);
  goal.otherChecks = checks;
  // No snapshot has this commit, so it proves nothing. It is what shows the owner the failing output.
  goal.proof = { ...run, guarded: [], passesWithOriginals: false };
  plan.goals.push(goal);
  change.log("goal.added", goal, `Added a goal: ${goal.title}.`);
  return goal;
}
