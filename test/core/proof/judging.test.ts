// What follows from a proof: its words, the bound on checks that hang, and the guarded changes that have landed.

import { describe, expect, test } from "vitest";
import { describeNotKept, isPicture, leaveOut, noArtifacts } from "../../../src/core/proof/artifacts.ts";
import {
  adviceOnShortfall,
  describeBefore,
  describeProbing,
  describeShortfall,
  describeStrengthOf,
} from "../../../src/core/proof/describe-proof.ts";
import { allChecks } from "../../../src/core/proof/evidence.ts";
import { guardedChangesOf } from "../../../src/core/proof/landed-changes.ts";
import { judgeLostTests } from "../../../src/core/proof/lost-tests.ts";
import { isProven } from "../../../src/core/proof/proven.ts";
import { compare, showingOf, strengthOf, strengthOfCriterion } from "../../../src/core/proof/strength.ts";
import { noticesOf } from "../../../src/core/views/notices.ts";
import { compared, Drive, guarded, proofOf, ready, report, review, rule } from "../plan-driver.ts";
import { evidenceOf, goal, refusal, stale } from "../plans.ts";
import { changeTo, HANGS, reportOf } from "./fake-checks.ts";

const UNREVIEWED = { roles: { reviewer: [] } };
const names = (count) => Array.from({ length: count }, (_, index) => `t${index}`);
const withChecks = (...checks) => [goal("One", { criteria: checks.map((check) => ({ text: "So.", check })) })];
const checked = (comparisons, given = {}) => ready(given).work().check([], { comparisons });
const notices = ({ plan }) => noticesOf(plan).map(({ kind, goal, text }) => `${kind} ${goal}: ${text}`);

describe("a goal's strength", () => {
  test.each([
    [[compared("one", "failed", "a")], "1 test fails without this change: `a`."],
    [
      [compared("one", "failed", "a", "b"), compared("two", "failed", "b", "c")],
      "3 tests fail without this change: `a`, `b`, `c`.",
    ],
    [[{ ...compared("one", "failed", "a"), count: 60 }], "60 tests fail without this change: `a` and 59 others."],
    [[compared("one", "failed"), compared("two", "failed")], "`one`, `two` fail without this change."],
    [[compared("one", "did_not_load"), compared("two", "failed")], "`two` fails without this change."],
    [
      [compared("one", "did_not_load"), compared("two", "passed")],
      "`one` fails without this change, but only because something new cannot be loaded. That does not show that the change is right.",
    ],
    [[compared("one", "passed"), compared("two", "passed")], "Its checks pass with or without this change."],
    [[compared("one", "passed"), compared("two", "unknown")], ""],
    [[compared("one", "passed"), compared("gone", "failed")], ""],
  ])("is said as it was seen (%#)", (comparisons, text) => {
    const { plan, goal } = checked(comparisons, { goals: withChecks("one", "two") });
    expect(describeStrengthOf(plan, goal)).toBe(text);
  });

  test("with no check of its own is unknown for as long as a plan-wide one may show it", () => {
    const goals = withChecks(null);
    const landed = checked([], { goals }).turn(review("approve"));
    const drives = [
      ready({ goals }),
      checked([compared("suite", "passed")], { goals }),
      ready({ goals, checks: [] }),
      landed,
    ];
    expect(drives.map(({ plan, goal }) => strengthOf(plan, goal))).toEqual([null, "judged", "judged", "judged"]);
    expect(describeStrengthOf(landed.plan, landed.goal)).toBe("No check shows this change, so it is judged.");
  });

  test("is told for each criterion by its own check", () => {
    const goals = withChecks("one", "two", "three", null);
    const { plan, goal } = checked([compared("two", "passed"), compared("one", "failed")], { goals });
    expect(goal.criteria.map((criterion) => strengthOfCriterion(plan, goal, criterion))).toEqual([
      "shown",
      "holds",
      null,
      "judged",
    ]);
  });

  test("is kept as unknown, and never as shown, for a goal that lands with no comparison", () => {
    const { goal } = checked([], { goals: withChecks("one").map((one) => ({ ...one, unchanged: true })) }).turn(
      review("approve"),
    );
    expect(goal.keptComparisons).toEqual([{ command: "one", before: "unknown", evidence: null, tests: [], count: 0 }]);
  });

  test("owes nothing to a test that is now skipped, where only failures are named, and needs no report with the change", () => {
    const without = { evidence: evidenceOf("one", "c", { exitCode: 1 }), report: reportOf(["failed a"], false) };
    const verdict = (report) => compare({ evidence: evidenceOf("one", "c"), report }, without).before;
    expect([verdict(reportOf(["skipped a"], false)), verdict(null)]).toEqual(["unknown", "failed"]);
  });

  test("is none for a sync, and nothing shows a goal that was not checked", () => {
    const { plan, goal } = ready().work().check();
    expect([strengthOf(plan, goal), strengthOf(plan, { ...goal, sync: {} })]).toEqual(["shown", null]);
    expect(showingOf(plan, { ...goal, proof: null })).toBeNull();
  });

  test("names 50 of the tests that show it, and counts all", () => {
    const tested = (status, exitCode) => ({
      evidence: evidenceOf("one", "c", { exitCode }),
      report: reportOf(names(60).map((name) => `${status} ${name}`)),
    });
    expect(compare(tested("passed", 0), tested("failed", 1))).toMatchObject({ tests: names(50), count: 60 });
  });

  test.each([
    ["failed", ["a"], "Shown: it fails without the change, in `a`."],
    ["did_not_load", undefined, "Shown, weakly: without the change it cannot load something new."],
    ["passed", [], "Holds: it passes without the change too."],
    ["unknown", [], ""],
  ])("is said for a check that %s without the change", (before, tests, text) => {
    expect(describeBefore(before, tests)).toBe(text);
  });
});

