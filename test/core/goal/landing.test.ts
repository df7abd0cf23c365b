// How goals reach the tip, and the baseline and final run on either side of them.

import { describe, expect, test } from "vitest";
import type { CommandOf } from "../../../src/core/plan/commands.ts";
import { allChecks, checksLandedSince, checksOf } from "../../../src/core/proof/evidence.ts";
import { plannersChecks } from "../../../src/core/proof/runs.ts";
import type { Proof } from "../../../src/core/proof/state.ts";
import { Drive, guarded, proofOf, ready, report, review, twoInLine } from "../plan-driver.ts";
import { apart, evidenceOf, type Given, goal, refusal, stale } from "../plans.ts";

/** G1 has landed as c1, and G2 is approved at c2, which stands on the base. */
const behind = (given: Given = {}) =>
  ready({ goals: apart("One", "Two"), ...given })
    .on("G2")
    .takeLease()
    .on("G1")
    .finish()
    .on("G2")
    .work()
    .check();
const inLine = (given?: Given) => behind(given).turn(review("approve"));
const merged = (failing: string[] = [], more: Partial<Proof> = {}) => ({
  proof: proofOf("m", ["two", "one", "suite"], failing, more),
});
const merge = (drive: Drive, more: Partial<Omit<CommandOf<"merged">, "fence">> = {}) =>
  drive.result({
    type: "merged",
    onto: "c1",
    snapshot: { commit: "m", tree: "" },
    conflicts: [],
    ...merged(),
    ...more,
  });
const landed = () => ready().finish().publish();

describe("landing", () => {
  test("the proven commit becomes the tip, and the branch follows", () => {
    const drive = ready().finish();
    expect(drive.entries.at(-1)).toEqual({
      kind: "goal.landed",
      goal: "G1",
      text: "Landed as c1.",
      data: { commit: "c1" },
    });
    expect(drive.plan).toMatchObject({
      tip: "c1",
      landed: [{ goal: "G1", commit: "c1" }],
      landing: [],
      branch: { at: "base" },
    });
    expect(drive.goal).toMatchObject({ lease: null, conflicts: [] });
    expect(drive.publish().entries).toEqual([
      { kind: "branch.moved", goal: null, text: "branch is at c1.", data: { branch: "branch", commit: "c1" } },
    ]);
    expect(drive.plan.branch.at).toBe("c1");
  });

  test("nothing lands while the plan is paused", () => {
    const drive = ready().work().check().begin().call(review("approve")).send({ type: "pause" }).end();
    expect([drive.step, drive.plan.tip]).toEqual(["landing", "base"]);
    expect(drive.send({ type: "resume" }).plan.tip).toBe("c1");
  });

  test("a check that a goal mends is held against the next", () => {
    const drive = new Drive({ checks: ["a", "b"] }).baseline("a", "b").work().check(["b"]).turn(review("approve"));
    expect(drive.plan.red).toEqual(["b"]);
  });

  test("accepting a guarded file clears that file alone", () => {
    const drive = ready()
      .given((_, plan) => (plan.unaccepted = guarded("a", "b")))
      .work()
      .check([], { guarded: guarded("a") });
    expect(drive.turn(review("approve", { acceptedChanges: ["a"] })).plan.unaccepted).toEqual(guarded("b"));
  });

  test.each([
    ["checked_out", "is checked out"],
    ["foreign", "has commits that are not this plan's"],
  ] as const)("a branch that is %s is left alone", (because, why) => {
    const drive = ready().tell({ type: "rebranched", name: "new", because });
    expect(drive.log).toEqual([`branch.changed: branch ${why}, so it was left alone. The plan's branch is now new.`]);
    expect([drive.data("branch.changed"), drive.plan.branch]).toEqual([
      { left: "branch", name: "new" },
      { name: "new", at: null },
    ]);
  });
});

