// Whatever agents answer, and whichever roles exist, a goal takes a bounded number of turns and then ends or asks.

import fc from "fast-check";
import { expect, test } from "vitest";
import { roleAt } from "../../src/core/goal/steps.ts";
import type { Call } from "../../src/core/goal/tool-schemas.ts";
import { agentsFor } from "../../src/core/goal/turns.ts";
import type { Command, GoalResult } from "../../src/core/plan/commands.ts";
import { decide } from "../../src/core/plan/decide.ts";
import { goalOrPlanning } from "../../src/core/plan/find-goals.ts";
import { type GoalWork, next, type PlanWork } from "../../src/core/plan/next.ts";
import { DEFAULT_LIMITS, type Role } from "../../src/core/plan/settings.ts";
import type { Plan } from "../../src/core/plan/state.ts";
import { allChecks, checksLandedSince, checksOf } from "../../src/core/proof/evidence.ts";
import { type TurnOutcome, UNKNOWN_USAGE } from "../../src/core/turn-outcome.ts";
import { viewPlan } from "../../src/core/views/status.ts";
import { compared } from "./plan-driver.ts";
import { planOf, runOf } from "./plans.ts";

const agents = (minLength: number) => fc.subarray(["a", "b", "c"], { minLength });
// An inner limit that is out of reach leaves the bound on turns as the only one.
const inner = fc.constantFrom(1, 2, 3, 1000);
const often = <T>(usual: T, ...others: T[]) =>
  fc.oneof({ arbitrary: fc.constant(usual), weight: 3 }, { arbitrary: fc.constantFrom(...others), weight: 1 });

/** How one piece of work goes, whichever kind it is. */
const answer = fc.record({
  status: often<"done" | "progress" | "blocked">("done", "progress", "blocked"),
  verdict: fc.constantFrom("approve", "revise", "blocked"),
  ruling: fc.constantFrom("proceed", "revise", "reset", "escalate"),
  calls: often("its tool", "nothing", "nonsense"),
  outcome: often<TurnOutcome>(
    { kind: "ended" },
    { kind: "interrupted" },
    ...(["exited", "silence", "overloaded"] as const).map(
      (reason) => ({ kind: "failed", reason, message: "" }) as const,
    ),
  ),
  changes: often(true, false),
  passes: often(true, false),
  shows: often(true, false),
  guarded: often(false, true),
  conflicts: fc.boolean(),
  crashes: often(false, false, true),
});

const scenario = fc.record({
  roles: fc.record({ planner: agents(1), owner: agents(1), reviewer: agents(0), arbiter: agents(0) }),
  limits: fc.record({
    turns: fc.integer({ min: 1, max: 12 }),
    rounds: inner,
    arbitrations: inner,
    failures: inner,
    backoffs: fc.constantFrom(1, 2, 3),
    failedChecks: inner,
    idleTurns: inner,
  }),
  prose: fc.boolean(),
  checks: fc.array(often<string | null>("check", null), { minLength: 1, maxLength: 2 }),
  /** They repeat, so an agent can keep up any pattern for ever. */
  answers: fc.array(answer, { minLength: 1, maxLength: 12 }),
});

type Answer = typeof answer extends fc.Arbitrary<infer Value> ? Value : never;
type Scenario = typeof scenario extends fc.Arbitrary<infer Value> ? Value : never;

/** Performs owed work on the core alone, with no user. */
class Run {
  plan: Plan;
  readonly turns = new Map<string, number>();
  readonly #goals;
  #names = 0;

