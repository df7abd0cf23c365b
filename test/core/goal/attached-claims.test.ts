// What a session in the user's own harness can do with a goal, and what it is told when it cannot.

import { describe, expect, test } from "vitest";
import { unclaimable } from "../../../src/core/goal/attached-claims.ts";
import type { AttachedAction } from "../../../src/core/plan/commands.ts";
import type { Goal } from "../../../src/core/plan/state.ts";
import { apart, goal, refusal } from "../plans.ts";
import { NOW, SamplePlan, SNAPSHOT, stuck, turnOf, WORKING } from "../sample-plan.ts";

type Of<Kind> = Partial<Extract<AttachedAction, { kind: Kind }>>;
const X = { session: "x", harness: "codex", model: null, harnessSession: null };
const LEASE = { holder: "w", epoch: 1 };

const act = (sample: SamplePlan, session: string, action: AttachedAction, goal = "G1"): SamplePlan =>
  sample.do({ type: "attached", goal, session, action });
const claim = (sample: SamplePlan, session: string, more: Of<"claim"> = {}, goal = "G1"): SamplePlan =>
  act(
    sample,
    session,
    { kind: "claim", told: {}, checkout: "/a", start: "new", force: false, live: [], ...more },
    goal,
  );
const claimed = (sample = new SamplePlan({ goals: apart("One", "Two") })): SamplePlan =>
  claim(sample, "x", { told: { harness: "codex" }, start: "first" });
const delegate = (sample: SamplePlan, name: string, told = {}): SamplePlan =>
  act(sample, "x", { kind: "delegate", delegate: `d-${name}`, name, told });
const report = (sample: SamplePlan, session = "x", more: Of<"report"> = {}): SamplePlan => {
  const call = { tool: "report", status: "done", summary: "So." } as const;
  const work = { onto: "base", snapshot: SNAPSHOT, changed: true, conflicts: [] };
  return act(sample, session, { kind: "report", call, ...work, ...more });
};

describe("a claim", () => {
  test("starts a pending goal on the tip, under a new epoch", () => {
    const sample = claimed(new SamplePlan().set({ tip: "tip", epoch: 4 }));
    const holder = { ...X, epoch: 5 };
    expect(sample.goal()).toMatchObject({ step: WORKING, base: "tip", startedAt: NOW });
    expect(sample.goal().attachment).toEqual({ holder, checkout: "/a", start: "first", delegates: [], history: [] });
    expect(sample.entries).toMatchObject([
      { kind: "goal.claimed", text: "Claimed by codex session x, in /a.", data: { ...holder, checkout: "/a" } },
      { kind: "goal.started", text: "Started: One", data: { base: "tip" } },
    ]);
  });

  test("needs an active plan with goals, and a goal that can start", () => {
    const why = (sample: SamplePlan, id = "G1") => unclaimable(sample.plan, sample.goal(id));
    const sample = new SamplePlan({
      goals: [...apart("One", "Two", "Three"), goal("Four", { after: ["G1", "G2", "G3"] })],
    });
    expect(why(new SamplePlan({ goals: [] }), "PLAN")).toBe("Plan plan is with the planner.");
    expect(why(sample.land("G2"), "G2")).toBe("G2 is done.");
    expect(why(sample, "G4")).toBe("G4 comes after G1, G3, which must land first.");
    expect(why(sample.put("G4", { step: WORKING }), "G4")).toBeNull();
    expect(refusal(() => claim(new SamplePlan({ draft: true }), "x"))).toBe(
      "WRONG_STATE: Plan plan is a draft. The user starts it with `steadyhand accept plan`.",
    );
  });

  test("is refused in a checkout that another goal uses, until that is released", () => {
    const sample = claimed();
    const inUse = "LEASE_HELD: This checkout is in use for G1 of plan.";
    expect(refusal(() => claim(sample, "x", {}, "G2"))).toBe(`${inUse} Finish or release it first.`);
    expect(refusal(() => claim(sample, "y", {}, "G2"))).toBe(
      `${inUse} Use another worktree, or have the user run \`steadyhand release G1 --plan plan\`.`,
    );
    expect(claim(claimed(), "y", { checkout: "/b" }, "G2").goal("G2").step).toEqual(WORKING);
    expect(claim(act(sample, "x", { kind: "release" }), "y", {}, "G2").goal("G2").step).toEqual(WORKING);
  });

  test.each([
    ["codex session x", () => claimed()],
    ["a worker", () => new SamplePlan().put("G1", { step: WORKING, lease: LEASE })],
  ])("does not take the goal from %s while that lives", (who, sample) => {
    expect(refusal(() => claim(sample(), "y", { live: ["x", "w"] }))).toBe(
      `LEASE_HELD: G1 is held by ${who}, which is live. Only if the user says so, claim it with force.`,
    );
  });

  test("by force ends the last one, whose holder and delegates can then do nothing", () => {
    const sample = claim(delegate(claimed(), "ann"), "y", { live: ["x"], force: true, told: { model: "m" } });
    expect(sample.entries).toMatchObject([
      {
        kind: "lease.takeover",
        text: "The claim of codex session x was taken over by session y.",
        data: { from: "x" },
      },
      { kind: "goal.claimed" },
    ]);
    expect(sample.goal().attachment).toMatchObject({ start: "first", history: [{ ...X, until: NOW }] });
    for (const session of ["x", "d-ann"]) {
      expect(refusal(() => report(sample, session))).toBe(
        `LEASE_LOST: Session ${session} does not hold G1: an attached session y (m) holds it. ` +
          "Nothing was changed. Stop work on it.",
      );
    }
  });

  test.each<[Partial<Goal>, string, Goal["lease"]]>([
    [{ step: WORKING, turn: turnOf("owner") }, "saving", null],
    [{ step: WORKING }, "working", null],
    [{ step: { kind: "saving", end: { kind: "done" } } }, "saving", null],
    [{ step: { kind: "reviewing" }, turn: turnOf("reviewer") }, "reviewing", LEASE],
  ])("takes from a worker at %j only the owner's seat", (at, kind, lease) => {
    const sample = claim(new SamplePlan().put("G1", { ...at, lease: LEASE }), "x");
    expect(sample.goal()).toMatchObject({ step: { kind }, lease, turn: lease ? at.turn : null });
    expect(sample.kinds.includes("turn.interrupted")).toBe(at.turn?.role === "owner");
    expect(sample.entries[0]).toMatchObject({
      kind: "lease.takeover",
      text: "Session x took the goal from worker w.",
      data: { from: "w", to: "x" },
    });
  });

  test("measures the work from where it began, unless that was in another checkout or has landed", () => {
    const start = (sample: SamplePlan, checkout = "/a") => claim(sample, "y", { checkout }).goal().attachment?.start;
    const again = (sample: SamplePlan) => sample.steer({ kind: "retry", goal: "G1", fresh: true });
    const sentBack = () => claimed().land("G2", "G1").steer({ kind: "revise", goal: "G1" });
    expect(start(claimed(), "/b")).toBe("new");
    expect(start(again(claimed().land("G2")))).toBe("first");
    expect(start(sentBack())).toBe("new");
    expect(start(claimed(sentBack()))).toBe("first");
  });
});

