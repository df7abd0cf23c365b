// Steering that changes what a goal asks, or sends it round again. Each rule returns what it did, in words.

import { answerTo } from "../goal/questions.ts";
import { enterStep, resetAllCounters, stepAfterAnswer } from "../goal/steps.ts";
import { abandonTurn } from "../goal/turns.ts";
import { forgetWork, startOver } from "../goal/verdicts.ts";
import type { PlanChange } from "../plan/change.ts";
import { goalOf, isOver, liveGoals } from "../plan/find-goals.ts";
import type { Criterion, Goal, Plan } from "../plan/state.ts";
import { checksOfLanded } from "../proof/evidence.ts";
import { keepComparisons } from "../proof/strength.ts";
import { code, paragraphs } from "../words.ts";
import { badSteer, liveGoal, openGoal } from "./goal-list.ts";
import { postMessage } from "./messages.ts";
import type { SteerOf } from "./schema.ts";

/** What was judged under the old terms is judged again, and an owner at work on them is told. */
function termsChanged(change: PlanChange, goal: Goal, news: string): string {
  const { step, turn } = goal;
  goal.approval = null;
  if (turn?.role === "owner" || (step.kind === "working" && goal.attachment?.holder)) {
    postMessage(change, goal, `The goal was changed while you worked. ${news}`, "steer");
  } else if (turn) {
    turn.call = null;
    turn.stop = { kind: "interrupted" };
  } else if (["checking", "reviewing", "landing"].includes(step.kind) || isAskingAcceptance(goal)) {
    enterStep(change, goal, { kind: "checking" });
  }
  return news;
}

function isAskingAcceptance({ step }: Goal): boolean {
  return step.kind === "needs_you" && step.question.kind === "accept";
}

export function rewordGoal(change: PlanChange, steer: SteerOf<"reword">): string {
  const { title, objective, unchanged } = steer;
  const goal = openGoal(change.plan, steer.goal);
  if (title === undefined && objective === undefined && unchanged === undefined) {
    throw badSteer("Give a new title or a new objective, or say whether the behaviour is unchanged.");
  }
  goal.title = title ?? goal.title;
  goal.objective = objective ?? goal.objective;
  if (unchanged) goal.unchanged = true;
  else if (unchanged === false) delete goal.unchanged;
  const behaviour = unchanged
    ? "Its behaviour is unchanged, so its checks need only hold."
    : "It changes behaviour, so a check must fail without it.";
  const news = paragraphs(`${goal.id} now reads: ${goal.title}`, objective, unchanged !== undefined && behaviour);
  // No check can tell whether finished work meets new words, so with no reviewer its owner must look.
  const unjudged = objective !== undefined && change.plan.settings.roles.reviewer.length === 0;
  const finished = ["saving", "checking", "landing"].includes(goal.step.kind);
  if (unjudged && finished) postMessage(change, goal, `The goal was changed. ${news}`, "steer");
  return termsChanged(change, goal, news);
}

export function changeCriterion(change: PlanChange, steer: SteerOf<"criterion">): string {
  const goal = liveGoal(change.plan, steer.goal);
  const old = steer.id === undefined ? null : criterionOf(goal, steer.id);
  if (goal.proof && old?.check) goal.proof.evidence = goal.proof.evidence.filter(keptWithout(goal, old));
  const news = steer.remove ? removeCriterion(change, goal, old) : writeCriterion(goal, old, steer);
  if (!isOver(goal)) return termsChanged(change, goal, news);
  if (steer.remove) return news;
  reopen(change, goal, news);
  return `${news} The goal goes back to its owner.`;
}

function keptWithout(goal: Goal, old: Criterion): (evidence: { command: string }) => boolean {
  const shared = goal.criteria.some((other) => other !== old && other.check === old.check);
  return ({ command }) => shared || command !== old.check;
}

function criterionOf(goal: Goal, id: string): Criterion {
  const found = goal.criteria.find((candidate) => candidate.id === id.toUpperCase());
  if (found) return found;
  throw badSteer(
    `${goal.id} has no criterion ${id}. It has ${goal.criteria.map((each) => each.id).join(", ") || "none"}.`,
  );
}

function removeCriterion({ plan }: PlanChange, goal: Goal, old: Criterion | null): string {
  if (!old) throw badSteer("Name the criterion to remove.");
  if (goal.criteria.length === 1 && plan.settings.checks.length === 0) {
    throw badSteer(`Without ${old.id}, nothing would tell when ${goal.id} is done. Change it, or drop the goal.`);
  }
  goal.criteria = goal.criteria.filter(({ id }) => id !== old.id);
  return `${goal.id} no longer has ${old.id}: ${old.text}`;
}

