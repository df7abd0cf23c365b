// One writer: claims, takeovers and fences, and the work that a plan is owed.

import { describe, expect, test } from "vitest";
import { enterStep } from "../../../src/core/goal/steps.ts";
import { holdersOf, leaseOf } from "../../../src/core/plan/leases.ts";
import { hasWork, next, workOf } from "../../../src/core/plan/next.ts";
import { Drive, ready, report, review, stuck, twoInLine } from "../plan-driver.ts";
import { apart, goal, refusal, stale } from "../plans.ts";

const owed = ({ plan }: Drive) => next(plan).map(({ goal, kind }) => (goal ? `${kind} ${goal}` : kind));
const two = () => ready({ goals: apart("One", "Two") });
const sharing = (machine: string, open = true) => ({ sharing: { machine, open } });
const TAKEOVER = "lease.takeover: Worker w died or stopped answering, and v took over.";

describe("claims", () => {
  test("each lease gets the next epoch, and a goal starts on the tip", () => {
    const drive = new Drive().takeLease({ goal: null });
    expect(drive.entries).toEqual([
      { kind: "lease.taken", goal: null, text: "Worker w drives the plan.", data: { holder: "w", epoch: 1 } },
    ]);
    expect(drive.baseline().takeLease().log).toEqual([
      "lease.taken G1: Worker w holds the goal.",
      "goal.started G1: Started: One",
    ]);
    expect(drive.entries.map(({ data }) => data)).toEqual([{ holder: "w", epoch: 2 }, { base: "base" }]);
    expect(drive.goal).toMatchObject({ step: { kind: "working" }, base: "base", startedAt: 1000, checkoutId: "0" });
    expect([null, "G1", "G9"].map((id) => leaseOf(drive.plan, id))).toEqual([
      { holder: "w", epoch: 1 },
      { holder: "w", epoch: 2 },
      null,
    ]);
  });

  test("each holder is listed once", () => {
    expect(
      holdersOf(
        ready({ goals: apart("A", "B", "C") })
          .takeLease()
          .on("G2")
          .takeLease({ holder: "v" }).plan,
      ),
    ).toEqual(["w", "v"]);
  });

  test("a live holder keeps what it has", () => {
    const rival = { holder: "v", live: ["w"] };
    expect(refusal(() => ready().takeLease().takeLease(rival))).toBe("LEASE_HELD: G1 is held by w, which is alive.");
    expect(refusal(() => ready().takeLease({ ...rival, goal: null }))).toBe(
      "LEASE_HELD: Plan plan is held by w, which is alive.",
    );
  });

  test("a goal that is owed nothing, or is the user's, cannot be claimed", () => {
    expect(refusal(() => new Drive().takeLease())).toBe(stale("The lease on G1"));
    expect(refusal(() => ready().attach().takeLease())).toBe(stale("The lease on G1"));
  });

  test("another machine takes a goal only of a plan that is open", () => {
    const closed = "LEASE_HELD: Plan plan is not open to other workers.";
    expect(refusal(() => new Drive().takeLease(sharing("b")))).toBe(closed);
    const run = new Drive().takeLease({ goal: null, ...sharing("a", false) }).baseline();
    expect(refusal(() => run.takeLease(sharing("b")))).toBe(closed);
    expect(run.takeLease({ ...sharing("a"), fence: run.planFence }).step).toBe("working");
    const open = new Drive()
      .takeLease({ goal: null, ...sharing("a") })
      .baseline()
      .takeLease(sharing("b"));
    expect(open.kinds).toEqual(["lease.taken", "goal.started"]);
    expect(open.data("lease.taken")).toEqual({ holder: "w", epoch: 2, place: "b" });
  });

  test("a goal that moves leaves its session and unsaved files behind", () => {
    const drive = new Drive()
      .takeLease({ goal: null, holder: "p", ...sharing("a") })
      .baseline()
      .takeLease(sharing("a"));
    drive.open().turn(report("done")).takeLease(sharing("a"));
    expect(drive.goal).toMatchObject({ step: { end: { kind: "done" } }, machine: "a", session: { id: "own" } });
    const { checkoutId } = drive.goal;
    expect(checkoutId).toMatch(/^1000-/);
    expect(drive.takeLease(sharing("b")).log.at(-1)).toBe("goal.moved G1: It goes on in b, from its last snapshot.");
    expect(drive.data("goal.moved")).toEqual({ from: "a", to: "b" });
    expect(drive.goal).toMatchObject({
      step: { kind: "saving", end: { kind: "interrupted" } },
      session: null,
      machine: "b",
    });
    expect(drive.goal.checkoutId).not.toBe(checkoutId);
  });

  test("taking the plan ends only the waits for a worker", () => {
    const time = { kind: "time", until: 5, text: "Later." } as const;
    const drive = two()
      .send({ type: "unserved", text: "Nobody.", epoch: 1 })
      .tell({ type: "waiting", waits: { G2: time } });
    expect(drive.takeLease({ goal: null }).plan.goals.map(({ wait }) => wait)).toEqual([null, time]);
  });
});

