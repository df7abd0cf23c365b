// Whatever attached sessions and workers do, and in any order, a goal has one owner, bounded turns, and lands proven.

import fc from "fast-check";
import { expect, test } from "vitest";
import { hasCode } from "../../src/core/errors.ts";
import { roleAt } from "../../src/core/goal/steps.ts";
import type { Decision } from "../../src/core/plan/change.ts";
import type { AttachedAction, Command, GoalResult } from "../../src/core/plan/commands.ts";
import { decide } from "../../src/core/plan/decide.ts";
import { workOf } from "../../src/core/plan/next.ts";
import { DEFAULT_LIMITS } from "../../src/core/plan/settings.ts";
import type { Goal, Plan } from "../../src/core/plan/state.ts";
import { checksLandedSince, checksOf, ownChecks } from "../../src/core/proof/evidence.ts";
import { UNKNOWN_USAGE } from "../../src/core/turn-outcome.ts";
import { compared } from "./plan-driver.ts";
import { planOf, runOf } from "./plans.ts";

const times = <T>(count: number, value: T): T[] => Array(count).fill(value);
const move = fc.record({
  kind: fc.constantFrom(
    ...times(12, "work"),
    ...times(5, "report"),
    ...times(3, "claim"),
    "release",
    "lapse",
    "handOver",
  ),
  goal: fc.constantFrom(0, 0, 0, 1),
  session: fc.constantFrom("x", "x", "y"),
  checkout: fc.constantFrom("/a", "/b"),
  force: fc.constantFrom(false, false, true),
  live: fc.constantFrom(true, true, false),
  status: fc.constantFrom("done", "done", "done", "progress", "blocked"),
  good: fc.constantFrom(true, true, false),
});
type Move = typeof move extends fc.Arbitrary<infer Value> ? Value : never;

function ofSession(
  plan: Plan,
  goal: Goal,
  { kind, checkout, force, live, status, good }: Move,
  commit: string,
): AttachedAction {
  const alive = live ? ["worker", "x", "y"] : [];
  if (kind === "claim") return { kind, told: {}, checkout, start: commit, force, live: alive };
  if (kind === "lapse") return { kind, live: alive };
  if (kind !== "report") return { kind: "release" };
  const snapshot = (!good && goal.snapshot) || { commit, tree: commit };
  return {
    kind,
    call: { tool: "report", status, summary: "So." },
    onto: plan.tip,
    snapshot,
    changed: good,
    conflicts: [],
  };
}

function ofWorker(plan: Plan, goal: Goal, { good }: Move, commit: string): Command {
  if (!goal.lease) return { type: "takeLease", goal: goal.id, holder: "worker", live: [] };
  const fence = { goal: goal.id, epoch: goal.lease.epoch };
  const result = (given: GoalResult): Command => ({ ...given, fence, attempt: goal.attempt });
  const snapshot = { commit, tree: commit };
  const proofOf = (at: string, others = goal.otherChecks) => ({
    ...runOf(
      at,
      checksOf(plan, goal, others).map(({ command }) => command),
      good,
    ),
    comparisons: ownChecks(goal).map((check) => compared(check, "failed")),
    lost: [],
    guarded: [],
    passesWithOriginals: true,
  });
  const kind = workOf(plan, goal)?.kind;
  if (kind === "save") return result({ type: "saved", snapshot, changed: true });
  if (kind === "check") return result({ type: "checked", proof: proofOf(goal.snapshot?.commit ?? "") });
  if (kind === "merge")
    return result({
      type: "merged",
      onto: plan.tip,
      snapshot,
      conflicts: [],
      proof: proofOf(commit, checksLandedSince(plan, goal)),
    });
  // It tries a turn that is not its own too, as one would that has not seen a claim yet.
  if (!goal.turn && roleAt(goal.step) && (kind === "turn" || good))
    return result({ type: "turnStarted", session: "s", agent: "a" });
  if (!goal.turn) return { type: "release", fence, ifIdle: false };
  if (goal.turn.role !== "reviewer" || goal.turn.call)
    return result({ type: "turnEnded", outcome: { kind: "ended" }, usage: UNKNOWN_USAGE });
  const verdict = good ? "approve" : "revise";
  return {
    type: "call",
    fence,
    session: "s",
    call: { tool: "review", verdict, summary: "So.", findings: [{ text: "So." }] },
  };
}