describe("the end of a claim", () => {
  const ended = (sample: SamplePlan) =>
    sample.entries.filter(({ data }) => data.from === "x").map((e) => `${e.kind}: ${e.text}`);

  test("comes with a release, a lapse, its goal's end or the plan's", () => {
    const over = ["claim.ended: The claim of codex session x is over."];
    expect(ended(act(claimed(), "x", { kind: "release" }))).toEqual([
      "claim.ended: The claim of codex session x was released.",
    ]);
    expect(ended(act(claimed(), "x", { kind: "lapse", live: [] }))).toEqual([
      "lease.takeover: The claim of codex session x ran out, and a worker takes over.",
    ]);
    expect(ended(claimed().steer({ kind: "drop", goal: "G1" }))).toEqual(over);
    expect(ended(claimed().do({ type: "cancel" }))).toEqual(over);
  });

  test("does not come with a lapse that finds its holder alive, and comes for the goal that ended alone", () => {
    expect(act(claimed(), "x", { kind: "lapse", live: ["x"] }).entries).toEqual([]);
    const sample = claim(claimed(), "y", { checkout: "/b" }, "G2").steer({ kind: "drop", goal: "G2" });
    expect(sample.plan.goals.map(({ attachment }) => attachment?.holder?.session)).toEqual(["x", undefined]);
  });

  test("is told to the session that writes afterwards", () => {
    expect(refusal(() => report(claimed().do({ type: "cancel" })))).toContain("G1: the plan is cancelled. Nothing");
    expect(refusal(() => report(new SamplePlan().put("G1", { step: stuck() })))).toContain(
      "it is needs you, and unclaimed.",
    );
  });

  test("is remembered for the last 20", () => {
    const sample = claimed();
    for (let n = 1; n <= 21; n++) claim(sample, `s${n}`);
    const history = sample.goal().attachment?.history ?? [];
    expect([history.length, history[0]?.session, history.at(-1)?.session]).toEqual([20, "s1", "s20"]);
  });
});

test("a holder that says more of itself is remembered as it was only if its harness or model changed", () => {
  const sample = claim(claimed(), "x", { told: { harness: "codex", model: null } });
  expect(act(sample, "x", { kind: "introduce", told: { harness: null } }).entries).toEqual([]);
  claim(sample, "x", { told: { model: "m1", harnessSession: "h1" } });
  act(sample, "x", { kind: "introduce", told: { harnessSession: "h2" } });
  expect(sample.goal().attachment?.history).toEqual([]);

  act(sample, "x", { kind: "introduce", told: { model: "m2", harnessSession: "h3" } });
  expect(sample.goal().attachment?.history).toEqual([{ ...X, model: "m1", harnessSession: "h2", until: NOW }]);
  expect(sample.entries).toMatchObject([
    { kind: "claim.noted", text: "The work is with codex session x (m2).", data: { harnessSession: "h3", epoch: 1 } },
  ]);
});

