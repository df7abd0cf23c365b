// Small random plans, with any set of roles and low limits, so that every bound is within reach.

import { createPlan, type NewPlan } from "../../../src/core/plan/create.ts";
import type { CriterionOutline, GoalOutline, Outline } from "../../../src/core/plan/outline.ts";
import { type Budget, DEFAULT_BUDGET, DEFAULT_LIMITS, type Limits } from "../../../src/core/plan/settings.ts";
import type { World } from "../world.ts";

export const AGENTS = ["a", "b", "c"];

export function criterion(world: World): CriterionOutline {
  const check = world.random.weighted({ own: 15, none: 4, suite: 1 });
  return { text: world.name("Criterion "), check: { own: world.name("f"), none: null, suite: "suite" }[check] };
}

export function planChecks({ random }: World): string[] {
  return random.chance(0.7) ? ["suite"] : [];
}

export function goalOutlines(world: World, least: number, most: number): GoalOutline[] {
  const { random } = world;
  return random.times(least, most, (index) => ({
    title: world.name("Goal "),
    objective: "",
    unchanged: random.chance(0.1),
    criteria: random.chance(0.1) ? [] : random.times(1, 2, () => criterion(world)),
    after: random.pick([null, [], [], index > 0 ? [`G${random.int(1, index)}`] : null]),
  }));
}

export function outline(world: World, prose: boolean): Outline {
  return { title: "Plan", context: "", checks: planChecks(world), goals: prose ? [] : goalOutlines(world, 1, 3) };
}

export function budget({ random, now, pace }: World, chance: number): Budget {
  return {
    ...DEFAULT_BUDGET,
    tokens: random.chance(chance) ? random.int(50, 800) : null,
    cost: random.chance(chance) ? random.int(1, 4) : null,
    deadline: random.chance(chance) ? { at: now + random.int(1, 20) * pace.effect, asked: "soon" } : null,
  };
}

export function newPlan(world: World, id: string, budgetChance: number): NewPlan {
  const { random, repo } = world;
  const agents = (): string[] => [...new Set(random.times(1, 2, () => random.pick(AGENTS)))];
  const optional = (): string[] => (random.chance(0.7) ? agents() : []);
  const few = (): number => random.int(1, 3);
  const inner = { rounds: few(), failures: few(), backoffs: few(), failedChecks: few(), idleTurns: few() };
  return {
    id,
    repo: { id: "repo", path: "/repo" },
    author: { name: "Author", email: "author@example.com" },
    base: repo.commit({ parent: null, tree: { tests: "strict", ...(random.chance(0.2) && { legacy: "broken" }) } }),
    settings: {
      setup: null,
      copy: [],
      checks: [],
      guard: [],
      parallelChecks: false,
      roles: { planner: agents(), owner: agents(), reviewer: optional(), arbiter: optional() },
      limits: { ...DEFAULT_LIMITS, ...inner, arbitrations: random.int(1, 2), turns: random.pick([2, 2, 3, 5, 8]) },
      budget: {},
    },
    budget: budget(world, budgetChance),
    text: world.name("Brief "),
    outline: outline(world, random.chance(0.2)),
    branch: world.name("branch"),
    draft: random.chance(0.2),
  };
}

export async function addPlan(world: World, budgetChance: number, limits?: Limits): Promise<string> {
  const plan = newPlan(world, world.name("plan"), budgetChance);
  if (limits) Object.assign(plan.settings.limits, limits);
  world.report.trace?.(JSON.stringify(plan));
  await world.observer.plans.create((now) => createPlan(plan, now));
  await world.inspect(plan.id);
  return plan.id;
}
