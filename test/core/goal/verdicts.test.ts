// Done is proven, and every loop ends: checks, reviews, rulings and the bounds between them.

import { describe, expect, test } from "vitest";
import { acceptedPaths, checksOf, currentProof, hasPassed, passed } from "../../../src/core/proof/evidence.ts";
import { Drive, guarded, JUDGED, proofOf, REVISE, ready, report, review, rule } from "../plan-driver.ts";
import { evidenceOf, goal, refusal, stale } from "../plans.ts";

const FRESH = { turns: 0, arbitrations: 0, rounds: 0, failedChecks: 0, idleTurns: 0 };
const deadlocked = () =>
  ready({ limits: { rounds: 1 } })
    .open()
    .work()
    .check([], { guarded: guarded("t") })
    .turn(REVISE);

describe("checks", () => {
  test.each([
    [{}, true],
    [{ exitCode: 1 }, false],
    [{ outcome: "timeout" as const }, false],
    [{ ranNoTests: true }, false],
  ])("evidence with %j passes: %s", (more, passes) => expect(passed(evidenceOf("a", "c", more))).toBe(passes));

  test("evidence counts only for its own command and commit", () => {
    const run = { commit: "c", failedSetup: null, evidence: [evidenceOf("a", "old"), evidenceOf("b", "c")] };
    expect(["a", "b", "z"].map((command) => hasPassed(run, command))).toEqual([false, true, false]);
  });

  test("a result counts only while checking, and for the snapshot", () => {
    const checked = (drive: Drive, commit: string) =>
      refusal(() => drive.result({ type: "checked", proof: proofOf(commit, ["one", "suite"]) }));
    expect(checked(ready().work(), "other")).toBe(stale("The checks' result"));
    expect(checked(ready().work().check(), "c1")).toBe(stale("The checks' result"));
  });

  test("failing work goes back unreviewed, and passing work goes to the reviewer", () => {
    const drive = ready().work().check(["one", "suite"]);
    expect(drive.log).toEqual([
      "checks.failed G1: Not done: `one` failed with exit code 1; `suite` failed with exit code 1 on c1.",
    ]);
    expect(drive.data("checks.failed")).toEqual(proofOf("c1", ["one", "suite"], ["one", "suite"]));
    expect([drive.step, drive.goal.counters.failedChecks, currentProof(drive.work().goal)]).toEqual([
      "working",
      1,
      null,
    ]);
    expect(drive.check().log).toEqual([
      "checks.passed G1: `one`, `suite` fail without this change. 2 checks passed on c2.",
    ]);
    expect(drive.data("checks.passed")).toEqual(proofOf("c2", ["one", "suite"]));
    expect([drive.step, drive.goal.counters.failedChecks]).toEqual(["reviewing", 0]);
  });

  test("a check that did not run, or whose setup failed, proves nothing", () => {
    expect(
      ready()
        .work()
        .check([], { evidence: [evidenceOf("one", "c1")] }).step,
    ).toBe("working");
    const drive = ready()
      .work()
      .check([], { failedSetup: evidenceOf("setup", "c1", { outcome: "error" }) });
    expect(drive.log).toEqual(["checks.failed G1: Not done: `setup` could not start on c1."]);
  });

  test("a plan-wide check that failed on the base is not held against a goal", () => {
    const drive = new Drive().baseline("suite").work().check(["one", "suite"]);
    expect(drive.log).toEqual(["checks.failed G1: Not done: `one` failed with exit code 1 on c1."]);
    expect(drive.work().check(["suite"]).log).toEqual([
      "checks.passed G1: `one` fails without this change. 1 check passed on c2; 1 that failed on the base still does.",
    ]);
  });

  test("a goal's own check is never waived, nor one that an import is said to pass", () => {
    const drive = new Drive({ checks: ["one", "held", "old"] });
    const waived = () => checksOf(drive.plan, drive.goal).flatMap(({ command, waived }) => (waived ? command : []));
    expect(waived()).toEqual([]);
    drive.baseline("one", "held", "old").given((_, plan) => Object.assign(plan, { origin: { held: ["held"] } }));
    expect(waived()).toEqual(["old"]);
  });

  test("a criterion that is judged adds no check", () => {
    const { plan, goal } = new Drive({ goals: JUDGED });
    expect(checksOf(plan, goal).map(({ command }) => command)).toEqual(["one", "suite"]);
  });

  test("a flaky check is noted once for each goal", () => {
    const flaky = (commit: string) => ["one", "suite"].map((command) => evidenceOf(command, commit, { flaky: true }));
    const drive = new Drive().tell({
      type: "baselined",
      run: proofOf("base", [], [], { evidence: flaky("base").slice(1) }),
    });
    expect(drive.log[0]).toBe("check.flaky: Flaky: `suite` passed on its second try.");
    expect(
      drive
        .work()
        .check([], { evidence: flaky("c1") })
        .data("check.flaky"),
    ).toEqual(flaky("c1")[0]);
    expect(
      drive
        .turn(REVISE)
        .work()
        .check([], { evidence: flaky("c2") }).kinds,
    ).toEqual(["checks.passed"]);
    expect(drive.plan.flaky).toEqual([
      { goal: null, command: "suite" },
      { goal: "G1", command: "one" },
      { goal: "G1", command: "suite" },
    ]);
  });

  test("work that is no longer proven is checked before it is reviewed", () => {
    const drive = ready()
      .work()
      .check()
      .begin()
      .given((_, plan) => plan.settings.checks.push("new"));
    expect(drive.call(review("approve")).end().step).toBe("checking");
  });
});