function writeCriterion(goal: Goal, old: Criterion | null, { text, check }: SteerOf<"criterion">): string {
  if (text === undefined && (old ? check === undefined : !check)) {
    throw badSteer("Give the criterion's text, its check, or both.");
  }
  const written = {
    id: old?.id ?? `C${Math.max(0, ...goal.criteria.map(({ id }) => Number(id.slice(1)))) + 1}`,
    text: text ?? old?.text ?? "This check passes.",
    check: check === undefined ? (old?.check ?? null) : check,
  };
  if (old) Object.assign(old, written);
  else goal.criteria.push(written);
  const basis = written.check ? `check: ${code(written.check)}` : "no check";
  return `${goal.id} ${old ? "has a changed" : "has a new"} criterion, ${written.id}: ${written.text} (${basis}).`;
}

export function changePlanCheck(change: PlanChange, { command, remove }: SteerOf<"check">): string {
  const { plan } = change;
  const { checks } = plan.settings;
  if (checks.includes(command) !== Boolean(remove)) {
    const known = checks.map(code).join(", ") || "none";
    throw badSteer(`${code(command)} is ${remove ? "not" : "already"} a plan-wide check. The plan has ${known}.`);
  }
  const bare =
    remove &&
    checks.length === 1 &&
    liveGoals(plan).find(({ criteria, sync, isByHand }) => criteria.length === 0 && !sync && !isByHand);
  if (bare) throw badSteer(`Without it, nothing would tell when ${bare.id} is done. Give that goal a criterion first.`);
  plan.settings.checks = remove ? checks.filter((other) => other !== command) : [...checks, command];
  plan.red &&= plan.red.filter((other) => other !== command);
  const news = `${code(command)} ${remove ? "need no longer" : "must now"} pass for every goal.`;
  for (const goal of plan.goals) if (!isOver(goal)) termsChanged(change, goal, news);
  return news;
}

export function canTellWhenDone(plan: Plan, goal: Goal): boolean {
  return Boolean(goal.sync || goal.isByHand) || goal.criteria.length + plan.settings.checks.length > 0;
}

export function retryGoal(change: PlanChange, { goal: id, fresh }: SteerOf<"retry">, reason: string): string {
  const dropped = goalOf(change.plan, id).step.kind === "cancelled";
  const goal = dropped ? goalOf(change.plan, id) : openGoal(change.plan, id);
  const { step } = goal;
  if (step.kind === "pending") throw badSteer(`${goal.id} has not started, so there is nothing to try again.`);
  if (!canTellWhenDone(change.plan, goal)) {
    throw badSteer(`Nothing would tell when ${goal.id} is done. Add a plan-wide check first, or add it as a new goal.`);
  }
  if (dropped || fresh) {
    abandonTurn(change, goal);
    if (goal.snapshot) startOver(change, goal);
    restart(change, goal, reason);
    return `${goal.id} starts again.`;
  }
  if (step.kind !== "needs_you") throw badSteer(`${goal.id} is under way. With --fresh it starts again from nothing.`);
  resetAllCounters(goal);
  goal.guidance.push(answerTo(step.question.text, reason));
  goal.approval = null;
  enterStep(change, goal, stepAfterAnswer(step.question));
  return `${goal.id} goes on, with a fresh allowance.`;
}

export function reviseGoal(change: PlanChange, { goal: id }: SteerOf<"revise">, reason: string): string {
  const goal = liveGoal(change.plan, id);
  if (!isOver(goal)) throw badSteer(`${goal.id} has not landed. \`steadyhand say --goal ${goal.id} "…"\` talks to it.`);
  reopen(change, goal, reason);
  return `${goal.id} goes back to its owner.`;
}

/** History is never rewritten: the goal is done again on top of the tip, and must break nothing that has landed. */
export function reopen(change: PlanChange, goal: Goal, why: string): void {
  goal.otherChecks = checksOfLanded(change.plan, goal);
  if (!goal.keptComparisons) keepComparisons(change.plan, goal);
  restart(change, goal, `This goal's work has landed, and is sent back for a change. ${why}`.trim());
}

function restart(change: PlanChange, goal: Goal, guidance: string): void {
  forgetWork(change, goal);
  resetAllCounters(goal);
  goal.base = goal.startedAt = null;
  goal.guidance.push({ from: "user", text: guidance });
  enterStep(change, goal, { kind: "pending" });
}
