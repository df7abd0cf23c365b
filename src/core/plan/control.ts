// What the user can do to a plan as a whole: accept, pause, resume, cancel, and answer its questions.

import { waitsForUser } from "../capacity/waits.ts";
import { type ErrorCode, Failure } from "../errors.ts";
import { handOver } from "../goal/attached-claims.ts";
import { answerTo, isPlainYes } from "../goal/questions.ts";
import { enterStep, resetAllCounters, stepAfterAnswer } from "../goal/steps.ts";
import { approve } from "../goal/verdicts.ts";
import { addRepairGoal } from "../proof/baseline-and-final.ts";
import { markUnread } from "../steering/messages.ts";
import { overBudget, setBudget } from "./budget.ts";
import type { PlanChange } from "./change.ts";
import type { CommandOf } from "./commands.ts";
import { goalOrPlanning, goalsAndPlanning, isGoal } from "./find-goals.ts";
import type { Assignment, Plan } from "./state.ts";

function wrongPhase(plan: Plan, verb: string): Failure {
  const [state, fix] =
    plan.phase.kind === "draft"
      ? ["a draft", `\`steadyhand accept ${plan.id}\` starts it.`]
      : [plan.phase.kind, "`steadyhand run` makes a new one."];
  return new Failure("WRONG_STATE", `Plan ${plan.id} is ${state}, so it cannot be ${verb}. ${fix}`);
}

export function accept(change: PlanChange, { budget }: CommandOf<"accept" | "resume">): void {
  const { plan } = change;
  if (plan.phase.kind !== "draft") {
    throw new Failure("WRONG_STATE", `Plan ${plan.id} is not a draft. \`steadyhand resume ${plan.id}\` drives it.`);
  }
  plan.phase = { kind: "active" };
  change.log("plan.accepted", null, "The draft was accepted.");
  setBudget(change, budget);
}

export function pause(change: PlanChange): void {
  const { plan } = change;
  if (plan.phase.kind === "paused") return;
  if (plan.phase.kind !== "active") throw wrongPhase(plan, "paused");
  plan.phase = { kind: "paused", cause: null };
  change.log("plan.paused", null, "Paused.");
}

/** A fault that no agent can mend pauses the plan, so that no worker tries it again unasked. */
export function halt(change: PlanChange, { code, message }: { code: ErrorCode; message: string }): void {
  if (change.plan.phase.kind !== "active") return;
  change.plan.phase = { kind: "paused", cause: { code, message } };
  change.log("plan.halted", null, message, { code });
}

/** Why steadyhand paused the plan by itself, if it did. */
export function pausedFor({ phase }: Plan): "budget" | "fault" | null {
  if (phase.kind !== "paused" || !phase.cause) return null;
  return phase.cause.code ? "fault" : "budget";
}

/** Resets nothing: a plan that is over its budget stays paused until it is given a new one. */
export function resume(change: PlanChange, { budget }: CommandOf<"accept" | "resume">): void {
  const { plan, now } = change;
  handOver(change);
  if (plan.phase.kind !== "active" && plan.phase.kind !== "paused") return;
  const changed = setBudget(change, budget);
  if (plan.phase.kind === "active" || (!changed && pausedFor(plan) === "budget" && overBudget(plan, now))) return;
  plan.phase = { kind: "active" };
  change.log("plan.resumed", null, "Resumed.");
}

/** A draft gets its budget when it is accepted, since its time counts from then. */
export function changeBudget(change: PlanChange, { budget }: CommandOf<"budget">): void {
  const { plan } = change;
  if (plan.phase.kind !== "active" && plan.phase.kind !== "paused") throw wrongPhase(plan, "given a budget");
  setBudget(change, budget);
}

export function cancel(change: PlanChange): void {
  const { plan, now } = change;
  if (plan.phase.kind === "cancelled") return;
  if (plan.phase.kind === "done") throw wrongPhase(plan, "cancelled");
  plan.phase = { kind: "cancelled", at: now };
  change.log("plan.cancelled", null, "Cancelled. What has landed stays on the branch.");
  for (const goal of plan.goals) markUnread(change, goal);
}

export function answer(change: PlanChange, { goal: id, text, accept: accepts }: CommandOf<"answer">): void {
  const { plan } = change;
  if (plan.phase.kind === "cancelled") throw wrongPhase(plan, "answered");
  if (id === null && plan.question !== null && plan.final) {
    const answered = answerTo(plan.question, text);
    plan.question = null;
    change.log("question.answered", null, `You answered: ${text}`, { answer: text });
    addRepairGoal(change, plan.final).guidance.push(answered);
    return;
  }
  const named = id === null ? null : goalOrPlanning(plan, id);
  const forAgents = named ? named.wait?.kind === "user" : asking(plan).length === 0 && waitsForUser(plan).length > 0;
  if (forAgents) {
    const agents = [...new Set(waitsForUser(plan).flatMap((wait) => wait.agents))];
    change.log("question.answered", null, `You answered: ${text}`, { answer: text, agents });
    for (const waiting of goalsAndPlanning(plan)) if (waiting.wait?.kind === "user") waiting.wait = null;
    return;
  }
  const goal = named ?? onlyAsking(plan);
  if (goal.step.kind !== "needs_you") throw noQuestion(plan, goal.id);
  const { question } = goal.step;
  if (accepts && question.kind !== "accept") {
    throw new Failure("BAD_USAGE", `${goal.id} asks what to do, not for acceptance. Answer without --accept.`);
  }
  change.log("question.answered", goal, `You answered: ${text}`, { answer: text });
  resetAllCounters(goal);
  if (question.kind === "accept" && isGoal(goal)) {
    if (accepts || isPlainYes(text)) {
      approve(change, goal, "user");
      return;
    }
    goal.approval = null;
  }
  goal.guidance.push(answerTo(question.text, text));
  enterStep(change, goal, stepAfterAnswer(question));
}

function asking(plan: Plan): Assignment[] {
  return goalsAndPlanning(plan).filter(({ step }) => step.kind === "needs_you");
}

function onlyAsking(plan: Plan): Assignment {
  const [first, ...others] = asking(plan);
  if (!first) throw noQuestion(plan, `Plan ${plan.id}`);
  if (others.length === 0) return first;
  const ids = [first, ...others].map(({ id }) => id).join(", ");
  throw new Failure("BAD_USAGE", `${ids} each have a question. Say which you answer, as in \`--goal ${first.id}\`.`);
}

function noQuestion({ id, phase }: Plan, subject: string): Failure {
  const advice =
    phase.kind === "draft" ? `\`steadyhand accept ${id}\` starts the draft` : `See \`steadyhand status ${id}\``;
  return new Failure("NO_QUESTION", `${subject} has no open question. ${advice}.`);
}
