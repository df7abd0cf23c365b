// Random steering of every kind. Much of it is refused, which must change nothing.

import type { Plan } from "../../../src/core/plan/state.ts";
import type { Steer, SteerOf } from "../../../src/core/steering/schema.ts";
import type { World } from "../world.ts";
import { criterion, goalOutlines } from "./outlines.ts";

type Makers = { [Kind in Steer["kind"]]: (world: World, plan: Plan) => Omit<SteerOf<Kind>, "kind"> };

export function anyGoal({ random }: World, plan: Plan, ...steps: string[]): string {
  const liked = plan.goals.filter(({ step }) => steps.includes(step.kind));
  if (liked.length > 0 && random.chance(0.8)) return random.pick(liked).id;
  return plan.goals.length > 0 && random.chance(0.97) ? random.pick(plan.goals).id : "G99";
}

const someGoals = (world: World, plan: Plan): string[] => world.random.times(0, 2, () => anyGoal(world, plan));
const anySuggestion = ({ random }: World, plan: Plan): string => `S${random.int(1, plan.suggestions.length)}`;
const JUDGED = ["reviewing", "landing", "needs_you", "arbitrating"];

const MAKERS: Makers = {
  add: (world, plan) => ({
    goals: goalOutlines(world, 1, 2),
    after: world.random.pick([undefined, someGoals(world, plan)]),
  }),
  adopt: (world, plan) => ({ suggestion: anySuggestion(world, plan) }),
  split: (world, plan) => ({ goal: anyGoal(world, plan), into: goalOutlines(world, 2, 2) }),
  reorder: (world, plan) => ({
    goals: world.random.times(1, 2, () => anyGoal(world, plan, "pending")),
    after: world.random.pick([undefined, someGoals(world, plan)]),
  }),
  reword: (world, plan) => ({
    goal: anyGoal(world, plan, ...JUDGED),
    objective: world.name("Objective "),
    unchanged: world.random.pick([undefined, undefined, true, false]),
  }),
  criterion: (world, plan) => ({
    goal: anyGoal(world, plan, "done", ...JUDGED),
    ...world.random.pick([criterion(world), { id: "C1", ...criterion(world) }, { id: "C1", remove: true }]),
  }),
  check: ({ random }, plan) => {
    const command = random.pick(["suite", "suite", "lint"]);
    return { command, remove: plan.settings.checks.includes(command) === random.chance(0.9) };
  },
  drop: (world, plan) => ({ goal: world.random.chance(0.15) ? anySuggestion(world, plan) : anyGoal(world, plan) }),
  retry: (world, plan) => ({ goal: anyGoal(world, plan, "needs_you", "cancelled"), fresh: world.random.chance(0.4) }),
  revise: (world, plan) => ({ goal: anyGoal(world, plan, "done") }),
};

export function anySteer(world: World, plan: Plan): Steer {
  const kind = world.random.pick([...(Object.keys(MAKERS) as Steer["kind"][]), "criterion"]);
  return { kind, ...MAKERS[kind](world, plan) } as Steer;
}