describe("with no reviewer", () => {
  const alone = (goals = [goal("One")]) => ready({ goals, roles: { reviewer: [] } });

  test("proven work lands, with guarded changes only if it passes without them", () => {
    expect(alone().work().check().step).toBe("done");
    const drive = alone()
      .work()
      .check([], { guarded: guarded("t"), passesWithOriginals: true });
    expect([drive.step, drive.plan.unaccepted]).toEqual(["done", guarded("t")]);
  });

  test("the user is asked about what no check can show", () => {
    const head = "G1 (One) has no failing check, and the rest is for you to judge.";
    const criteria = "These criteria have no check:\n- C2: It reads well.";
    const files = "The checks were not seen to pass without these changes to guarded files:\n- t: a test";
    const tail =
      'The owner said:\n> So far.\n\nDo you accept the work? "yes" lands it. Any other answer goes to the owner.';
    expect(alone(JUDGED).work().check().question).toBe([head, criteria, tail].join("\n\n"));
    expect(
      alone()
        .work()
        .check([], { guarded: guarded("t") }).question,
    ).toBe([head, files, tail].join("\n\n"));
    const drive = alone(JUDGED)
      .work()
      .check([], { guarded: guarded("t") });
    expect(drive.goal).toMatchObject({ step: { question: { kind: "accept" } }, lease: null });
    expect(drive.answer("yes").goal).toMatchObject({
      step: { kind: "done" },
      approval: { commit: "c1", by: "user", accepted: ["t"] },
    });
  });
});

