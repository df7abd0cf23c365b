// Applies one steering change as a whole, and lets the user talk to a goal.

import { Failure } from "../errors.ts";
import { enterStep } from "../goal/steps.ts";
import { type PlanChange, reopenPlan } from "../plan/change.ts";
import type { CommandOf } from "../plan/commands.ts";
import { goalsUnderWay, isOver } from "../plan/find-goals.ts";
import { workOf } from "../plan/next.ts";
import type { Goal, Plan } from "../plan/state.ts";
import { allChecks } from "../proof/evidence.ts";
import {
  addGoals,
  adoptSuggestion,
  badSteer,
  dropGoal,
  openGoal,
  relinkGoals,
  reorderGoals,
  splitGoal,
} from "./goal-list.ts";
import { changeCriterion, changePlanCheck, retryGoal, reviseGoal, rewordGoal } from "./goal-terms.ts";
import { LONGEST_MESSAGE, postMessage, requireQueueNotFull } from "./messages.ts";
import { isSteerable, suitsGoal } from "./offers.ts";
import type { Steer, SteerOf } from "./schema.ts";
import { isSuggestionId } from "./suggestions.ts";

type Rules = { [Kind in Steer["kind"]]: (change: PlanChange, steer: SteerOf<Kind>, reason: string) => string };
const RULES: Rules = {
  add: addGoals,
  adopt: adoptSuggestion,
  split: splitGoal,
  reorder: reorderGoals,
  reword: rewordGoal,
  criterion: changeCriterion,
  check: changePlanCheck,
  drop: dropGoal,
  retry: retryGoal,
  revise: reviseGoal,
};

function requireSteerable(plan: Plan): void {
  if (isSteerable(plan)) return;
  const cancelled = plan.phase.kind === "cancelled" && "cancelled. `steadyhand plan --replace` starts it over.";
  throw new Failure("WRONG_STATE", `Plan ${plan.id} is ${cancelled || "with the planner. Wait for its draft."}`);
}

export function applySteer(change: PlanChange, { steer, reason }: CommandOf<"steer">): void {
  const { plan } = change;
  requireSteerable(plan);
  const named = ("goal" in steer ? [steer.goal] : steer.kind === "reorder" ? steer.goals : []).map((id) =>
    id.toUpperCase(),
  );
  const unsuited = plan.goals.find((goal) => named.includes(goal.id) && !suitsGoal(goal, steer.kind));
  if (unsuited) throw badSteer(`${unsuited.id} only merges a branch. \`steadyhand steer add\` adds a goal for more.`);
  const rule = RULES[steer.kind] as (change: PlanChange, steer: Steer, reason: string) => string;
  const did = rule(change, steer, reason);
  relinkGoals(plan);
  // A check that the user took away is held against no other goal either.
  const checks = new Set(allChecks(plan));
  for (const goal of plan.goals) {
    if (goal.wait && !workOf(plan, goal)) goal.wait = null;
    if (goal.otherChecks.some((other) => !checks.has(other))) {
      goal.otherChecks = goal.otherChecks.filter((other) => checks.has(other));
    }
  }
  const onlySuggestion = steer.kind === "drop" && isSuggestionId(steer.goal);
  if (!onlySuggestion) reopenPlan(change);
  const goal = plan.goals.find(({ id }) => "goal" in steer && id === steer.goal.toUpperCase()) ?? null;
  change.log(`steer.${steer.kind}`, goal, `${did} Reason: ${reason}`, { steer, reason });
}

export function say(change: PlanChange, { goal: id, text, delivery }: CommandOf<"say">): void {
  const { plan } = change;
  requireSteerable(plan);
  if (text.trim() === "" || text.length > LONGEST_MESSAGE) {
    throw new Failure(
      "BAD_USAGE",
      `A message has 1 to ${LONGEST_MESSAGE} characters, and this one has ${text.trim().length}.`,
    );
  }
  const goal = openGoal(plan, id ?? onlyListener(plan).id);
  requireQueueNotFull(goal);
  postMessage(change, goal, text, delivery);
  // These steps have no end at which the message would be noticed in time.
  const between = goal.step.kind === "landing" || (goal.step.kind === "reviewing" && !goal.turn);
  if (between && delivery !== "inbox") enterStep(change, goal, goal.step);
}

/** The goal under way or, with none, the next one. */
function onlyListener(plan: Plan): Goal {
  const started = goalsUnderWay(plan);
  const first = started[0] ?? plan.goals.find((goal) => !isOver(goal));
  if (!first) {
    throw new Failure("WRONG_STATE", `Every goal of ${plan.id} has landed. \`steadyhand revise\` sends one back.`);
  }
  if (started.length <= 1) return first;
  const ids = started.map(({ id }) => id).join(", ");
  throw new Failure("BAD_USAGE", `${ids} are under way. Say which you mean, as in \`--goal ${first.id}\`.`);
}
