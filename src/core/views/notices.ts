// What the user should know of a plan and need not answer. Every door shows this one list.

import { describeLeftOut } from "../goal/left-out.ts";
import { liveGoals } from "../plan/find-goals.ts";
import type { Goal, Notice, Plan } from "../plan/state.ts";
import { ownChecks } from "../proof/evidence.ts";
import { strengthOf } from "../proof/strength.ts";
import { code, listOf } from "../words.ts";
import { artifactNotices } from "./artifacts.ts";

/** Those of the plan as a whole come first. */
export function noticesOf(plan: Plan): Notice[] {
  return [
    ...(plan.briefNotices ?? []).map((notice) => ({ ...notice, goal: null, paths: [] })),
    ...(plan.notices ?? []),
    ...(plan.unconfined ?? []),
    ...(plan.red ?? []).map(waivedCheck),
    ...plan.goals.flatMap(leftOutOf),
    ...liveGoals(plan)
      .filter((goal) => changedNothing(plan, goal))
      .map(noChange),
    ...liveGoals(plan).flatMap((goal) => unshown(plan, goal)),
    ...unacceptedChanges(plan),
    ...plan.flaky.map(flakyCheck),
    ...artifactNotices(plan),
  ];
}

/** What those at work on one goal are told: its own notices, and those of the whole plan. Confinement is for the user to mend. */
export function noticesFor(plan: Plan, { id }: Goal): Notice[] {
  return noticesOf(plan).filter(({ kind, goal }) => kind !== "unconfined" && (goal === null || goal === id));
}

export function describeNotice({ goal, text }: Notice): string {
  return goal ? `${goal}: ${text}` : text;
}

/** For the `copy` files that have more secrets than can be watched for. */
export function unmaskedNotice(paths: string[]): Notice[] {
  const text = `Not every secret in ${listOf(paths)} is masked, or kept from landing: there are too many.`;
  return paths.length > 0 ? [{ kind: "unmasked", goal: null, paths, text }] : [];
}

function waivedCheck(command: string): Notice {
  const text = `${code(command)} has failed since before the plan began. No goal is held to it until one makes it pass.`;
  return { kind: "waived", goal: null, paths: [], text };
}

function leftOutOf({ id, leftOut = [] }: Goal): Notice[] {
  return leftOut.map((one) => ({ kind: "left_out", goal: id, paths: one.paths, text: describeLeftOut(one) }));
}

/** A goal that was imported as done may have no snapshot, and has not landed here. */
function changedNothing({ landed }: Plan, { id, step, snapshot, base }: Goal): boolean {
  return step.kind === "done" && snapshot?.commit === base && landed.some(({ goal }) => goal === id);
}

function noChange({ id }: Goal): Notice {
  return { kind: "no_change", goal: id, paths: [], text: "It has no change to land, so no commit was made." };
}

/** For a goal that has landed though no check fails without it, unless someone judged it in place of a check. */
function unshown(plan: Plan, goal: Goal): Notice[] {
  const isJudged = ownChecks(goal).length === 0 && goal.approval !== null;
  const isCompared = Boolean(goal.proof?.comparisons.length);
  if (goal.step.kind !== "done" || !isCompared || isJudged || goal.isRepair || strengthOf(plan, goal) === "shown")
    return [];
  const why = goal.unchanged
    ? "It was marked as changing no behaviour."
    : goal.unshownBecause
      ? `The owner's reason was accepted: ${goal.unshownBecause}`
      : !goal.approval && "Nobody has judged it.";
  const text = `No check fails without its change. ${why || ""}`.trim();
  return [{ kind: "unshown", goal: goal.id, paths: [], text }];
}

function unacceptedChanges({ unaccepted }: Plan): Notice[] {
  if (unaccepted.length === 0) return [];
  const paths = unaccepted.map(({ path }) => path);
  const text = `Nobody accepted the changes to these guarded files: ${listOf(paths)}. The checks also pass without them.`;
  return [{ kind: "unaccepted", goal: null, paths, text }];
}

function flakyCheck({ goal, command }: Plan["flaky"][number]): Notice {
  return { kind: "flaky", goal, paths: [], text: `${code(command)} failed once, and passed when it was tried again.` };
}
