// A turn's start and end, what it is charged, and what follows when an agent fails.

import { describe, expect, test } from "vitest";
import { abandonTurn, agentsFor } from "../../../src/core/goal/turns.ts";
import { decide } from "../../../src/core/plan/decide.ts";
import { type Drive, ENDED, failed, INTERRUPTED, REVISE, ready, report, review } from "../plan-driver.ts";
import { goal, refusal, stale } from "../plans.ts";

const reviewing = (...given: Parameters<typeof ready>) =>
  ready(...given)
    .work()
    .check();
const fail = (drive: Drive) => drive.begin().end(failed());

describe("starting", () => {
  test("a turn is counted when it starts", () => {
    const drive = ready().begin();
    expect(drive.goal.turn).toEqual({
      role: "owner",
      agent: "olly",
      session: "s",
      startedAt: 1000,
      call: null,
      refusedCalls: 0,
      messages: [],
      stop: null,
    });
    expect(drive.goal.counters.turns).toBe(1);
    expect(drive.log).toEqual(["turn.started G1: Turn 1: the owner (olly)."]);
    expect(drive.data("turn.started")).toEqual({ role: "owner", agent: "olly", session: "s", turn: 1 });
  });

  test.each<[string, () => unknown]>([
    ["during checks", () => ready().work().begin()],
    ["beside another", () => ready().begin().begin()],
    ["while paused", () => ready().takeLease().send({ type: "pause" }).begin()],
    ["for an agent without the role", () => ready().begin("rex")],
    [
      "in the user's own seat",
      () =>
        ready()
          .takeLease()
          .given((_, plan) => (plan.attended = true))
          .begin(),
    ],
    [
      "once time is up",
      () =>
        ready({ budget: { deadline: { at: 2000, asked: "2s" } } })
          .takeLease()
          .at(2000)
          .begin(),
    ],
  ])("no turn starts %s", (_, act) => expect(refusal(act)).toBe(stale("The turn")));

  test("an owner with a session comes first, unless its seat has passed on", () => {
    const drive = ready({ roles: { owner: ["a", "b", "c"], reviewer: ["a", "b"] } }).open("b");
    expect(agentsFor(drive.plan, drive.goal, "owner")).toEqual(["b", "a", "c"]);
    expect(agentsFor(drive.plan, drive.goal, "reviewer")).toEqual(["a", "b"]);
    drive.given((goal) => (goal.roles.owner.agent = 2));
    expect(agentsFor(drive.plan, drive.goal, "owner")).toEqual(["c"]);
  });

  test("a session keeps its cost only when it is resumed", () => {
    const drive = ready().begin().open();
    const granted = "every permission is granted.";
    expect(drive.log).toEqual([`session.opened G1: olly opened a session in its default mode; ${granted}`]);
    drive.end(INTERRUPTED, { tokens: null, cost: 2 }).save().begin().open("olly", true, "auto");
    expect(drive.log).toEqual([`session.opened G1: olly resumed its session in mode auto; ${granted}`]);
    expect(drive.data("session.opened")).toEqual({
      agent: "olly",
      id: "own",
      cwd: "/own",
      resumed: true,
      mode: "auto",
    });
    expect(drive.goal.session).toEqual({ agent: "olly", id: "own", cwd: "/own", cost: 2 });
    expect(drive.open().log[0]).toContain("olly opened a new session, with a hand-over, in its default mode");
    expect(drive.goal.session?.cost).toBe(0);
    expect(ready().open("olly", true).goal.session?.cost).toBe(0);
  });
});