describe("takeovers", () => {
  test("a replaced holder loses all of its leases at once, and can write nothing", () => {
    const drive = ready({ goals: apart("A", "B", "C") })
      .on("G2")
      .takeLease({ holder: "u" })
      .on("G1")
      .begin();
    const { fence, planFence } = drive;
    drive.takeLease({ goal: null, holder: "v" });
    expect(drive.entries[0]?.data).toEqual({ from: "w", to: "v" });
    expect(drive.log).toEqual([
      TAKEOVER,
      "turn.interrupted G1: The owner's turn was interrupted.",
      "lease.taken: Worker v drives the plan.",
    ]);
    expect([holdersOf(drive.plan), drive.goal.counters.turns, drive.plan.crashes]).toEqual([["v", "u"], 1, undefined]);
    const end = "so nothing was changed. Stop work on it.";
    expect(refusal(() => drive.send({ type: "ticked", fence }))).toBe(
      `LEASE_LOST: G1 of plan is no longer held at epoch 3, ${end}`,
    );
    expect(refusal(() => drive.send({ type: "ticked", fence: planFence }))).toBe(
      `LEASE_LOST: Plan plan is no longer held at epoch 1, ${end}`,
    );
  });

  test("the plan's lease goes only with its own holder", () => {
    expect(ready().takeLease().takeLease({ holder: "v" }).plan.lease).toBeNull();
    const drive = ready().takeLease({ holder: "u" }).takeLease({ holder: "v" });
    expect([drive.kinds, drive.plan.lease?.holder]).toEqual([["lease.takeover", "lease.taken"], "w"]);
  });

  test("a crash before a turn spends one, and the takeover stands though it leaves no work", () => {
    const drive = ready({ limits: { turns: 1 } })
      .takeLease()
      .takeLease({ holder: "v" });
    expect(drive.kinds).toEqual(["lease.takeover", "question.asked"]);
    expect(drive.question).toContain("It has used all of its 1 turn.");
    expect(drive.goal.lease).toBeNull();
  });

  test("checks that keep killing the worker come to a question", () => {
    const drive = ready({ limits: { turns: 2 } }).work();
    expect(drive.takeLease().step).toBe("checking");
    expect(drive.takeLease().question).toContain("steadyhand died while checking, and the goal has no turns left.");
    expect(drive.answer("Again.").step).toBe("checking");
  });

  test("a goal that died while saving saves again, and one that was landing earns its place again", () => {
    expect(
      ready({ limits: { turns: 1 } })
        .turn(report("done"))
        .takeLease()
        .answer("Again.").step,
    ).toBe("saving");
    const drive = ready({ goals: apart("One", "Two"), limits: { turns: 2 } })
      .work()
      .check();
    drive.on("G2").finish().on("G1").turn(review("approve")).takeLease();
    expect([drive.plan.landing, drive.answer("Again.").step]).toEqual([[], "checking"]);
  });

  test.each<[string, number, () => Drive]>([
    ["baseline", 31, () => new Drive({ limits: { turns: 1 } }).takeLease({ goal: null })],
    [
      "final run",
      41,
      () =>
        ready({ limits: { turns: 40 } })
          .finish()
          .publish(),
    ],
  ])("a %s that kills %i workers in a row pauses the plan", (what, times, make) => {
    const drive = make();
    for (let died = 1; died < times; died++) drive.takeLease({ goal: null });
    expect(drive.plan.phase.kind).toBe("active");
    const message = `steadyhand died ${times} times in a row in the ${what}. A check or setup may be killing it, or using up the memory. \`steadyhand resume plan\` tries once more.`;
    expect(drive.takeLease({ goal: null }).plan.phase).toEqual({
      kind: "paused",
      cause: { code: "WORKER_FAILED", message },
    });
    expect(drive.takeLease({ goal: null }).plan.crashes).toBe(times);
  });
});