describe("merging", () => {
  test("a clean merge that passes keeps its approval and lands", () => {
    const drive = merge(inLine());
    expect(drive.entries[0]).toEqual({
      kind: "goal.merged",
      goal: "G2",
      text: "Merged with the tip as m.",
      data: { commit: "m" },
    });
    expect(drive.goal).toMatchObject({ base: "c1", otherChecks: ["one"], approval: { commit: "m", by: "reviewer" } });
    expect(drive.plan.tip).toBe("m");
  });

  test("a merge does not revive the approval of another commit", () => {
    const drive = inLine().given((goal) => (goal.approval = { commit: "old", by: "user", accepted: [] }));
    expect(merge(drive).goal.approval).toBeNull();
  });

  test("a merge that breaks another goal's check goes back", () => {
    const drive = merge(inLine(), merged(["one"]));
    expect([drive.step, drive.goal.approval, drive.plan.tip, drive.plan.landing]).toEqual(["working", null, "c1", []]);
  });

  test("a guarded change that matters only after the merge is judged", () => {
    expect(merge(inLine(), merged([], { guarded: guarded("t") })).step).toBe("checking");
    expect(merge(inLine(), merged([], { guarded: guarded("t"), passesWithOriginals: true })).step).toBe("done");
  });

  test.each([null, merged().proof])("a conflict goes back to the owner, with a check for its markers", (proof) => {
    const drive = merge(inLine(), { conflicts: ["a", "it's"], proof });
    expect(drive.log).toEqual(["goal.conflicted G2: It conflicts with the tip in a, it's."]);
    expect(drive.data("goal.conflicted")).toEqual({ conflicts: ["a", "it's"] });
    expect([drive.step, drive.goal.counters.failedChecks]).toEqual(["working", 1]);
    const markers = "! grep -snE '^(<{7}|>{7}) ' -- 'a' 'it'\\''s' | grep .";
    expect(checksOf(drive.plan, drive.goal).map(({ command }) => command)).toEqual(["two", markers, "one", "suite"]);
    expect(drive.finish().goal.conflicts).toEqual([]);
  });

  test("conflicts count towards the bound", () => {
    const drive = merge(inLine({ limits: { failedChecks: 1 } }), { conflicts: ["a", "b"], proof: null });
    expect(drive.log[1]).toContain("\n\nIt has conflicts in a, b.\n\nThe owner said:");
  });

  test("a merge counts only in line, onto the tip, with a proof of its own commit", () => {
    expect(refusal(() => merge(behind()))).toBe(stale("The merge"));
    expect(refusal(() => merge(inLine(), { onto: "other" }))).toBe(stale("The merge"));
    const onTip = inLine()
      .send({ type: "pause" })
      .given((goal) => (goal.base = "c1"));
    expect(refusal(() => merge(onTip))).toBe(stale("The merge"));
    for (const proof of [null, proofOf("c2", [])])
      expect(refusal(() => merge(inLine(), { proof }))).toBe(stale("The merge's proof"));
  });

  test("a goal that leaves the line leaves the others in it", () => {
    const drive = twoInLine();
    expect(drive.plan.landing).toEqual(["G2", "G1"]);
    expect(drive.say("queue").plan.landing).toEqual(["G2"]);
  });

  test("it must pass the checks of what landed after its base and is still done", () => {
    const drive = ready({ goals: apart("A", "B", "C", "D") })
      .finish()
      .on("G4")
      .takeLease()
      .on("G2")
      .finish()
      .on("G3")
      .finish();
    drive
      .given((goal) => (goal.step = { kind: "working" }))
      .on("G4")
      .given((goal) => (goal.otherChecks = ["x"]));
    expect(checksLandedSince(drive.plan, drive.goal)).toEqual(["x", "b"]);
  });
});

