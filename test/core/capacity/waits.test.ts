// Goals that wait for an agent or a worker, and how workers share plans.

import { describe, expect, test } from "vitest";
import type { Admission } from "../../../src/core/capacity/login.ts";
import { chooseAgent, describeCandidate, roleOwed, waitsForUser } from "../../../src/core/capacity/waits.ts";
import {
  commitsOf,
  freeWork,
  isOverdue,
  isUnserved,
  lackedAgent,
  nextInLine,
  type SeenWorker,
  viewWorker,
  whyUnserved,
} from "../../../src/core/capacity/workers.ts";
import { Drive, LATER, REVISE, ready, SIGN_IN, stuck, wait } from "../plan-driver.ts";
import { apart, goal } from "../plans.ts";

const agent = (agent: string, admission: Admission, signIn: string | null = null) => ({ agent, admission, signIn });
const limited = (until: number): Admission => ({ kind: "wait", until, why: "is limited" });
const OUT: Admission = { kind: "ask", why: "signed_out" };

function worker(more: Partial<SeenWorker> = {}): SeenWorker {
  const who = { id: "w", place: "here", machine: "m", pid: 7, started: "s", version: "1", agents: ["a"], parallel: 2 };
  return { ...who, goals: [], draining: false, unfit: {}, everyMs: 10, seenAt: 0, silentMs: 0, lost: false, ...more };
}

describe("choosing an agent", () => {
  test.each<Admission>([{ kind: "go" }, { kind: "try", refused: false }])(
    "the first that may %j is taken",
    (admission) => {
      expect(chooseAgent([agent("a", OUT), agent("c", admission), agent("b", { kind: "go" })])).toEqual({ agent: "c" });
    },
  );

  test("with none, the goal waits for the earliest, or else for the user", () => {
    const out = "c is signed out. Sign it in, then run `steadyhand agents reset c`.";
    expect(chooseAgent([agent("b", limited(5)), agent("c", OUT), agent("a", limited(9))])).toEqual({
      wait: { kind: "time", until: 5, text: `a is limited. b is limited. ${out}` },
    });
    expect(chooseAgent([agent("c", OUT), agent("a", OUT)])).toEqual({
      wait: { kind: "user", agents: ["a", "c"], text: expect.stringContaining(out) },
    });
  });

  test.each([
    [agent("a", { kind: "go" }), "a is ready."],
    [
      agent("a", OUT, "a login"),
      "a is signed out. Sign in with `a login`; if it does not come back by itself then, run `steadyhand agents reset a`.",
    ],
    [
      agent("a", { kind: "ask", why: "overdue" }),
      "a has stayed limited for longer than its longest window. Check its plan or credit, then run `steadyhand agents reset a`.",
    ],
  ])("%j is explained", (candidate, text) => expect(describeCandidate(candidate)).toBe(text));

  test("a goal that has not started is owed its owner", () => {
    expect([ready(), ready().work(), ready().work().check()].map(({ goal }) => roleOwed(goal))).toEqual([
      "owner",
      undefined,
      "reviewer",
    ]);
  });
});

describe("waits", () => {
  test("a wait is recorded once, and so is its end", () => {
    const drive = wait(ready(), { G1: LATER });
    expect(drive.entries).toEqual([{ kind: "goal.waiting", goal: "G1", text: "Waiting: Later.", data: { until: 5 } }]);
    expect(wait(drive, { G1: { ...LATER } }).log).toEqual([]);
    expect(wait(drive, { G1: null }).log).toEqual(["goal.ready G1: An agent can take its turn again."]);
    expect(wait(drive, { G1: LATER }).takeLease().goal.wait).toBeNull();
  });

  test("goals that wait for the same thing share one question", () => {
    const other = { ...SIGN_IN, agents: ["b"], text: "Pay." };
    const drive = wait(ready({ goals: apart("A", "B", "C", "D") }), { G1: SIGN_IN, G2: SIGN_IN, G3: other, G4: LATER });
    expect(drive.log.filter((line) => line.startsWith("question"))).toEqual([
      "question.asked: Sign in.",
      "question.asked: Pay.",
    ]);
    expect([drive.data("goal.waiting"), waitsForUser(drive.plan)]).toEqual([{ until: null }, [SIGN_IN, other]]);
    expect(waitsForUser(wait(drive, { G3: null }).plan)).toEqual([SIGN_IN]);
  });

  test.each<[string, () => Drive]>([
    ["is held", () => ready().takeLease()],
    [
      "is owed checks",
      () =>
        ready()
          .work()
          .given((goal) => (goal.lease = null)),
    ],
    ["is paused", () => ready().send({ type: "pause" })],
    ["is in the user's harness", () => ready().attach()],
  ])("a goal that %s waits for no agent", (_, make) => expect(wait(make(), { G1: LATER }).log).toEqual([]));
});