describe("work whose checks pass, and that is not proven,", () => {
  const UNSHOWN = [compared("one", "passed"), compared("suite", "unknown")];

  test("goes back with what each check did without it, and the ways on", () => {
    const { plan, goal } = checked(UNSHOWN);
    const why =
      "Nothing shows the change: `one` passes without it too; `suite` could not be run without it, or no test that fails there passes now.";
    expect(describeShortfall(plan, goal)).toBe(why);
    const [first, ways] = adviceOnShortfall(plan, goal).split("\n\n");
    expect(first).toBe(`${why} They were run on the base, with only your tests laid over it.`);
    expect(ways).toMatch(/^- If the behaviour.*\n- Add a test .* does not count\.\n- .*`unshownBecause`.*$/);
  });

  test("goes back with the tests that it lost, though it is shown", () => {
    const lost = [
      { command: "one", tests: ["a"], count: 1 },
      { command: "suite", tests: ["b"], count: 2 },
    ];
    const { plan, goal, step } = ready().work().check([], { lost });
    const why =
      "1 test that passed in `one` before this change is now gone or skipped, though its file did not change: `a`. " +
      "2 tests that passed in `suite` before this change are now gone or skipped, though their file did not change: `b` and 1 other.";
    expect([step, isProven(plan, goal), describeShortfall(plan, goal)]).toEqual(["working", false, why]);
    expect(adviceOnShortfall(plan, goal)).toContain(`${why}\n\nMake them run and pass again.`);
  });

  test("is told from work that is shown, failed, is unchecked or is excused", () => {
    const reasoned = ready()
      .turn({ ...report("done"), unshownBecause: "So." })
      .save()
      .check([], { comparisons: UNSHOWN });
    const drives = [
      checked([compared("one", "passed"), compared("suite", "failed")]),
      ready().work().check(["one"], { comparisons: [] }),
      ready(),
      reasoned,
      checked(UNSHOWN, { goals: [goal("One", { unchanged: true })] }),
    ];
    expect(drives.map(({ plan, goal }) => adviceOnShortfall(plan, goal))).toEqual(["", "", "", "", ""]);
  });

  test("is a notice if it lands, with who excused it", () => {
    const landed = (given, call, verdict) =>
      notices(ready(given).turn(call).save().check([], { comparisons: UNSHOWN }).turn(verdict));
    const start = "unshown G1: No check fails without its change.";
    expect(landed({ goals: [goal("One", { unchanged: true })] }, report("done"), review("approve"))).toEqual([
      `${start} It was marked as changing no behaviour.`,
    ]);
    expect(
      landed({}, { ...report("done"), unshownBecause: "So." }, review("approve", { acceptUnshown: true })),
    ).toEqual([`${start} The owner's reason was accepted: So.`]);
  });

  test("has the ledger say why, and an approval accepts a reason only where one was needed and given", () => {
    expect(checked(UNSHOWN).log[0]).toMatch(/^checks\.failed G1: Not done on c1\. Nothing shows the change/);
    const drive = ready()
      .turn({ ...report("done"), unshownBecause: "So." })
      .save()
      .check()
      .turn(review("approve"));
    expect(drive.goal.approval).toEqual({ commit: "c1", by: "reviewer", accepted: [] });
  });

  test("keeps neither its reason nor what it had shown when it starts over, though another goal has landed", () => {
    const drive = ready({ goals: [goal("One"), goal("Two")] })
      .finish()
      .on("G2");
    drive.turn({ ...report("blocked"), unshownBecause: "So." }).save();
    drive.given((goal) => Object.assign(goal, { keptComparisons: [compared("two", "failed")] })).turn(rule("reset"));
    expect([drive.goal.unshownBecause, drive.goal.keptComparisons]).toEqual([undefined, undefined]);
  });

  test("cannot be approved without a word on the owner's reason", () => {
    const drive = ready()
      .turn({ ...report("done"), unshownBecause: "So." })
      .save()
      .check([], { comparisons: UNSHOWN });
    expect(refusal(() => drive.begin().call(review("approve")))).toMatch(
      /^BAD_CALL: No verdict .* `acceptUnshown: true`/,
    );
  });
});