  constructor({ roles, limits, prose, checks }: Scenario) {
    this.#goals = checks.map((check) => ({
      title: "Goal",
      objective: "",
      criteria: [{ text: "So.", check }],
      after: [],
    }));
    this.plan = planOf(prose ? [] : this.#goals, { roles, limits: { ...DEFAULT_LIMITS, ...limits } });
    this.#takeOver();
  }

  #apply(command: Command): void {
    const { plan, entries } = decide(this.plan, command, 0);
    // The store keeps a decision only if it has entries.
    if (entries.length === 0) expect(plan).toEqual(this.plan);
    this.plan = plan;
  }

  #takeOver(): void {
    this.#apply({ type: "takeLease", goal: null, holder: `worker ${++this.#names}`, live: [] });
  }

  planWork({ kind }: PlanWork, { passes }: Answer): void {
    const { base, tip, lease } = this.plan;
    const fence = { goal: null, epoch: lease?.epoch ?? 0 };
    if (kind === "publish") this.#apply({ type: "published", commit: tip, fence });
    else if (kind === "baseline") this.#apply({ type: "baselined", run: runOf(base, ["suite"], passes), fence });
    else this.#apply({ type: "finished", run: runOf(tip, allChecks(this.plan), passes), fence });
  }

  goalWork({ goal: id, kind }: GoalWork, answer: Answer): void {
    const { plan } = this;
    const goal = goalOrPlanning(plan, id);
    const fence = { goal: id, epoch: goal.lease?.epoch ?? 0 };
    const result = (given: GoalResult): void => this.#apply({ ...given, fence, attempt: goal.attempt });
    const role = roleAt(goal.step);
    const made = { commit: `commit ${++this.#names}`, tree: "" };
    const proofOf = (commit: string, others = goal.otherChecks) => ({
      ...runOf(
        commit,
        checksOf(plan, goal, others).map(({ command }) => command),
        answer.passes,
      ),
      guarded: answer.guarded ? [{ path: "test", why: "", from: "base" }] : [],
      comparisons: checksOf(this.plan, goal).map(({ command }) =>
        compared(command, answer.shows ? "failed" : "passed"),
      ),
      lost: [],
      passesWithOriginals: answer.changes,
    });

    if (!goal.lease) this.#apply({ type: "takeLease", goal: id, holder: plan.lease?.holder ?? "", live: [] });
    else if (role) {
      result({ type: "turnStarted", session: "s", agent: agentsFor(plan, goal, role)[0] ?? "" });
      this.turns.set(id, (this.turns.get(id) ?? 0) + 1);
      if (answer.calls === "its tool")
        this.#apply({ type: "call", fence, session: "s", call: this.#call(role, answer) });
      if (answer.calls === "nonsense") this.#apply({ type: "miscall", fence, session: "s", problem: "" });
      if (answer.crashes) this.#takeOver();
      else {
        const { outcome } = answer;
        const mayWait = goal.roles[role].backoffs < plan.settings.limits.backoffs * plan.settings.roles[role].length;
        const hasCalled = Boolean(goalOrPlanning(this.plan, id).turn?.call);
        // An outage that is waited out is no turn. `mostSteps` shows that there is an end to those too.
        if (outcome.kind === "failed" && outcome.reason === "overloaded" && mayWait && !hasCalled)
          this.turns.set(id, (this.turns.get(id) ?? 0) - 1);
        result({ type: "turnEnded", outcome, usage: UNKNOWN_USAGE });
      }
    } else if (answer.crashes) this.#takeOver();
    else if (kind === "save")
      result({ type: "saved", snapshot: (!answer.changes && goal.snapshot) || made, changed: answer.changes });
    else if (kind === "check") result({ type: "checked", proof: proofOf(goal.snapshot?.commit ?? "") });
    else {
      const proof = answer.conflicts ? null : proofOf(made.commit, checksLandedSince(plan, goal));
      result({ type: "merged", onto: plan.tip, snapshot: made, conflicts: proof ? [] : ["file"], proof });
    }
  }

  #call(role: Role, { status, verdict, ruling }: Answer): Call {
    const calls: Record<Role, Call> = {
      planner: { tool: "propose", title: "Plan", goals: this.#goals },
      owner: { tool: "report", status, summary: "So." },
      reviewer: { tool: "review", verdict, summary: "So.", findings: [{ text: "So." }], acceptedChanges: ["test"] },
      arbiter: { tool: "rule", ruling, reason: "So." },
    };
    return calls[role];
  }
}

test("no answers and no set of roles take a goal past its turns, and every plan then ends or asks", () => {
  const seen = { done: 0, needs_you: 0, atBound: 0, repaired: 0 };
  const property = fc.property(scenario, (given) => {
    const { answers, limits, checks } = given;
    const run = new Run(given);
    // Besides its goals, a plan has the planner's work and at most one repair.
    const mostSteps = (checks.length + 2) * (limits.turns + 2) * (8 + 2 * limits.backoffs * 3);
    for (let step = 0, owed = next(run.plan); owed.length > 0; step++, owed = next(run.plan)) {
      if (step > mostSteps) throw new Error("The plan goes on for ever.");
      const work = owed[step % owed.length] as PlanWork | GoalWork;
      const answer = answers[step % answers.length] as Answer;
      if (work.goal === null) run.planWork(work, answer);
      else run.goalWork(work, answer);
    }

    const most = Math.max(0, ...run.turns.values());
    expect(most).toBeLessThanOrEqual(limits.turns);
    expect(run.plan.goals.length).toBeLessThanOrEqual(checks.length + 1);
    const { status, questions } = viewPlan({ plan: run.plan, revision: 1, driven: true });
    expect(status).toBe(questions.length > 0 ? "needs_you" : "done");
    seen[status as "done" | "needs_you"]++;
    seen.atBound += Number(most === limits.turns);
    seen.repaired += run.plan.repairs;
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
  for (const [outcome, times] of Object.entries(seen)) expect(times, outcome).toBeGreaterThan(10);
});