describe("workers", () => {
  test("one is overdue after three missed reports", () => {
    expect([30, 31].map((silentMs) => isOverdue(worker(), silentMs))).toEqual([false, true]);
  });

  test("each is shown with what it does, and a lost one holds nothing", () => {
    const goals = [{ plan: "p", goal: "G1" }];
    expect(viewWorker(worker({ goals, unfit: { q: "No git." } }))).toEqual({
      ...{ id: "w", place: "here", pid: 7, version: "1", status: "working", agents: ["a"], parallel: 2, goals },
      lastSeen: "1970-01-01T00:00:00.000Z",
      cannotTake: [{ plan: "q", reason: "No git." }],
    });
    expect([worker(), worker({ draining: true })].map((each) => viewWorker(each).status)).toEqual(["idle", "draining"]);
    expect(viewWorker(worker({ goals, lost: true, draining: true }))).toMatchObject({ status: "lost", goals: [] });
  });

  test("one needs an agent for each role that is still to play", () => {
    const { plan } = new Drive({ roles: { owner: ["a", "b"], arbiter: [] } });
    expect(lackedAgent(plan, ["b", "rex"])).toBeNull();
    expect(lackedAgent(plan, ["rex"])).toBe('It has no agent named "a" or "b", for the owner.');
    expect(lackedAgent(new Drive({ goals: [] }).plan, [])).toBe('It has no agent named "pat", for the planner.');
  });

  test("a plan is unserved only if no worker that stays can take it", () => {
    const unfit = worker({ unfit: { p: "No git." } });
    expect(whyUnserved("p", [worker({ lost: true }), worker({ draining: true })])).toBe(
      "No worker is running. `steadyhand worker` starts one.",
    );
    expect(whyUnserved("p", [unfit, worker()])).toBeNull();
    expect(whyUnserved("p", [unfit, unfit, { ...unfit, place: "there" }])).toBe(
      "No worker can take it. here: No git. there: No git.",
    );
  });

  test("only the goals that would be next wait for a worker", () => {
    const unserved = (drive: Drive, epoch = drive.plan.epoch) =>
      drive.send({ type: "unserved", text: "Nobody.", epoch });
    const goals = [
      ...apart("Stuck", "Done", "Signed out"),
      goal("Next", { after: ["G2"] }),
      goal("Later", { after: ["G2", "G4"] }),
    ];
    const drive = wait(stuck({ goals }).on("G2").finish(), { G3: SIGN_IN });
    expect(unserved(drive, 0).log).toEqual([]);
    expect(isUnserved(drive.plan)).toBe(false);
    expect(unserved(drive).log).toEqual(["plan.unserved: Nobody."]);
    expect(isUnserved(drive.plan)).toBe(true);
    expect(drive.plan.goals.map(({ wait }) => wait)).toEqual([
      null,
      null,
      SIGN_IN,
      { kind: "worker", text: "Nobody." },
      null,
    ]);
    expect(unserved(drive).log).toEqual([]);
    expect(unserved(ready().send({ type: "pause" })).log).toEqual([]);
  });

  test("a free place goes to the plan with the fewest, then to the one that waited longest", () => {
    const bid = (plan: string, held: number, lastServed: number) => ({ plan, held, lastServed });
    expect(nextInLine([bid("a", 2, 0), bid("b", 1, 5), bid("c", 1, 3), bid("d", 1, 4)])?.plan).toBe("c");
  });

  test("work is free if no live worker or session has it", () => {
    const drive = new Drive({ goals: apart("A", "B", "C", "D") })
      .baseline()
      .takeLease()
      .on("G2")
      .takeLease({ holder: "dead" })
      .on("G3")
      .attach();
    expect(freeWork(drive.plan, ["w"])).toEqual([
      { goal: "G2", kind: "turn" },
      { goal: "G4", kind: "start" },
    ]);
  });

  test("a goal that travels needs every commit that it names", () => {
    const drive = ready({ goals: apart("A", "B") })
      .work()
      .check()
      .turn(REVISE)
      .work()
      .check(["a"])
      .work();
    drive.given((goal, plan) => Object.assign(plan, { tip: "tip" }) && Object.assign(goal, { base: "own" }));
    expect(commitsOf(drive.plan, drive.plan.goals)).toEqual(["base", "tip", "own", "c3", "c2", "c1"]);
    drive.given((goal) => Object.assign(goal, { step: { kind: "done" } }));
    expect(commitsOf(drive.plan, drive.plan.goals)).not.toContain("c1");
  });
});
