// The worker's own steps, on a model of git and of the processes that run checks. No rule is here.

import { baseOf, headOf } from "../../../src/core/goal/commits.ts";
import { takesOutsideWork } from "../../../src/core/goal/sync.ts";
import { commitsOnBranch, isKnownCommit } from "../../../src/core/goal/sync-state.ts";
import type { Command, GoalResult, PlanResult } from "../../../src/core/plan/commands.ts";
import type { Goal, Plan } from "../../../src/core/plan/state.ts";
import { baselineRun, baseRun, type TryResult } from "../../../src/core/proof/runs.ts";
import { checkWork, saveFiles } from "../../../src/worker/checks/goal-steps.ts";
import { combine, mergeWithTip } from "../../../src/worker/checks/merge-steps.ts";
import { type CheckTools, performRun, provePlan } from "../../../src/worker/checks/perform-runs.ts";
import type { World } from "../world.ts";
import type { Task } from "./holder.ts";
import { changedPaths, passes, type Tree, treeId, withTestsOnly } from "./repo.ts";

export const PLAN_EFFECTS = {
  baseline: async ({ world }: Task, plan: Plan): Promise<PlanResult> => ({
    type: "baselined",
    run: await performRun(checkTools(world, plan), baselineRun(plan)),
  }),
  publish,
  final: async ({ world }: Task, plan: Plan): Promise<PlanResult> =>
    usersCommit(world, plan) ?? { type: "finished", run: await provePlan(checkTools(world, plan), plan) },
};

export const GOAL_EFFECTS = {
  async save(task: Task, plan: Plan, goal: Goal): Promise<GoalResult> {
    const { repo, random } = task.world;
    // The run beside the owner's turn may or may not have got to its end.
    const early = random.chance(0.5) && baseRun(plan, goal);
    if (early) {
      task.world.note("run on base");
      await performRun(checkTools(task.world, plan), early);
    }
    const tree = repo.store(filesOf(task, plan, goal));
    const files = { tree, parent: baseOf(plan, goal), message: goal.commitMessage, ref: "" };
    return { type: "saved", ...(await saveFiles(repo.mirror, plan, goal, files)) };
  },
  async check({ world }: Task, plan: Plan, goal: Goal): Promise<GoalResult> {
    const result = await checkWork(checkTools(world, plan), plan, goal);
    const { comparisons, lost, probing } = result.proof;
    for (const { before } of comparisons) world.note(`${before} without the change`);
    if (lost.length > 0) world.note("test lost");
    if (probing?.hints.length) world.note("hint");
    return result;
  },
  combine: ({ world }: Task, plan: Plan, goal: Goal) => combine(world.repo.mirror, plan, goal, ""),
  merge: ({ world }: Task, plan: Plan, goal: Goal) =>
    mergeWithTip(world.repo.mirror, checkTools(world, plan), plan, goal, ""),
};