test("probes are told with their hints, and with what the budget did not reach", () => {
  const hints = [{ path: "a.js", line: 3, text: "Look." }];
  const unreached = ["a.js", "b.js"].map((path) => ({ path, count: 2 }));
  const summary = (ways) => `The new code was broken on purpose in ${ways}, to see if the checks notice.`;
  expect([
    describeProbing(null),
    describeProbing({ hints, run: 0, unreached: [] }),
    describeProbing({ hints, run: 1, unreached: [] }),
    describeProbing({ hints: [], run: 2, unreached }),
    describeProbing({ hints: [], run: 0, unreached }),
  ]).toEqual([
    "",
    "Hints:\n- `a.js:3`: Look.",
    `Hints:\n- \`a.js:3\`: Look.\n\n${summary("1 small way")} Any that they missed is among the hints.`,
    `${summary("2 small ways")} They did. The budget did not reach 4 more, in \`a.js\`, \`b.js\`.`,
    `${summary("0 small ways")} The budget did not reach 4 more, in \`a.js\`, \`b.js\`.`,
  ]);
});

describe("a lost test", () => {
  const judged = (before, after, paths = [], guarded = []) =>
    judgeLostTests([{ command: "one", before: reportOf(before), after: reportOf(after) }], {
      base: "base",
      paths: new Set(paths),
      guarded,
    });

  test("in no known file is put down to a guarded change of this work, and never to an earlier one", () => {
    const [earlier, own] = [changeTo("old", { from: "first" }), changeTo("conf")];
    expect(judged(["passed a ?"], [], ["old"], [earlier])).toEqual({
      lost: [{ command: "one", tests: ["a"], count: 1 }],
      guarded: [earlier],
    });
    expect(judged(["passed a ?", "passed b ?"], [], ["old", "conf"], [earlier, own])).toEqual({
      lost: [],
      guarded: [
        earlier,
        { ...own, why: "a test; 2 tests that passed are now gone or skipped: `a`, `b`", tests: ["a", "b"] },
      ],
    });
  });

  test("is made up for by as many new names in its unchanged file, and not by fewer", () => {
    expect(judged(["passed a", "passed b"], ["passed c", "passed d"]).lost).toEqual([]);
    expect(judged(["passed a", "passed b"], ["passed c"]).lost).toMatchObject([{ count: 2 }]);
    expect(judged(["passed a"], [], ["a.test"]).guarded[0].why).toBe("1 test that passed is now gone or skipped: `a`");
  });

  test("is one of 50 that are named", () => {
    const before = names(60).map((name) => `passed ${name}`);
    expect(judged(before, []).lost).toEqual([{ command: "one", tests: names(50), count: 60 }]);
    expect(judged(before, [], ["a.test"]).guarded[0].tests).toEqual(names(50));
  });

  test("is not made up for by a new test in another file, or in a file that changed", () => {
    expect(judged(["passed a"], ["passed b other.test"]).lost).toHaveLength(1);
    expect(judged(["passed a ?"], ["passed b ?"]).lost).toHaveLength(1);
    expect(judged(["passed a"], ["passed b"], ["a.test"]).guarded).toHaveLength(1);
  });
});