describe("reviews", () => {
  test("an approval is for one commit, with its guarded changes", () => {
    const drive = ready({ goals: JUDGED })
      .work()
      .check([], { guarded: guarded("t") })
      .turn(review("approve", { acceptedChanges: ["t"] }));
    expect(drive.log[1]).toBe("goal.reviewed G1: The reviewer says approve: Seen.");
    expect(drive.data("goal.reviewed")).toEqual({
      agent: "rex",
      commit: "c1",
      verdict: "approve",
      summary: "Seen.",
      findings: [],
    });
    expect([drive.step, drive.goal.approval?.by, acceptedPaths(drive.goal)]).toEqual(["done", "reviewer", ["t"]]);
    expect(acceptedPaths({ ...drive.goal, snapshot: { commit: "c2", tree: "" } })).toEqual([]);
    expect(acceptedPaths({ ...drive.goal, snapshot: null })).toEqual([]);
  });

  test("findings go back to the owner, and the last five reviews are kept", () => {
    const drive = ready({ limits: { rounds: 9 } });
    for (let round = 0; round < 6; round++) drive.work().check().turn(REVISE);
    expect(drive.log[1]).toBe("goal.reviewed G1: The reviewer says revise: Seen.\n- Fix it.");
    expect([drive.step, drive.goal.counters.rounds]).toEqual(["working", 6]);
    expect(drive.goal.reviews.map(({ commit }) => commit)).toEqual(["c2", "c3", "c4", "c5", "c6"]);
  });

  test("a blocked reviewer calls the arbiter, and reviews again after the user's word", () => {
    const drive = ready().work().check().turn(review("blocked"));
    expect(drive.log.at(-1)).toBe("goal.disputed G1: The reviewer is blocked:\n> Seen.");
    expect(drive.goal.step).toMatchObject({ dispute: { role: "reviewer" } });
    expect(drive.turn(rule("escalate")).answer("Look again.").step).toBe("reviewing");
  });

  test("nothing is reviewed or accepted without a proof", () => {
    const forget = (drive: Drive) => drive.given((goal) => (goal.proof = null));
    expect(refusal(() => forget(ready().work().check()).turn(review("approve")))).toBe(stale("The review"));
    expect(
      refusal(() =>
        forget(
          ready({ goals: JUDGED, roles: { reviewer: [] } })
            .work()
            .check(),
        ).answer("yes"),
      ),
    ).toBe(stale("The approval"));
  });
});

describe("bounds", () => {
  test.each<[string, (drive: Drive) => Drive, string]>([
    [
      "rounds",
      (drive) => drive.work().check().turn(REVISE),
      "The reviewer asked for changes 2 times.\n\nThe reviewer said:\n> Seen.\n> \n> - Fix it.",
    ],
    [
      "failedChecks",
      (drive) => drive.work().check(["one"]),
      "The owner said done and the work did not pass, 2 times in a row.\n\n- `one` failed with exit code 1",
    ],
    [
      "idleTurns",
      (drive) => drive.turn(report("progress")).save(false),
      "The owner changed no file for 2 turns in a row.",
    ],
  ])("at the limit of %s the arbiter is called, and after that the user", (limit, round, why) => {
    const drive = ready({ limits: { [limit]: 2 } });
    const text = `${why}\n\nThe owner said:\n> So far.`;
    expect(round(drive).step).toBe("working");
    expect(round(drive).goal.step).toEqual({ kind: "arbitrating", dispute: { role: "owner", text } });
    const { turns } = drive.goal.counters;
    expect(drive.turn(rule("revise")).goal.counters).toEqual({ ...FRESH, turns: turns + 1, arbitrations: 1 });
    expect(round(round(drive)).question).toContain(text);
    expect(drive.answer("Go on.").goal).toMatchObject({ step: { kind: "working" }, counters: FRESH });
  });

  test("the last turn's work is still checked, and the question says all that was tried", () => {
    const drive = ready({ limits: { turns: 3 } })
      .work()
      .check()
      .turn(REVISE)
      .work()
      .check();
    expect(drive.log[1]).toBe(
      [
        "question.asked G1: G1 (One) cannot go on without you.",
        "It has used all of its 3 turns.",
        "The reviewer said:\n> Seen.\n> \n> - Fix it.",
        "The owner said:\n> So far.",
        "Tried so far: 2 turns of the owner (olly), 1 turn of the reviewer (rex).",
        "What should the agents do?",
      ].join("\n\n"),
    );
    expect(drive.answer("Go on.").step).toBe("reviewing");
  });

  test("with no turn left for the arbiter, the user gets the dispute", () => {
    const drive = ready({ limits: { turns: 1 } })
      .turn(report("blocked"))
      .save();
    expect(drive.question).toContain("1 turn.\n\nThe owner is blocked:\n> So far.");
    expect(drive.answer("Go on.").step).toBe("working");
  });

  test("a question quotes the last three rulings", () => {
    const drive = ready({ limits: { arbitrations: 4 } });
    for (const reason of "abcd") drive.turn(report("blocked")).save().turn({ tool: "rule", ruling: "revise", reason });
    expect(
      drive
        .turn(report("blocked"))
        .save()
        .question?.match(/(?<=The arbiter ruled revise:\n> )./g),
    ).toEqual(["b", "c", "d"]);
  });
});