function start(attended: boolean, turns: number): Plan {
  const goal = { title: "Goal", objective: "", criteria: [{ text: "So.", check: "check" }], after: [] };
  const roles = { planner: ["a"], owner: ["a"], reviewer: ["a"], arbiter: [] };
  const limits = { ...DEFAULT_LIMITS, turns, idleTurns: 1000, failedChecks: 1000, rounds: 1000 };
  return { ...planOf([goal, goal], { roles, limits }), attended, red: [] };
}

test("no order of claims, reports, releases, lapses and worker steps gives a goal two owners or a turn too many", () => {
  const seen = { landed: 0, atBound: 0, fromWorker: 0, fromSession: 0, lapsed: 0, refusedReports: 0 };
  const moves = fc.array(move, { minLength: 60, maxLength: 120 });
  const property = fc.property(fc.boolean(), fc.integer({ min: 1, max: 6 }), moves, (attended, most, all) => {
    let plan = start(attended, most);
    const turns = new Map<string | null, number>();
    const proven = new Set<unknown>();
    for (const [index, made] of all.entries()) {
      const before = plan.goals[made.goal] as Goal;
      const { kind, session } = made;
      const commit = `commit ${index}`;
      const command: Command =
        kind === "handOver"
          ? { type: "handOver" }
          : kind === "work"
            ? ofWorker(plan, before, made, commit)
            : { type: "attached", goal: before.id, session, action: ofSession(plan, before, made, commit) };
      let decision: Decision;
      try {
        decision = decide(plan, command, index);
      } catch (error) {
        if (!hasCode(error, "LEASE_LOST", "LEASE_HELD", "WRONG_STATE", "STALE_RESULT")) throw error;
        seen.refusedReports += Number(kind === "report");
        continue;
      }
      // The store keeps a decision only if it has entries.
      if (decision.entries.length === 0) expect(decision.plan).toEqual(plan);
      const held = before.attachment?.holder?.session;
      if (kind === "report" || kind === "release") expect(held).toBe(session);
      if (kind === "claim" && held !== session && (held || (before.lease && !plan.attended))) {
        expect(made.force || !made.live).toBe(true);
        seen[held ? "fromSession" : "fromWorker"]++;
        if (before.turn?.role === "owner") expect(decision.plan.goals[made.goal]?.step.kind).toBe("saving");
      }
      plan = decision.plan;
      if (kind === "lapse") expect(plan.goals[made.goal]?.attachment?.holder === null).toBe(!made.live);
      seen.lapsed += Number(kind === "lapse" && !made.live);
      for (const { kind, goal, data } of decision.entries) {
        if (kind === "turn.started") turns.set(goal, (turns.get(goal) ?? 0) + 1);
        if (kind === "checks.passed") proven.add(data.commit);
        if (kind === "goal.landed") expect(proven).toContain(data.commit);
      }
      const claims = plan.goals.filter(({ attachment }) => attachment?.holder);
      expect(claims.filter(({ turn, step }) => turn?.role === "owner" || step.kind === "done")).toEqual([]);
      expect(new Set(claims.map(({ attachment }) => attachment?.checkout)).size).toBe(claims.length);
    }
    expect(Math.max(0, ...turns.values())).toBeLessThanOrEqual(most);
    seen.atBound += Number([...turns.values()].includes(most));
    seen.landed += plan.landed.length;
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
  for (const [outcome, count] of Object.entries(seen)) expect(count, outcome).toBeGreaterThan(10);
});
