// What follows from the baseline before any turn, and from the final run after the last goal.

import { noteFlaky } from "../goal/verdicts.ts";
import { type PlanChange, staleResult } from "../plan/change.ts";
import type { CommandOf } from "../plan/commands.ts";
import { createGoal } from "../plan/create.ts";
import { isOver, isPlanning } from "../plan/find-goals.ts";
import { goalIdAt } from "../plan/outline.ts";
import type { Goal, Notice } from "../plan/state.ts";
import { bullets, code, count, describeEvidence, listOf, paragraphs, shortCommit } from "../words.ts";
import { allChecks, hasPassed } from "./evidence.ts";
import type { FinalFailure } from "./runs.ts";
import { failingOnBase, finalFailureOf, plannersChecks } from "./runs.ts";
import type { CheckRun, FinalRun } from "./state.ts";
import { describeTimeouts, isTimeout, timedOutIn } from "./timeouts.ts";

/** False if the user added a check while the run was under way. */
function ranAll(run: CheckRun, commands: readonly string[]): boolean {
  const ran = new Set(run.evidence.map(({ command }) => command));
  return commands.every((command) => ran.has(command));
}

export function applyBaseline(change: PlanChange, result: CommandOf<"baselined">): void {
  const { run, notices = [], recentSubjects, hooks } = result;
  const { plan } = change;
  const covered = ranAll(run, plan.settings.checks);
  if (plan.red !== null || run.commit !== plan.base || run.failedSetup || !covered) throw staleResult("The baseline");
  delete plan.crashes;
  noteFlaky(change, null, run);
  plan.red = failingOnBase(plan, run);
  plan.hanging = timedOutIn(run).filter((command) => plan.red?.includes(command));
  plan.notices = notices;
  if (recentSubjects) plan.recentSubjects = recentSubjects;
  if (hooks) plan.hooks = hooks;
  for (const notice of notices) change.log("plan.noticed", null, notice.text, { ...notice });
  const text =
    plan.red.length === 0
      ? `The base is ready: ${count(plan.settings.checks.length, "plan-wide check")} passed.`
      : `Already failing on the base: ${plan.red.map(code).join(", ")}. That is held against no goal until one ` +
        "makes it pass, and it must pass in the end.";
  change.log(plan.red.length === 0 ? "baseline.passed" : "baseline.red", null, text, { ...run });
  plan.passingOnBase = plannersChecks(plan).filter((command) => hasPassed(run, command));
  if (plan.passingOnBase.length === 0) return;
  const passing = `Already passing on the base, and so proving nothing new: ${plan.passingOnBase.map(code).join(", ")}.`;
  change.log("baseline.vacuous", null, passing, { checks: [...plan.passingOnBase] });
}

export function applyFinalRun(change: PlanChange, { run, notices = [] }: CommandOf<"finished">): void {
  const { plan, now } = change;
  const owed = plan.phase.kind === "active" && !isPlanning(plan) && plan.goals.every(isOver) && plan.question === null;
  const checks = allChecks(plan);
  if (!owed || run.commit !== plan.tip || !(run.failedSetup || ranAll(run, checks))) throw staleResult("The final run");
  // The user may have taken a check away meanwhile. If its failure spared the run with originals, that is owed now.
  const evidence = run.evidence.filter(({ command }) => checks.includes(command));
  if (run.originals?.run === null && evidence.length < run.evidence.length) throw staleResult("The final run");
  plan.final = { ...run, evidence };
  delete plan.crashes;
  noteFlaky(change, null, run);
  for (const notice of notices) noticeOnce(change, notice);
  const failure = finalFailureOf(plan.final);
  if (!failure) {
    plan.phase = { kind: "done", at: now };
    plan.red = [];
    const text = `Done: ${count(checks.length, "check")} passed on ${shortCommit(run.commit)} in a fresh checkout.`;
    change.log("plan.done", null, text, { ...run });
    return;
  }
  const failures = describeFinalFailure(failure);
  change.log("final.failed", null, `The final run on ${shortCommit(run.commit)} did not pass:\n${failures}`, {
    ...run,
  });
  const timeouts = failure.evidence.filter(isTimeout);
  const hangsAgain = timeouts.filter(({ command }) => plan.red?.includes(command) && plan.hanging?.includes(command));
  if (plan.repairs === 0 && hangsAgain.length === 0) {
    plan.repairs++;
    const repair = addRepairGoal(change, plan.final);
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

function noticeOnce(change: PlanChange, notice: Notice): void {
  const { notices = [] } = change.plan;
  if (notices.some(({ text }) => text === notice.text)) return;
  change.plan.notices = [...notices, notice];
  change.log("plan.noticed", null, notice.text, { ...notice });
}

function describeFinalFailure(failure: FinalFailure): string {
  return paragraphs(bullets(failure.evidence.map(describeEvidence)), describeDependence(failure));
}

/** Empty unless the failure is one of guarded changes. */
export function describeDependence({ evidence, dependsOn }: FinalFailure): string {
  if (!dependsOn) return "";
  const changes = `Nobody accepted the changes to ${listOf(dependsOn)}`;
  return evidence.length > 0
    ? `${changes}, and the checks pass only with them.`
    : `${changes}, and their originals cannot be put back to see whether the checks pass without them.`;
}

export function addRepairGoal(change: PlanChange, run: FinalRun): Goal {
  const { plan, now } = change;
  const checks = allChecks(plan);
  const failure = finalFailureOf(run) ?? { evidence: [], dependsOn: null };
  const failing = failure.evidence.map(({ command }) => command).filter((command) => checks.includes(command));
  const outline = {
    title: "Repair the final checks",
    objective: paragraphs(
      "Every goal has landed, but the plan's checks do not all pass on the result. Make them pass together.",
      describeDependence(failure),
    ),
    criteria: failing.map((check) => ({ text: "This check passes on the final tip.", check })),
    after: [],
  };
  const goal = createGoal(goalIdAt(plan.goals.length), outline, checks, now);
  goal.otherChecks = checks;
  goal.isRepair = true;
  goal.toRepair = failure.evidence;
  plan.goals.push(goal);
  change.log("goal.added", goal, `Added a goal: ${goal.title}.`);
  return goal;
}