describe("a check that hangs", () => {
  const hanging = (commit, commands, hung) => ({
    ...proofOf(commit, commands),
    evidence: commands.map((command) => evidenceOf(command, commit, hung.includes(command) ? HANGS : {})),
  });
  const hang = (drive) =>
    drive.work().result({ type: "checked", proof: hanging(drive.goal.snapshot.commit, ["one", "suite"], ["one"]) });
  const baseline = (drive, ...hung) =>
    drive.tell({ type: "baselined", run: hanging("base", drive.plan.settings.checks, hung) });
  const final = (drive, ...hung) =>
    drive.tell({ type: "finished", run: hanging(drive.plan.tip, allChecks(drive.plan), hung) });
  const TWICE = "A command has run into its time limit (`limits.checkSeconds`, 30m 0s) twice in a row:\n\n";

  test("twice in a row is a question, and the answer gives two more tries", () => {
    const drive = hang(ready());
    expect(drive.step).toBe("working");
    expect(hang(drive).question).toContain(`${TWICE}- \`one\` timed out`);
    expect(hang(drive.answer("Go on.")).step).toBe("working");
    expect(hang(drive).step).toBe("needs_you");
  });

  test("with an ordinary failure in between is none", () => {
    expect(hang(hang(ready()).work().check(["one"])).step).toBe("working");
  });

  test("on the base is remembered if it is plan-wide, and one that fails there is not", () => {
    const run = hanging("base", ["suite", "planned"], ["suite", "planned"]);
    run.evidence.push(evidenceOf("red", "base", { exitCode: 1 }));
    const { plan } = new Drive({ checks: ["suite", "red"] }).tell({ type: "baselined", run });
    expect([plan.red, plan.hanging]).toEqual([["suite", "red"], ["suite"]]);
  });

  test("on the base and again in the final run is a question at once", () => {
    const { plan } = final(baseline(new Drive(), "suite").publish().finish().publish(), "suite");
    expect([plan.goals.length, plan.question]).toEqual([
      1,
      `${TWICE}- \`suite\` timed out\n\nEvery goal has landed, but the plan's checks still do not all pass on its tip:\n\n` +
        "- `suite` timed out\n\nWhat should the next repair do?",
    ]);
  });

  test.each([
    ["passed on the base", () => ready().finish()],
    [
      "only failed on the base",
      () => new Drive().baseline("suite").publish().work().check(["suite"]).turn(review("approve")),
    ],
    [
      "was mended since",
      () =>
        baseline(new Drive(), "suite")
          .publish()
          .finish()
          .given((_, plan) => Object.assign(plan, { red: [] })),
    ],
  ])("in the final run, and %s, gets a repair with one try left", (_, landed) => {
    const { plan } = final(landed().publish(), "suite");
    expect([plan.question, plan.goals[1].timeouts]).toEqual([null, 1]);
  });

  test("is not counted against the repair of an ordinary failure", () => {
    expect(ready().finish().publish().final(["suite"]).plan.goals[1].timeouts).toBeUndefined();
  });
});

test("the baseline keeps what it found of the repository, and tells each notice", () => {
  const found = {
    notices: [{ kind: "filter", goal: null, paths: [], text: "No filter." }],
    recentSubjects: ["Add a"],
    hooks: { inForce: [], waived: [], files: [] },
  };
  const drive = new Drive().tell({ type: "baselined", run: proofOf("base", ["suite"]), ...found });
  expect(drive.plan).toMatchObject(found);
  expect([drive.log[0], drive.data("plan.noticed")]).toEqual(["plan.noticed: No filter.", found.notices[0]]);
});

test("the final run tells the notices that the baseline has not told", () => {
  const [early, late, other] = ["a", "b", "c"].map((path) => ({
    kind: "submodule",
    goal: null,
    paths: [path],
    text: `No ${path}.`,
  }));
  const drive = new Drive().tell({ type: "baselined", run: proofOf("base", ["suite"]), notices: [early, other] });
  drive.finish().publish();
  drive.tell({ type: "finished", run: proofOf(drive.plan.tip, allChecks(drive.plan)), notices: [early, late] });
  expect(drive.plan.notices).toEqual([early, other, late]);
  expect([drive.log[0], drive.data("plan.noticed")]).toEqual(["plan.noticed: No b.", late]);
});

test("a final run whose failure spared the run with originals is stale once that check is taken away", () => {
  const finish = (extra, run) => () => {
    const drive = ready().finish().publish();
    const proof = proofOf("c1", ["one", "suite", ...extra], extra);
    return drive.tell({ type: "finished", run: { ...proof, originals: { paths: ["t"], run } } }).plan;
  };
  expect(refusal(finish(["gone"], null))).toBe(stale("The final run"));
  expect(finish(["gone"], proofOf("c1-t", ["one", "suite"]))().phase.kind).toBe("done");
  expect(finish([], null)().goals[1].objective).toContain("their originals cannot be put back");
});