describe("the baseline", () => {
  test("says what passes and what fails before any work", () => {
    const drive = new Drive().given((_, plan) => (plan.crashes = 2)).baseline();
    expect(drive.log).toEqual(["baseline.passed: The base is ready: 1 plan-wide check passed."]);
    expect([drive.data("baseline.passed"), drive.plan.red, drive.plan.crashes]).toEqual([
      proofOf("base", ["suite"]),
      [],
      undefined,
    ]);
    expect(new Drive({ checks: ["a", "b", "c"] }).baseline("a", "c").log).toEqual([
      "baseline.red: Already failing on the base: `a`, `c`. That is held against no goal until one makes it pass, and it must pass in the end.",
    ]);
  });

  test.each([
    ["on another commit", proofOf("other", ["a", "b"])],
    ["without one of the checks", proofOf("base", ["a"])],
    ["whose setup failed", proofOf("base", ["a", "b"], [], { failedSetup: evidenceOf("setup", "base") })],
  ])("a run %s is refused", (_, run) => {
    expect(refusal(() => new Drive({ checks: ["a", "b"] }).tell({ type: "baselined", run }))).toBe(
      stale("The baseline"),
    );
  });

  test("is taken once", () => expect(refusal(() => ready().baseline())).toBe(stale("The baseline")));

  test("tries only the planner's checks, and names those that pass already", () => {
    expect(plannersChecks(new Drive().plan)).toEqual([]);
    expect(plannersChecks(new Drive({ draft: true }).send({ type: "replan", text: "More." }).plan)).toEqual([]);
    const drive = new Drive({ goals: [] })
      .baseline()
      .turn({ tool: "propose", title: "T", goals: apart("A", "B", "C") });
    drive.tell({ type: "baselined", run: proofOf("base", ["suite", "a", "b", "c"], ["b"]) });
    expect(drive.log[1]).toBe("baseline.vacuous: Already passing on the base, and so proving nothing new: `a`, `c`.");
    expect([drive.data("baseline.vacuous"), drive.plan.passingOnBase]).toEqual([{ checks: ["a", "c"] }, ["a", "c"]]);
  });
});

