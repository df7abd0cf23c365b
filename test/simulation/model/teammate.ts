// The user as a teammate: they commit to their own branch and to the plan's, and hand in changes to a goal's work.

import type { UserCommand } from "../../../src/core/plan/commands.ts";
import type { Plan } from "../../../src/core/plan/state.ts";
import type { World } from "../world.ts";
import { anyGoal } from "./steers.ts";

/** Each has a file that no other has. It may also conflict with the agents' work, or break a check. */
function commitOn({ random, repo }: World, parent: string, name: string): string {
  const tree = { ...repo.tree(parent), [name]: "good" };
  if (random.chance(0.4)) tree.shared = `${name}'s`;
  if (random.chance(0.2)) tree.legacy = "broken";
  return repo.commit({ parent, tree });
}

export function syncWithMain(world: World, plan: Plan): UserCommand {
  const branch = `main of ${plan.base}`;
  const commit = commitOn(world, world.repo.branches.get(branch) ?? plan.base, world.name("by hand "));
  world.repo.branches.set(branch, commit);
  return { type: "sync", branch, commit };
}

/** They tell nobody but the ledger. A worker must find the commit. */
export function commitToPlansBranch(world: World, plan: Plan): UserCommand {
  const at = world.repo.branches.get(plan.branch.name);
  const isWatched = plan.goals.some(({ step }) => step.kind === "working");
  if (at && isWatched) world.repo.branches.set(plan.branch.name, commitOn(world, at, world.name("by hand ")));
  return { type: "note", text: "I committed." };
}

export function handIn(world: World, plan: Plan): UserCommand {
  const id = world.random.chance(0.15)
    ? null
    : anyGoal(world, plan, "needs_you", "working", "saving", "landing", "done");
  const from = plan.goals.find((goal) => goal.id === id)?.snapshot?.commit ?? plan.tip;
  const name = world.name("by hand ");
  return { type: "submit", goal: id, from, commit: commitOn(world, from, name), paths: [name] };
}
