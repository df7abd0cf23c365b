// Orders of events that once broke a promise, and that are too rare to leave to the simulation's chance.

import { produce } from "immer";
import { expect, test } from "vitest";
import type { Call } from "../../../src/core/goal/tool-schemas.ts";
import type { Command, GoalResult } from "../../../src/core/plan/commands.ts";
import { decide } from "../../../src/core/plan/decide.ts";
import { goalOf } from "../../../src/core/plan/find-goals.ts";
import { DEFAULT_LIMITS } from "../../../src/core/plan/settings.ts";
import type { Goal } from "../../../src/core/plan/state.ts";
import type { Proof } from "../../../src/core/proof/state.ts";
import type { Steer } from "../../../src/core/steering/schema.ts";
import { UNKNOWN_USAGE } from "../../../src/core/turn-outcome.ts";
import { compared } from "../plan-driver.ts";
import { planOf, runOf } from "../plans.ts";

const proofOf = (commit: string): Proof => ({
  ...runOf(commit, ["suite"], true),
  comparisons: [compared("suite", "failed")],
  lost: [],
  guarded: [],
  passesWithOriginals: false,
});

/** Two goals that need nothing of each other, with a turn each for the owner and the reviewer. */
class Scene {
  now = 0;
  plan = planOf(
    ["One", "Two"].map((title) => ({ title, objective: "", criteria: [], after: [] })),
    { roles: { planner: [], owner: ["a"], reviewer: ["a"], arbiter: [] }, limits: { ...DEFAULT_LIMITS, turns: 2 } },
  );

  constructor() {
    this.takeLease(null);
    this.apply({ type: "baselined", run: runOf("base", ["suite"], true), fence: { goal: null, epoch: 1 } });
    this.takeLease("G1");
    this.takeLease("G2");
  }

  goal(id: string): Goal {
    return goalOf(this.plan, id);
  }

  apply(command: Command): void {
    const { plan, refusal } = decide(this.plan, command, this.now);
    if (refusal) throw refusal;
    this.plan = plan;
  }

  takeLease(goal: string | null): void {
    this.apply({ type: "takeLease", goal, holder: "worker", live: [] });
  }

  steer(steer: Steer): void {
    this.apply({ type: "steer", steer, reason: "So.", by: "user" });
  }

  result(id: string, result: GoalResult | { type: "call"; session: string; call: Call }): void {
    const { lease, attempt } = this.goal(id);
    this.apply({ ...result, fence: { goal: id, epoch: lease?.epoch ?? 0 }, attempt } as Command);
  }

  turn(id: string, call: Call): void {
    this.result(id, { type: "turnStarted", session: "s", agent: "a" });
    this.result(id, { type: "call", session: "s", call });
    this.result(id, { type: "turnEnded", outcome: { kind: "ended" }, usage: UNKNOWN_USAGE });
  }

  prove(id: string): void {
    this.turn(id, { tool: "report", status: "done", summary: "So." });
    this.result(id, { type: "saved", snapshot: { commit: id, tree: id }, changed: true });
    this.result(id, { type: "checked", proof: proofOf(id) });
  }

  /** G1 lands, and G2 is owed a merge. */
  approveBoth(): void {
    for (const id of ["G1", "G2"]) {
      this.prove(id);
      this.turn(id, { tool: "review", verdict: "approve", summary: "So." });
    }
  }
}

const MERGED: GoalResult = {
  type: "merged",
  onto: "G1",
  snapshot: { commit: "merged", tree: "merged" },
  conflicts: [],
  proof: proofOf("merged"),
};

test("a goal that was reworded after a crash stopped its landing is reviewed again", () => {
  const scene = new Scene();
  scene.approveBoth();
  scene.takeLease(null);
  expect(scene.goal("G2").step.kind).toBe("needs_you");
  scene.steer({ kind: "reword", goal: "G2", objective: "Something else." });
  scene.apply({ type: "answer", goal: "G2", text: "Go on.", accept: false });
  scene.takeLease("G2");
  scene.result("G2", { type: "checked", proof: proofOf("G2") });
  expect(scene.goal("G2").step.kind).toBe("reviewing");
});

test("a merge is not held to the new check of a goal that was sent back meanwhile", () => {
  const scene = new Scene();
  scene.approveBoth();
  scene.steer({ kind: "criterion", goal: "G1", check: "new" });
  scene.result("G2", MERGED);
  expect(scene.plan.tip).toBe("merged");
});

test("a merge that began before a goal landed with no change is refused, since it lacks that goal's checks", () => {
  const scene = new Scene();
  scene.approveBoth();
  const { attempt } = scene.goal("G2");
  scene.plan = produce(scene.plan, (plan) => {
    const criteria = [{ id: "C1", text: "So.", check: "suite" }];
    const onTip = {
      base: "G1",
      snapshot: { commit: "G1", tree: "G1" },
      proof: proofOf("G1"),
      approval: { commit: "G1", by: "user", accepted: [] },
    };
    plan.goals.push({ ...scene.goal("G2"), ...onTip, id: "G3", criteria });
    plan.landing.unshift("G3");
  });
  scene.apply({ type: "note", text: "Go on.", by: "user" });
  expect(scene.goal("G3").step.kind).toBe("done");
  const fence = { goal: "G2", epoch: scene.goal("G2").lease.epoch };
  expect(() => scene.apply({ ...MERGED, fence, attempt })).toThrow("no longer applies");
});

test("a merge counts once, even while the plan is paused", () => {
  const scene = new Scene();
  scene.approveBoth();
  scene.apply({ type: "pause" });
  scene.result("G2", MERGED);
  expect(() => scene.result("G2", MERGED)).toThrow("no longer applies");
});

test("no turn starts once the time is up, though nothing has paused the plan yet", () => {
  const scene = new Scene();
  scene.apply({ type: "resume", budget: { deadline: { at: 10, asked: "soon" } } });
  scene.now = 10;
  expect(() => scene.result("G1", { type: "turnStarted", session: "s", agent: "a" })).toThrow("no longer applies");
});

test("a limit costs no turn when it meets a turn that steering was about to interrupt", () => {
  const scene = new Scene();
  scene.prove("G1");
  scene.result("G1", { type: "turnStarted", session: "s", agent: "a" });
  scene.steer({ kind: "reword", goal: "G1", objective: "Something else." });
  const outcome = { kind: "failed", reason: "limited", message: "" } as const;
  scene.result("G1", { type: "turnEnded", outcome, usage: UNKNOWN_USAGE });
  expect(scene.goal("G1").counters.turns).toBe(1);
});

test("a dropped goal cannot come back with nothing to prove it", () => {
  const scene = new Scene();
  scene.steer({ kind: "drop", goal: "G2" });
  scene.steer({ kind: "criterion", goal: "G1", check: "own" });
  scene.steer({ kind: "check", command: "suite", remove: true });
  expect(() => scene.steer({ kind: "retry", goal: "G2" })).toThrow("Nothing would tell when G2 is done");
});

test("a baseline that kills every worker pauses the plan in the end", () => {
  let plan = planOf([{ title: "One", objective: "", criteria: [], after: [] }], new Scene().plan.settings);
  let workers = 0;
  while (plan.phase.kind === "active" && workers < 100) {
    ({ plan } = decide(plan, { type: "takeLease", goal: null, holder: `worker ${++workers}`, live: [] }, 0));
  }
  expect([workers, plan.phase]).toMatchObject([32, { kind: "paused", cause: { code: "WORKER_FAILED" } }]);
});