describe("a report", () => {
  test("is a turn of the owner's, after which no worker's old checkout or session is used", () => {
    const session = { agent: "olly", id: "s", cwd: "/w", cost: 0 };
    const sample = report(claimed().put("G1", { session, stepSince: 1000, conflicts: ["a"] }), "x", {
      conflicts: ["b"],
    });
    expect(sample.goal()).toMatchObject({ step: { kind: "checking" }, snapshot: SNAPSHOT, conflicts: ["a", "b"] });
    expect(sample.goal()).toMatchObject({
      session: null,
      checkoutId: expect.stringMatching(/^5000-/),
      counters: { turns: 1 },
    });
    expect(sample.entries.slice(0, 2)).toMatchObject([
      { kind: "turn.started", text: "Turn 1: the owner (codex session x).", data: { agent: "codex", turn: 1 } },
      { kind: "turn.ended", data: { role: "owner", session: "x", durationMs: NOW - 1000 } },
    ]);
  });

  test("on a newer tip must keep the checks of what landed since", () => {
    expect(report(claimed().land("G2")).goal().otherChecks).toEqual([]);
    expect(report(claimed().land("G2"), "x", { onto: "tip1" }).goal()).toMatchObject({
      base: "tip1",
      otherChecks: ["two"],
    });
  });

  test("is refused while the plan is paused or the goal is at another step", () => {
    expect(refusal(() => report(claimed().do({ type: "pause" })))).toBe(
      "WRONG_STATE: The plan is paused, so it takes no report now.",
    );
    expect(refusal(() => report(claimed().put("G1", { step: stuck() })))).toBe(
      "WRONG_STATE: G1 is needs you, so it takes no report now.",
    );
  });
});

test("a holder can count files in, and read its messages", () => {
  const sample = act(claimed(), "x", { kind: "include", paths: ["a", "b"], start: "earlier" });
  expect(sample.entries).toMatchObject([{ kind: "claim.included", text: "Counted whole as the goal's work: a, b." }]);
  expect(sample.goal().attachment?.start).toBe("earlier");
  sample.do({ type: "say", goal: "G1", text: "Hello.", delivery: "steer" });
  expect(act(sample, "x", { kind: "read", messages: [1] }).kinds).toEqual(["message.arrived"]);
});

describe("a delegate", () => {
  test("is named once, and may report even after it was marked finished", () => {
    const sample = delegate(claimed(), "ann");
    expect(sample.entries).toMatchObject([
      { kind: "delegate.named", text: "ann may write: an attached session d-ann.", data: { state: "working" } },
    ]);
    act(delegate(sample, "ann", { model: "m" }), "x", { kind: "mark", name: "ann", state: "finished" });
    expect(sample.entries).toMatchObject([
      { kind: "delegate.marked", text: "ann has finished.", data: { name: "ann", state: "finished" } },
    ]);
    expect(sample.goal().attachment?.delegates).toMatchObject([{ name: "ann", model: "m", state: "finished" }]);
    expect(report(sample, "d-ann").entries[0]?.data).toMatchObject({ session: "d-ann", agent: "attached" });
  });

  test.each<AttachedAction>([
    { kind: "release" },
    { kind: "mark", name: "ann", state: "failed" },
    { kind: "delegate", delegate: "d", name: "bob", told: {} },
  ])("cannot $kind", (action) => {
    expect(refusal(() => act(delegate(claimed(), "ann"), "d-ann", action))).toBe(
      `FORBIDDEN: A delegate may write and report. Only the holder of G1 can ${action.kind}.`,
    );
  });

  test("that is unknown cannot be marked", () => {
    const mark = (sample: SamplePlan) => refusal(() => act(sample, "x", { kind: "mark", name: "cy", state: "failed" }));
    expect(mark(claimed())).toBe('BAD_CALL: G1 has no delegate "cy". It has none.');
    expect(mark(delegate(delegate(claimed(), "ann"), "bob"))).toBe(
      'BAD_CALL: G1 has no delegate "cy". It has ann, bob.',
    );
  });

  test("is one of at most 50", () => {
    const sample = claimed();
    for (let n = 0; n < 50; n++) delegate(sample, `n${n}`);
    expect(refusal(() => delegate(sample, "more"))).toBe(
      "QUEUE_FULL: G1 has 50 delegates, which is the most. Use one of their names again.",
    );
  });
});

test("only an attended plan that has not ended is handed over", () => {
  const sample = new SamplePlan({ attended: true }).do({ type: "handOver" });
  expect(sample.entries).toMatchObject([
    { kind: "plan.handed_over", text: "Handed to the background: workers may take every goal that is not claimed." },
  ]);
  expect([sample.plan.attended, sample.do({ type: "handOver" }).entries]).toEqual([false, []]);
  expect(new SamplePlan({ attended: true }).do({ type: "cancel" }).do({ type: "handOver" }).entries).toEqual([]);
});