describe("ending", () => {
  test("a turn ends once, and files are saved only after one", () => {
    expect(refusal(() => ready().end())).toBe(stale("The turn's result"));
    expect(refusal(() => ready().save())).toBe(stale("The snapshot"));
  });

  test("a report takes effect once the files are saved", () => {
    const drive = ready().begin().call(report("done")).at(1500).end(ENDED, { tokens: 7, cost: 1 });
    expect(drive.log).toEqual([
      "turn.ended G1: The owner's turn ended.",
      "goal.reported G1: The owner reports done: So far.",
    ]);
    expect(drive.entries.map(({ data }) => data)).toEqual([
      { role: "owner", agent: "olly", session: "s", outcome: ENDED, durationMs: 500, tokens: 7, cost: 1 },
      { status: "done" },
    ]);
    expect(drive.goal).toMatchObject({ step: { kind: "saving", end: { kind: "done" } }, turn: null, stepSince: 1500 });
    expect(drive.save().log).toEqual(["goal.saved G1: Saved the owner's files as c1."]);
    expect(drive.data("goal.saved")).toEqual({ commit: "c1", changed: true });
    expect(drive.step).toBe("checking");
  });

  test("a report may suggest a goal", () => {
    const drive = ready().turn({ tool: "report", status: "done", summary: "Ok.", suggestedGoals: [{ title: "More" }] });
    expect(drive.plan.suggestions).toMatchObject([{ id: "S1", goal: { title: "More" } }]);
  });

  test("an owner that ends without a report has its work checked", () => {
    expect(ready().begin().end().save().step).toBe("checking");
  });

  test("spending adds up by role and agent, and what is unknown stays unknown", () => {
    const drive = ready({ roles: { owner: ["a", "b"], reviewer: ["a"] } }).open("a");
    drive.begin().at(1100).end(INTERRUPTED).save().begin().at(1300).end(INTERRUPTED).save();
    expect(drive.goal.spent).toEqual([
      { role: "owner", agent: "a", turns: 2, durationMs: 300, tokens: null, cost: null },
    ]);
    drive
      .begin()
      .end(INTERRUPTED, { tokens: 5, cost: 1 })
      .save()
      .begin()
      .end(INTERRUPTED, { tokens: 6, cost: 2 })
      .save();
    drive.begin("b").at(0).end().save().check().turn(REVISE, { tokens: 1, cost: 9 });
    expect(drive.goal.spent).toEqual([
      { role: "owner", agent: "a", turns: 4, durationMs: 300, tokens: 11, cost: 3, atLeast: ["tokens", "cost"] },
      { role: "owner", agent: "b", turns: 1, durationMs: 0, tokens: null, cost: null },
      { role: "reviewer", agent: "a", turns: 1, durationMs: 0, tokens: 1, cost: 9 },
    ]);
    expect(drive.goal.session?.cost).toBe(3);
  });

  test("a recorded call stands, and costs its turn, however the turn ends", () => {
    const drive = reviewing().given((goal) => (goal.roles.reviewer = { agent: 0, failures: 1, backoffs: 1 }));
    drive.begin().call(review("approve")).end(failed("limited"));
    expect(drive.log[0]).toBe("turn.failed G1: The reviewer's turn failed: Boom.");
    expect(drive.goal).toMatchObject({
      step: { kind: "done" },
      counters: { turns: 2 },
      roles: { reviewer: { failures: 0, backoffs: 0 } },
    });
  });

  test("an interrupted turn is taken again, and is no failure", () => {
    const drive = reviewing();
    const { attempt } = drive.goal;
    expect(drive.begin().end(INTERRUPTED).log).toEqual(["turn.interrupted G1: The reviewer's turn was interrupted."]);
    expect(drive.goal).toMatchObject({
      step: { kind: "reviewing" },
      attempt: attempt + 1,
      roles: { reviewer: { failures: 0 } },
    });
  });

  test.each(["limited", "signed_out"] as const)("a turn whose login is %s is given back", (reason) => {
    const drive = reviewing().begin().end(failed(reason));
    expect(drive.goal).toMatchObject({ counters: { turns: 1 }, roles: { reviewer: { failures: 0, backoffs: 0 } } });
    expect(
      drive
        .begin()
        .given((goal) => (goal.counters.turns = 0))
        .end(failed(reason)).goal.counters.turns,
    ).toBe(0);
  });

  test.each([
    [INTERRUPTED, failed("limited"), "turn.failed", 0],
    [INTERRUPTED, failed("error"), "turn.interrupted", 1],
    [INTERRUPTED, ENDED, "turn.interrupted", 1],
    [failed("stopped"), failed("limited"), "turn.failed", 1],
  ])("a turn stopped as %j that reports %j is %s, and costs %i", (stop, reported, kind, turns) => {
    const drive = ready()
      .begin()
      .given(({ turn }) => Object.assign(turn ?? {}, { stop }))
      .end(reported);
    expect([drive.kinds, drive.goal.counters.turns]).toEqual([[kind], turns]);
  });

  test("only the first overloads are spared", () => {
    const drive = reviewing({ limits: { backoffs: 1 } });
    expect(drive.begin().end(failed("overloaded")).goal.roles.reviewer).toEqual({ agent: 0, failures: 0, backoffs: 1 });
    expect(drive.begin().end(failed("overloaded")).goal.roles.reviewer.failures).toBe(1);
  });

  test("an abandoned turn is charged, and nothing follows from its call", () => {
    const drive = ready().begin().call(report("done"));
    const [mine, kinds] = [structuredClone(drive.goal), [] as string[]];
    const change = { plan: drive.plan, now: 1200, log: (kind: string) => void kinds.push(kind) };
    abandonTurn(change, mine);
    abandonTurn(change, mine);
    expect(kinds).toEqual(["turn.interrupted"]);
    expect(mine).toMatchObject({
      turn: null,
      step: { kind: "working" },
      spent: [{ durationMs: 200, tokens: null, cost: null }],
    });
  });

  test.each(["done", "progress", "blocked"] as const)("a report of %s with no change is an idle turn", (status) => {
    const drive = ready().turn(report(status)).save(false);
    expect(drive.log[0]).toBe("goal.saved G1: The owner changed no file.");
    expect(drive.goal.counters.idleTurns).toBe(1);
  });

  test("an interrupted turn is not idle, and a change ends the run of idle ones", () => {
    const drive = ready().turn(report("progress")).save(false).begin().end(INTERRUPTED).save(false);
    expect([drive.step, drive.goal.counters.idleTurns]).toEqual(["working", 1]);
    expect(drive.turn(report("progress")).save().goal.counters.idleTurns).toBe(0);
  });
});