function checkTools(world: World, plan: Plan): CheckTools {
  const { repo } = world;
  const keyOf = (commit: string, command: string): string => `${plan.id} ${command} on ${treeId(repo.tree(commit))}`;
  const exited = { outcome: "exited", exitCode: 0, ranNoTests: false, durationMs: 1, output: "" } as const;
  // There are three ways not to pass, and one of them exits with 0.
  const failed = (): TryResult => ({
    ...exited,
    ...world.random.pick([{ exitCode: 1 }, { ranNoTests: true }, { outcome: "timeout", exitCode: null }] as const),
  });
  return {
    earlier: async (commit, command) => repo.evidence.get(keyOf(commit, command)) ?? null,
    reportOf: async ({ id }) => repo.reports.get(id) ?? null,
    async keep(result, { report }) {
      const evidence = { ...result, id: world.name("e") };
      if (report) repo.reports.set(evidence.id, report);
      repo.evidence.set(keyOf(result.commit, result.command), evidence);
      return evidence;
    },
    async inCheckout(commit, _fresh, work) {
      const tree = repo.tree(commit);
      if (tree.setup === "broken") return { command: "setup", result: failed() };
      const tried = new Set<string>();
      await work(async (command, onStart) => {
        onStart?.();
        const flakes = !tried.has(command) && world.fault(0.02);
        tried.add(command);
        const old = { name: "old", file: "old test", status: tree.muted ? "skipped" : "passed" } as const;
        const told = command === "suite" && { report: { tests: [old], namesAll: true, counts: null } };
        if (!passes(command, tree)) return { ...failed(), ...told };
        if (flakes) repo.flaked.add(`${command} on ${treeId(tree)}`);
        return { ...exited, exitCode: flakes ? 1 : 0, ...told };
      });
      return null;
    },
    changedPaths: async (base, commit) => changedPaths(repo.tree(base), repo.tree(commit)),
    async testsOnly(base, commit) {
      const tree = withTestsOnly(repo.tree(base), repo.tree(commit));
      const paths = changedPaths(repo.tree(base), tree);
      return { commit: paths.length > 0 ? repo.commit({ parent: base, tree }) : base, paths };
    },
    findRestored: async (base, commit) =>
      repo.tree(base).tests === "weak" && repo.tree(commit).tests === "strict" ? ["tests"] : [],
    async findProbes(base, commit) {
      const paths = changedPaths(repo.tree(base), repo.tree(commit));
      return { probes: paths.map((path) => ({ path, line: 1, what: "it is undone", text: () => "" })), literals: [] };
    },
    tryProbe: async (_commit, _probe, _commands, ms) => ({
      outcome: world.random.pick(["passed", "failed", "timeout"] as const),
      durationMs: world.random.int(1, ms),
    }),
    async findGuarded(base, commit) {
      const from = plan.unaccepted[0]?.from ?? base;
      if (repo.tree(from).tests === repo.tree(commit).tests) return [];
      return [
        {
          path: "tests",
          why: "It was changed.",
          from,
          restore: { kind: world.fault(0.2) ? "impossible" : "original" },
        },
      ];
    },
    putBack: async (commit, [change]) =>
      repo.commit({ parent: commit, tree: { ...repo.tree(commit), tests: repo.tree(change.from).tests } }),
  };
}

function usersCommit({ repo }: World, plan: Plan): Command | null {
  const commit = repo.branches.get(plan.branch.name);
  if (!commit || isKnownCommit(plan, commit) || !takesOutsideWork(plan)) return null;
  return repo.ancestry(commit).has(plan.branch.at)
    ? { type: "branchAdvanced", branch: plan.branch.name, commit }
    : null;
}

async function publish({ world }: Task, plan: Plan): Promise<PlanResult> {
  if (world.fault(0.03)) return { type: "rebranched", because: "checked_out", name: world.name("branch") };
  // The ref moves by compare-and-swap, so a holder that wakes late cannot take it back.
  const at = world.repo.branches.get(plan.branch.name) ?? plan.base;
  if (!commitsOnBranch(plan).includes(at))
    return usersCommit(world, plan) ?? { type: "rebranched", because: "foreign", name: `${plan.branch.name}-2` };
  world.repo.branches.set(plan.branch.name, plan.tip);
  return { type: "published", commit: plan.tip };
}

/** The owner's files: as it left them if their last holder is this one or is gone, and otherwise its last snapshot. */
export function filesOf({ world, holder }: Task, plan: Plan, goal: Goal): Tree {
  const key = `${plan.id}.${plan.edition}.${goal.id}.${goal.checkoutId}`;
  const base = baseOf(plan, goal);
  const left = world.repo.checkouts.get(key);
  const safe = left?.base === base && (left.holder === holder || !world.holders.get(left.holder)?.process.driving.size);
  const tree = safe ? left.tree : { ...world.repo.tree(headOf(plan, goal)) };
  world.repo.checkouts.set(key, { base, tree, holder });
  return tree;
}