describe("releases", () => {
  test("a goal that is let go has its turn interrupted", () => {
    const drive = ready().begin();
    expect(drive.send({ type: "release", fence: drive.fence, ifIdle: true }).log[0]).toBe(
      "lease.released G1: The goal was let go.",
    );
    expect(drive.data("lease.released")).toEqual({ epoch: 2 });
    expect([drive.goal.lease, drive.step, holdersOf(drive.plan)]).toEqual([null, "saving", ["w"]]);
  });

  test("leaving the plan lets go of the holder's own goals", () => {
    const drive = ready({ goals: apart("A", "B", "C") })
      .takeLease()
      .on("G2")
      .takeLease({ holder: "v" });
    expect(drive.send({ type: "release", fence: drive.planFence, ifIdle: false }).log).toEqual([
      "lease.released: Worker w left the plan.",
    ]);
    expect([drive.data("lease.released"), holdersOf(drive.plan)]).toEqual([{ epoch: 1 }, ["v"]]);
  });

  test("a goal that is put back to its start has no holder", () => {
    const { plan, goal } = ready().takeLease();
    const mine = structuredClone(goal);
    enterStep({ plan, now: 0, log: () => expect.unreachable() }, mine, { kind: "pending" });
    expect(mine.lease).toBeNull();
  });

  test("an idle holder may not leave work behind", () => {
    const leave = (drive: Drive) => drive.send({ type: "release", fence: drive.planFence, ifIdle: true });
    expect(refusal(() => leave(ready()))).toBe(stale("Leaving for want of work"));
    expect(leave(stuck()).plan.lease).toBeNull();
  });
});

describe("what is owed", () => {
  test("follows a plan from its baseline to its end", () => {
    const drive = new Drive({ goals: [goal("One"), goal("Two")] });
    expect(owed(drive)).toEqual(["baseline"]);
    expect(owed(drive.baseline())).toEqual(["publish", "start G1"]);
    expect(owed(drive.publish().takeLease())).toEqual(["turn G1"]);
    expect(owed(drive.turn(report("done")))).toEqual(["save G1"]);
    expect(owed(drive.save())).toEqual(["check G1"]);
    expect(owed(drive.check())).toEqual(["turn G1"]);
    expect(owed(drive.turn(review("approve")))).toEqual(["publish", "start G2"]);
    expect(owed(drive.on("G2").finish().publish())).toEqual(["final"]);
    expect(owed(drive.final())).toEqual([]);
  });

  test("goals under way come before those that can start", () => {
    expect(owed(two().on("G2").turn(report("blocked")).save())).toEqual(["turn G2", "start G1"]);
  });

  test("a goal waits for all that it comes after", () => {
    const drive = ready({ goals: [...apart("A", "B"), goal("C", { after: ["G1", "G2"] })] })
      .finish()
      .on("G3");
    expect(workOf(drive.plan, drive.goal)).toBeNull();
  });

  test("only the first in line merges", () => {
    expect(owed(twoInLine())).toEqual(["merge G2"]);
  });

  test("a paused plan only keeps what is done, and a draft is owed nothing", () => {
    expect(owed(two().finish().on("G2").turn(report("done")).send({ type: "pause" }))).toEqual(["publish", "save G2"]);
    expect(owed(new Drive({ draft: true }))).toEqual([]);
  });

  test("nothing else starts while the planner works", () => {
    expect(owed(new Drive({ draft: true }).send({ type: "replan", text: "More." }))).toEqual(["turn PLAN"]);
  });

  test("the final run waits for the answer to the plan's question", () => {
    expect(
      owed(
        ready()
          .finish()
          .publish()
          .given((_, plan) => (plan.question = "What?")),
      ),
    ).toEqual([]);
  });

  test("in the user's harness, nothing is owed before the first report", () => {
    const drive = new Drive({ attended: true, goals: apart("One", "Two") });
    expect(owed(drive.attach())).toEqual([]);
    expect(owed(drive.given((goal) => (goal.step = { kind: "checking" })))).toEqual(["baseline"]);
    expect(owed(drive.baseline().publish())).toEqual(["check G1"]);
    expect(owed(ready().attach())).toEqual(["watch G1"]);
  });

  test("work that only the user can unblock does not keep a worker", () => {
    const waits = { G1: { kind: "user" as const, agents: [], text: "Sign in." } };
    expect(hasWork(ready().tell({ type: "waiting", waits }).plan)).toBe(false);
    expect(hasWork(two().tell({ type: "waiting", waits }).plan)).toBe(true);
    expect(hasWork(new Drive().baseline().tell({ type: "waiting", waits }).plan)).toBe(true);
    expect(hasWork(ready().tell({ type: "waiting", waits: { G1: { kind: "time", until: 1, text: "" } } }).plan)).toBe(
      true,
    );
  });
});