describe("rulings", () => {
  test("revise keeps the work, and clears the failures of every seat", () => {
    const drive = deadlocked()
      .given((goal) => (goal.roles.owner = { agent: 0, failures: 1, backoffs: 2 }))
      .turn(rule("revise"));
    const ruled = { agent: "abe", ruling: "revise", reason: "Because." };
    expect(drive.entries.slice(1)).toEqual([
      { kind: "goal.ruled", goal: "G1", text: "The arbiter rules revise: Because.", data: ruled },
    ]);
    expect(drive.goal).toMatchObject({
      step: { kind: "working" },
      rulings: [ruled],
      guidance: [{ from: "arbiter", text: "Because." }],
      snapshot: { commit: "c1" },
      roles: { owner: { failures: 0, backoffs: 0 } },
    });
  });

  test("proceed overrules the reviewer, but accepts no guarded change", () => {
    const drive = deadlocked().turn(rule("proceed"));
    expect([drive.step, drive.goal.approval]).toEqual(["checking", { commit: "c1", by: "arbiter", accepted: [] }]);
    expect(drive.check([], { guarded: guarded("t") }).step).toBe("needs_you");
  });

  test("proceed does not judge in the user's place", () => {
    const drive = ready({ goals: JUDGED, roles: { reviewer: [] } })
      .work()
      .check()
      .answer("No.");
    expect(drive.turn(report("blocked")).save(false).turn(rule("proceed")).check().step).toBe("needs_you");
  });

  test("proceed lands nothing that was never checked", () => {
    const drive = ready().turn(report("blocked")).save().turn(rule("proceed"));
    expect([drive.kinds.at(-1), drive.step, drive.goal.approval]).toEqual(["ruling.limited", "working", null]);
  });

  test("proceed lands nothing that fails", () => {
    const drive = ready({ limits: { failedChecks: 1 } })
      .work()
      .check(["one"])
      .turn(rule("proceed"));
    expect(drive.log[2]).toBe("ruling.limited G1: No ruling lands work that has not passed its checks.");
    expect([drive.step, drive.goal.approval]).toEqual(["working", null]);
  });

  test("reset starts again from nothing, and names the old work", () => {
    const drive = deadlocked()
      .given((goal) => goal.conflicts.push("a"))
      .turn(rule("reset"));
    expect(drive.log[2]).toBe("goal.reset G1: Starting again from the base. The old work is kept as c1.");
    expect(drive.data("goal.reset")).toEqual({ kept: "c1" });
    expect(drive.goal).toMatchObject({
      checkoutId: expect.stringMatching(/^1000-/),
      snapshot: null,
      session: null,
      proof: null,
      summary: "",
      reviews: [],
      conflicts: [],
    });
    const unsaved = deadlocked()
      .given((goal) => (goal.snapshot = null))
      .turn(rule("reset"));
    expect(unsaved.log[2]).toBe("goal.reset G1: Starting again from the base.");
  });

  test("escalate resets nothing", () => {
    const drive = deadlocked().turn(rule("escalate"));
    expect([drive.step, drive.goal.counters.rounds]).toEqual(["needs_you", 1]);
  });

  test("a ruling needs a dispute", () => {
    const drive = deadlocked()
      .begin()
      .call(rule("proceed"))
      .given((goal) => (goal.step = { kind: "working" }));
    expect(refusal(() => drive.end())).toBe(stale("The ruling"));
  });
});