describe("failing", () => {
  test("an owner is tried again, then replaced, and after the last the arbiter is called", () => {
    const drive = fail(ready({ roles: { owner: ["a", "b"] } }).open("a")).save();
    expect(drive.goal).toMatchObject({ step: { kind: "working" }, roles: { owner: { agent: 0, failures: 1 } } });
    expect(fail(drive).save().log[1]).toBe("role.passed G1: The owner (a) failed 2 turns in a row. b takes over.");
    expect(drive.data("role.passed")).toEqual({ role: "owner", agent: "b" });
    expect(drive.goal).toMatchObject({
      step: { kind: "working" },
      session: null,
      roles: { owner: { agent: 1, failures: 0 } },
    });
    const text = "The owner (b) failed 2 turns in a row. The last time:\n> Boom.";
    expect(fail(fail(drive).save()).save().goal.step).toEqual({
      kind: "arbitrating",
      dispute: { role: "owner", text },
    });
  });

  test("a good turn clears the owner's failures", () => {
    expect(fail(ready()).save().begin().end().goal.roles.owner.failures).toBe(0);
  });

  test("the only owner keeps its session, and so does one whose reviewer fails", () => {
    expect(fail(ready({ limits: { failures: 1 } }).open()).save().goal.session).not.toBeNull();
    const drive = reviewing({ limits: { failures: 1 }, roles: { owner: ["a", "b"] } }).open("a");
    const text =
      "The reviewer (rex) failed 1 turn in a row. The last time:\n> It ended its turn without calling `review`.";
    expect(drive.begin().end().goal.step).toEqual({ kind: "arbitrating", dispute: { role: "reviewer", text } });
    expect(drive.goal.session).not.toBeNull();
  });

  test("when the arbiter fails too, the user hears of both", () => {
    const drive = fail(
      ready({ limits: { failures: 1 } })
        .turn(report("blocked"))
        .save(),
    );
    expect(drive.question).toContain(
      "blocked:\n> So far.\n\nThe arbiter (abe) failed 1 turn in a row. The last time:\n> Boom.",
    );
    expect(drive.answer("Go on.").step).toBe("working");
  });

  test("a planner that fails goes to the user, never to the arbiter", () => {
    const drive = fail(ready({ goals: [], limits: { failures: 1 } }));
    expect(drive.log[1]).toMatch(
      /^question.asked: The planner cannot go on without you.\n\nThe planner \(pat\) failed/,
    );
    drive.answer("Again.").turn({ tool: "propose", title: "New", goals: [goal("One")] });
    expect([drive.step, drive.plan.title]).toEqual(["done", "New"]);
  });
});

test("a result is refused for an earlier attempt, and for no goal", () => {
  const drive = ready().begin();
  const result = { type: "delivered" as const, messages: [], attempt: 0 };
  expect(refusal(() => decide(drive.plan, { ...result, fence: drive.fence }, 0))).toBe(
    stale("The result of attempt 0 at G1"),
  );
  expect(refusal(() => decide(drive.plan, { ...result, fence: drive.planFence }, 0))).toBe(
    stale("A result for no goal"),
  );
});