describe("a guarded change that has landed", () => {
  const TWO = { ...UNREVIEWED, goals: [goal("One"), goal("Two")] };
  const land = (drive, more) =>
    drive
      .work()
      .check([], { passesWithOriginals: true, ...more })
      .publish();
  const marks = ({ plan }) =>
    plan.goals.map((goal) => guardedChangesOf(plan, goal).map(({ path, from, why }) => `${path} ${from} ${why}`));

  test("unaccepted is a notice, and stays its own goal's when a later one finds it again", () => {
    const drive = land(ready(TWO), { guarded: guarded("t") });
    const text = "Nobody accepted the changes to these guarded files: `t`. The checks also pass without them.";
    expect(noticesOf(drive.plan)).toEqual([{ kind: "unaccepted", goal: null, paths: ["t"], text }]);
    land(drive.on("G2"), { guarded: [{ ...guarded("t")[0], why: "more" }] });
    expect([marks(drive), drive.plan.unaccepted.length]).toEqual([[["t base more"], []], 1]);
  });

  test("is told from one of work that has yet to land, which is listed once and with who accepted it", () => {
    const drive = land(ready(TWO), { guarded: guarded("t") }).on("G2");
    const listed = (id) =>
      guardedChangesOf(drive.plan, drive.on(id).goal).map(
        ({ path, landed, acceptedBy }) => `${path} ${landed} ${acceptedBy}`,
      );
    expect([listed("G1"), listed("G2")]).toEqual([["t true null"], []]);
    drive.work().check([], { guarded: guarded("t", "u", "v") });
    drive.given((goal) => Object.assign(goal, { approval: { commit: "c2", by: "user", accepted: ["u"] } }));
    expect(listed("G2")).toEqual(["u false user", "v false null"]);
  });

  test("is another one if it is to another original", () => {
    const drive = land(ready(TWO), { guarded: guarded("t") });
    land(drive.on("G2"), { guarded: [{ ...guarded("t")[0], from: "c1" }] });
    expect(marks(drive)).toEqual([["t base a test"], ["t c1 a test"]]);
  });

  test("is no longer marked once a later goal undoes it", () => {
    const drive = land(ready(TWO), { guarded: guarded("t", "u") });
    land(drive.on("G2"), { restored: ["t"] });
    expect([marks(drive), drive.plan.unaccepted]).toEqual([[["u base a test"], []], guarded("u")]);
  });

  test.each([[[]], [["other"]]])("stays untouched, and so unwritten, when a later goal undoes %j", (restored) => {
    const drive = land(ready(TWO), { guarded: guarded("t") });
    const [first] = drive.plan.goals;
    land(drive.on("G2"), { restored });
    expect(drive.plan.goals[1].step.kind).toBe("done");
    expect(drive.plan.goals[0]).toBe(first);
  });
});

test("a waived check and a flaky one are notices", () => {
  const evidence = [evidenceOf("one", "c1", { flaky: true })];
  expect(notices(new Drive().baseline("suite").publish().work().check([], { evidence }))).toEqual([
    "waived null: `suite` has failed since before the plan began. No goal is held to it until one makes it pass.",
    "flaky G1: `one` failed once, and passed when it was tried again.",
  ]);
});

describe("artifacts that are not kept", () => {
  test("are named by reason, up to ten, and the rest are counted", () => {
    const artifacts = noArtifacts();
    expect([artifacts.files, describeNotKept(artifacts)]).toEqual([[], ""]);
    const reasons = ["too_large", "too_many", "no_room", "not_a_file", "unreadable", "secret"];
    for (const [index, name] of names(12).entries()) leaveOut(artifacts, name, reasons[index] ?? "secret");
    expect(describeNotKept(artifacts)).toBe(
      "12 artifacts could not be kept: `t0` (larger than 5 MB); `t1` (past the bound of 20 files and 20 MB); " +
        "`t2` (past the plan's bound of 200 MB); `t3` (not a regular file of its own); `t4` (not readable); " +
        "`t5`, `t6`, `t7`, `t8`, `t9` (holding a secret that cannot be masked); and 2 more.",
    );
  });

  test("are a notice, of a goal's checks and of the final run", () => {
    const artifacts = { files: [], leftOut: [{ name: "a", why: "unreadable" }], leftOutCount: 1 };
    const evidence = [evidenceOf("one", "c1", { artifacts }), evidenceOf("suite", "c1", { artifacts: noArtifacts() })];
    const drive = ready(UNREVIEWED).work().check([], { evidence }).publish().final([], { evidence });
    expect(notices(drive)).toEqual([
      "artifacts G1: Written by `one`. 1 artifact could not be kept: `a` (not readable).",
      "artifacts null: Written by `one` in the final run. 1 artifact could not be kept: `a` (not readable).",
    ]);
  });
});

test("only an image is a picture", () => {
  expect(["image/png", "text/plain"].map((type) => isPicture({ type }))).toEqual([true, false]);
});
