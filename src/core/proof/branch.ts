// A branch that anyone wrote, proven as one goal is. Its plan is never stored, and has no agent.

import { createPlan, type NewPlan } from "../plan/create.ts";
import { DEFAULT_BUDGET, type Settings } from "../plan/settings.ts";
import type { Goal, Plan, Snapshot } from "../plan/state.ts";
import { asRequired, ownChecks, proves } from "./evidence.ts";
import type { Proof } from "./state.ts";
import { isShown } from "./strength.ts";

export type BranchVerdict = "shown" | "failed" | "unshown" | "guarded";

/** The plan-wide checks of `settings` become the goal's own. */
export function planOfBranch(
  { settings, ...given }: Pick<NewPlan, "repo" | "author" | "base"> & { settings: Omit<Settings, "roles"> },
  snapshot: Snapshot,
): { plan: Plan; goal: Goal } {
  const criteria = settings.checks.map((check) => ({ text: "This check passes.", check }));
  const outline = { title: "", context: "", checks: [], goals: [{ title: "", objective: "", criteria, after: null }] };
  // Whoever reads the proof is its reviewer, so a guarded change is left to them and never excused by a second run.
  const roles = { planner: [], owner: [], reviewer: ["reader"], arbiter: [] };
  const made = { ...given, id: "prove", text: "", outline, branch: "", draft: false, budget: DEFAULT_BUDGET };
  const { plan } = createPlan({ ...made, settings: { ...settings, checks: [], roles } }, 0);
  const goal = { ...(plan.goals[0] as Goal), base: given.base, snapshot };
  return { plan: { ...plan, goals: [goal] }, goal };
}

export function verdictOnBranch(goal: Goal, proof: Proof): BranchVerdict {
  if (!proves(proof, asRequired(ownChecks(goal))) || proof.lost.length > 0) return "failed";
  if (!proof.comparisons.some(isShown)) return "unshown";
  return proof.guarded.length > 0 ? "guarded" : "shown";
}