describe("the final run", () => {
  test("makes the plan done", () => {
    const drive = landed()
      .given((_, plan) => (plan.crashes = 2))
      .final();
    const run = proofOf("c1", ["one", "suite"]);
    expect(drive.entries).toEqual([
      { kind: "plan.done", goal: null, text: "Done: 2 checks passed on c1 in a fresh checkout.", data: run },
    ]);
    expect([drive.plan.phase, drive.plan.final, drive.plan.crashes]).toEqual([
      { kind: "done", at: 1000 },
      run,
      undefined,
    ]);
  });

  test("notes a flaky check", () => {
    const evidence = [evidenceOf("one", "c1", { flaky: true }), evidenceOf("suite", "c1")];
    expect(landed().final([], { evidence }).plan.flaky).toEqual([{ goal: null, command: "one" }]);
  });

  test("leaves out the checks of goals that were dropped or split", () => {
    const drive = ready({ goals: apart("A", "B", "C") }).given((goal) => (goal.step = { kind: "cancelled" }));
    expect(allChecks(drive.on("G2").given((goal) => (goal.step = { kind: "superseded", by: [] })).plan)).toEqual([
      "c",
      "suite",
    ]);
  });

  test.each<[string, () => unknown]>([
    [
      "while a goal is open",
      () =>
        ready({ goals: [goal("One"), goal("Two")] })
          .finish()
          .final(),
    ],
    ["while the planner works", () => new Drive({ goals: [] }).final()],
    ["while paused", () => landed().send({ type: "pause" }).final()],
    [
      "while a question is open",
      () =>
        landed()
          .given((_, plan) => (plan.question = "What?"))
          .final(),
    ],
    ["without one of the checks", () => landed().final([], { evidence: [evidenceOf("one", "c1")] })],
    ["on another commit", () => landed().final([], { commit: "base" })],
    [
      "if only a check that is gone now spared the run with originals",
      () =>
        landed().final([], {
          ...proofOf("c1", ["one", "gone", "suite"], ["gone"]),
          originals: { paths: ["t"], run: null },
        }),
    ],
  ])("is refused %s", (_, act) => expect(refusal(act)).toBe(stale("The final run")));

  test("that fails only with the guarded originals names that failure, in the ledger and to the repair", () => {
    const run = proofOf("put-back", ["one", "suite"], ["suite"]);
    const drive = landed().final([], { originals: { paths: ["a.test.js"], run } });
    const why = "Nobody accepted the changes to `a.test.js`, and the checks pass only with them.";
    expect(drive.log[0]).toBe(
      `final.failed: The final run on c1 did not pass:\n- \`suite\` failed with exit code 1\n\n${why}`,
    );
    expect(drive.on("G2").goal).toMatchObject({
      objective: expect.stringContaining(why),
      criteria: [{ check: "suite" }],
      toRepair: [run.evidence[1]],
    });
  });

  test("tells a repair of its failure only until the repair has been checked", () => {
    const drive = landed().final(["suite"]).on("G2");
    expect(drive.goal.toRepair).toHaveLength(1);
    expect(drive.finish().goal.toRepair).toBeUndefined();
  });

  test("does not pass where an original cannot be put back", () => {
    const drive = landed().final([], { originals: { paths: ["src/lib.rs"], run: null } });
    expect(drive.plan.phase).toEqual({ kind: "active" });
    expect(drive.log[0]).toContain(
      "Nobody accepted the changes to `src/lib.rs`, and their originals cannot be put back",
    );
  });

  test("passes where the checks pass with the originals too", () => {
    const originals = { paths: ["a.test.js"], run: proofOf("put-back", ["one", "suite"]) };
    expect(landed().final([], { originals }).plan.phase.kind).toBe("done");
  });

  test("a failure gets one repair, and after that a question", () => {
    const drive = landed().final(["suite"]);
    const failure = "- `suite` failed with exit code 1";
    const run = proofOf("c1", ["one", "suite"], ["suite"]);
    expect(drive.log).toEqual([
      `final.failed: The final run on c1 did not pass:\n${failure}`,
      "goal.added G2: Added a goal: Repair the final checks.",
    ]);
    expect(drive.data("final.failed")).toEqual(run);
    expect(drive.on("G2").goal).toMatchObject({
      objective: "Every goal has landed, but the plan's checks do not all pass on the result. Make them pass together.",
      criteria: [{ text: "This check passes on the final tip.", check: "suite" }],
      after: [],
      otherChecks: ["one", "suite"],
      proof: null,
      toRepair: [run.evidence[1]],
    });
    const question = `Every goal has landed, and one repair was tried, but the plan's checks still do not all pass on its tip:\n\n${failure}\n\nWhat should the next repair do?`;
    expect(drive.finish().final(["suite"]).log[1]).toBe(`question.asked: ${question}`);
    expect(drive.plan).toMatchObject({ question, repairs: 1, phase: { kind: "active" } });
    expect(refusal(() => drive.answer("Try this.", "G1"))).toMatch(/^NO_QUESTION: G1 /);
    expect(drive.answer("Try this.").entries[0]).toEqual({
      kind: "question.answered",
      goal: null,
      text: "You answered: Try this.",
      data: { answer: "Try this." },
    });
    expect([drive.plan.question, drive.on("G3").goal.guidance]).toEqual([
      null,
      [{ from: "user", text: "Try this.", question: expect.stringContaining("What should the next repair do?") }],
    ]);
  });

  test("a repair's own question is not taken for the plan's", () => {
    const drive = ready({ roles: { arbiter: [] } })
      .finish()
      .final(["one"])
      .on("G2")
      .turn(report("blocked"))
      .save()
      .answer("Go on.");
    expect([drive.step, drive.plan.goals.length]).toEqual(["working", 2]);
  });

  test("a failed setup is repaired without blaming a check", () => {
    const drive = landed().final([], { failedSetup: evidenceOf("setup", "c1", { exitCode: 2 }), evidence: [] });
    expect(drive.log[0]).toContain("- `setup` failed with exit code 2");
    expect(drive.on("G2").goal.criteria).toEqual([]);
  });
});
