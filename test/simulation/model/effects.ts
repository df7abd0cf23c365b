// What a worker's effects find in the model repository, as src/worker/prove.ts and plan-work.ts do in a real one.

import type { GoalResult, PlanResult } from "../../../src/core/plan/commands.ts";
import type { CheckRun, Evidence, Goal, GuardedChange, Plan, Proof } from "../../../src/core/plan/state.ts";
import { plannersChecksToTry } from "../../../src/core/proof/baseline-and-final.ts";
import {
  acceptedPaths,
  allChecks,
  checksLandedSince,
  checksOf,
  hasPassed,
  needsReview,
  proves,
  type RequiredCheck,
} from "../../../src/core/proof/evidence.ts";
import { passes, type Tree, treeId } from "./repo.ts";
import type { Task } from "./shift.ts";

export const PLAN_EFFECTS = { baseline, publish, final };
export const GOAL_EFFECTS = { save, check, merge };

function run({ world }: Task, commit: string, commands: string[], tree = world.repo.tree(commit)): CheckRun {
  const evidence = (command: string, passing: boolean): Evidence => ({
    id: world.name("e"),
    command,
    commit,
    // There are three ways not to pass, and one of them exits with 0.
    ...(passing
      ? { outcome: "exited", exitCode: 0, ranNoTests: false }
      : world.random.pick([
          { outcome: "exited", exitCode: 1, ranNoTests: false },
          { outcome: "exited", exitCode: 0, ranNoTests: true },
          { outcome: "timeout", exitCode: null, ranNoTests: false },
        ])),
    flaky: passing && world.fault(0.02),
    reused: false,
    durationMs: 1,
  });
  if (tree.setup === "broken") return { commit, failedSetup: evidence("setup", false), evidence: [] };
  return { commit, failedSetup: null, evidence: commands.map((command) => evidence(command, passes(command, tree))) };
}

function baseline(task: Task, plan: Plan): PlanResult {
  return {
    type: "baselined",
    run: run(task, plan.base, [...new Set([...plan.settings.checks, ...plannersChecksToTry(plan)])]),
  };
}

function publish({ world }: Task, plan: Plan): PlanResult {
  if (world.fault(0.03)) return { type: "rebranched", because: "checked_out", name: world.name("branch") };
  // The ref moves by compare-and-swap, so a holder that wakes late cannot take it back.
  const at = world.repo.branches.get(plan.branch.name) ?? plan.base;
  const ours = at === plan.base || plan.landed.some(({ commit }) => commit === at);
  if (!ours) return { type: "rebranched", because: "foreign", name: `${plan.branch.name}-2` };
  world.repo.branches.set(plan.branch.name, plan.tip);
  return { type: "published", commit: plan.tip };
}

function final(task: Task, plan: Plan): PlanResult {
  const commands = allChecks(plan);
  const passing = commands.every((command) => passes(command, task.world.repo.tree(plan.tip)));
  const unaccepted = passing ? findGuarded(task, plan, plan.tip, plan.tip) : [];
  return { type: "finished", run: run(task, plan.tip, commands, withOriginals(task, plan.tip, unaccepted)) };
}

function findGuarded({ world: { repo } }: Task, plan: Plan, base: string, commit: string): GuardedChange[] {
  const from = plan.unaccepted[0]?.from ?? base;
  return repo.tree(from).tests === repo.tree(commit).tests ? [] : [{ path: "tests", why: "It was changed.", from }];
}

function withOriginals({ world: { repo } }: Task, commit: string, [change]: GuardedChange[]): Tree {
  return { ...repo.tree(commit), tests: repo.tree(change?.from ?? commit).tests ?? "" };
}

/** The owner's files: as it left them if their last holder is this one or is gone, and otherwise its last snapshot. */
export function filesOf({ world, holder }: Task, plan: Plan, goal: Goal): Tree {
  const tenant = `${plan.id}.${plan.edition}.${goal.id}.${goal.generation}`;
  const base = goal.base ?? plan.tip;
  const left = world.repo.checkouts.get(tenant);
  const safe = left?.base === base && (left.holder === holder || !world.holders.get(left.holder)?.process.driving.size);
  const tree = safe ? left.tree : { ...world.repo.tree(goal.snapshot?.commit ?? base) };
  world.repo.checkouts.set(tenant, { base, tree, holder });
  return tree;
}

function save(task: Task, plan: Plan, goal: Goal): GoalResult {
  const { repo } = task.world;
  const parent = goal.base ?? plan.tip;
  const files = filesOf(task, plan, goal);
  const tree = treeId(files);
  if (goal.snapshot?.tree === tree) return { type: "saved", snapshot: goal.snapshot, changed: false };
  const changed = goal.snapshot !== null || tree !== treeId(repo.tree(parent));
  return { type: "saved", snapshot: { tree, commit: repo.commit({ parent, tree: files }) }, changed };
}

function check(task: Task, plan: Plan, goal: Goal): GoalResult {
  const base = goal.base ?? plan.tip;
  return { type: "checked", proof: prove(task, plan, goal, base, goal.snapshot?.commit ?? base, checksOf(plan, goal)) };
}

function merge(task: Task, plan: Plan, goal: Goal): GoalResult {
  const { repo } = task.world;
  const onto = plan.tip;
  const { commit, conflicts } = repo.merge(goal.snapshot?.commit ?? onto, onto);
  const checks = checksOf(plan, goal, checksLandedSince(plan, goal));
  const proof = conflicts.length > 0 ? null : prove(task, plan, goal, onto, commit, checks);
  return { type: "merged", onto, snapshot: { commit, tree: treeId(repo.tree(commit)) }, conflicts, proof };
}

function prove(task: Task, plan: Plan, goal: Goal, base: string, commit: string, checks: RequiredCheck[]): Proof {
  const commands = checks.map(({ command }) => command);
  const found = run(task, commit, commands);
  const guarded = findGuarded(task, plan, base, commit);
  const unaccepted = guarded.filter(({ path }) => !acceptedPaths(goal).includes(path));
  const owed = unaccepted.length > 0 && proves(found, checks) && !needsReview(plan, goal);
  const originals = withOriginals(task, commit, unaccepted);
  const holds = (command: string): boolean => !hasPassed(found, command) || passes(command, originals);
  return { ...found, guarded, passesWithOriginals: owed && commands.every(holds) };
}
