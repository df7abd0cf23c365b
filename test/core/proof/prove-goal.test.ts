// What a goal's proof is made of: its checks with and without the change, lost tests, guarded changes and probes.

import { setImmediate } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { proveGoal, proveMerge } from "../../../src/worker/checks/prove-goal.ts";
import { compared, Drive, proofOf, ready, twoInLine } from "../plan-driver.ts";
import { goal } from "../plans.ts";
import { changeTo, FAILS, fakeChecks, HANGS, ran, reportOf } from "./fake-checks.ts";

const SHOWN = { "one@tests": FAILS };
const UNREVIEWED = { roles: { reviewer: [] } };
const finding = (...changes) => ({ findGuarded: async () => changes });
const touching = (...paths) => ({ changedPaths: async () => paths });
const befores = ({ comparisons }) => comparisons.map(({ command, before }) => `${command} ${before}`);

/** Of the commit c1, on "base". `earlier` are the commands that have run on the base before. */
async function prove(results = {}, more = {}, drive = ready().work(), earlier: string[] = []) {
  const fake = fakeChecks(results, more);
  for (const command of earlier) {
    const { report } = results[`${command}@base`];
    await fake.tools.keep({ command, commit: "base" }, { report });
  }
  return { ...fake, proof: await proveGoal(fake.tools, drive.plan, drive.goal) };
}

describe("without the change", () => {
  test("the goal's own check runs, and once that shows it no plan-wide one does", async () => {
    const { proof, tries } = await prove(SHOWN);
    expect(tries).toEqual(["one@c1", "suite@c1", "one@tests"]);
    expect(proof).toStrictEqual({
      commit: "c1",
      failedSetup: null,
      evidence: [expect.objectContaining({ command: "one" }), expect.objectContaining({ command: "suite" })],
      comparisons: [{ command: "one", before: "failed", evidence: "e2", tests: [], count: 0 }],
      lost: [],
      guarded: [],
      passesWithOriginals: false,
      probing: { hints: [], run: 0, unreached: [] },
    });
  });

  test("a plan-wide check runs if the goal's own show nothing", async () => {
    expect(befores((await prove({ "suite@tests": FAILS })).proof)).toEqual(["one passed", "suite failed"]);
  });

  test("one of the goal's checks that shows it is enough", async () => {
    const criteria = ["one", "two"].map((check) => ({ text: "So.", check }));
    const { proof } = await prove(SHOWN, {}, ready({ goals: [goal("One", { criteria })] }).work());
    expect(befores(proof)).toEqual(["one failed", "two passed"]);
  });

  test("a plan-wide check that still fails with the change shows nothing", async () => {
    const drive = new Drive().baseline("suite").publish().work();
    expect(befores((await prove({ "suite@c1": FAILS, "suite@tests": FAILS }, {}, drive)).proof)).toEqual([
      "one passed",
    ]);
  });

  test("nothing runs for work that fails", async () => {
    const { proof, checkouts } = await prove({ ...SHOWN, "suite@c1": FAILS });
    expect([proof.comparisons, proof.probing, checkouts]).toEqual([[], undefined, ["c1"]]);
  });

  test("a setup that fails shows nothing", async () => {
    expect(befores((await prove({ "setup@tests": FAILS })).proof)).toEqual(["one unknown", "suite unknown"]);
  });

  test("the tests that the change mends are named", async () => {
    const { proof } = await prove({ "one@c1": ran("passed x new.test"), "one@tests": ran("failed x new.test") });
    expect(proof.comparisons).toMatchObject([{ before: "failed", tests: ["x"], count: 1 }]);
  });

  test("what the goal had shown before is not run again, unless that check was taken away", async () => {
    const keptComparisons = [compared("one", "failed"), compared("gone", "failed")];
    const drive = ready()
      .work()
      .given((goal) => Object.assign(goal, { keptComparisons }));
    const { proof, checkouts } = await prove({}, {}, drive);
    expect([befores(proof), checkouts]).toEqual([["one failed"], ["c1"]]);
  });
});

test("work that is not merged yet is not held to the checks of what landed beside it", async () => {
  expect((await prove({}, {}, twoInLine())).proof.evidence.map(({ command }) => command)).toEqual(["a", "suite"]);
});

test("a failure to read the change is told only once the checks have ended", async () => {
  const fake = fakeChecks({}, { findGuarded: () => Promise.reject(new Error("No git.")) });
  const { plan, goal } = ready().work();
  await expect(proveGoal(fake.tools, plan, goal)).rejects.toThrow("No git.");
  expect(fake.kept).toHaveLength(2);
});

test("a failure to run the checks is told only once the change has been read", async () => {
  let isRead = false;
  const findGuarded = async () => {
    isRead = await setImmediate(true);
    return [];
  };
  const { tools } = fakeChecks({}, { findGuarded, keep: () => Promise.reject(new Error("No disk.")) });
  const { plan, goal } = ready().work();
  await expect(proveGoal(tools, plan, goal)).rejects.toThrow("No disk.");
  expect(isRead).toBe(true);
});

test("the change is read once, also where no check has to run", async () => {
  let reads = 0;
  const { tools } = fakeChecks(SHOWN, { findGuarded: async () => ++reads && [changeTo("t")] });
  const { plan, goal } = ready().work();
  for (const expected of [1, 2]) {
    const { guarded } = await proveGoal(tools, plan, goal);
    expect([reads, guarded.length]).toEqual([expected, 1]);
  }
});

describe("a test that passed before the change", () => {
  const LOST = { ...SHOWN, "suite@base": ran("passed x", "passed y"), "suite@c1": ran("passed y") };

  test("and is gone from a file that did not change is lost, and then nothing more is run", async () => {
    const { proof, checkouts } = await prove(LOST, finding(changeTo("t")), ready(UNREVIEWED).work(), ["suite"]);
    expect(proof.lost).toEqual([{ command: "suite", tests: ["x"], count: 1 }]);
    expect([proof.probing, proof.passesWithOriginals, checkouts]).toEqual([undefined, false, ["c1", "tests"]]);
  });

  test("and is gone from a file that changed makes that a guarded change, which no second run excuses", async () => {
    const { proof } = await prove(LOST, touching("a.test"), ready(UNREVIEWED).work(), ["suite"]);
    expect(proof).toMatchObject({ lost: [], guarded: [{ path: "a.test", tests: ["x"] }], passesWithOriginals: false });
  });

  test("is not looked for in work that fails, nor in a waived check that still does", async () => {
    expect((await prove({ ...LOST, "one@c1": FAILS }, {}, undefined, ["suite"])).proof.lost).toEqual([]);
    const drive = new Drive().baseline("suite").publish().work();
    expect((await prove({ ...LOST, "suite@c1": ran("failed y") }, {}, drive, ["suite"])).proof.lost).toEqual([]);
  });

  test("is known from the run without the change, if the check never ran on the base", async () => {
    const { proof, checkouts } = await prove({
      "one@tests": ran("passed x", "failed n new.test"),
      "one@c1": ran("passed n new.test"),
    });
    expect([proof.lost, checkouts]).toEqual([[{ command: "one", tests: ["x"], count: 1 }], ["c1", "tests"]]);
  });

  const UNLOADED = { ...FAILS, didNotLoad: true };
  const ON_BASE = { "one@base": ran("passed x"), "one@c1": ran("passed n new.test") };
  test("is known from a run on the base, if nothing could be loaded without the change", async () => {
    const { proof, tries } = await prove({ ...ON_BASE, "one@tests": UNLOADED });
    expect([proof.lost, tries.at(-1)]).toEqual([[{ command: "one", tests: ["x"], count: 1 }], "one@base"]);
    expect((await prove({ ...ON_BASE, "one@tests": UNLOADED, "setup@base": FAILS })).proof.lost).toEqual([]);
  });

  test.each([
    ["some tests were loaded", { "one@tests": { ...ran("failed n new.test"), didNotLoad: true } }],
    ["the check failed for another reason", { "one@tests": FAILS }],
    ["the runner does not name every test", { "one@tests": UNLOADED, "one@c1": { report: reportOf([], false) } }],
  ])("costs no run on the base where %s", async (_, results) => {
    expect((await prove({ ...ON_BASE, ...results })).checkouts).toEqual(["c1", "tests"]);
  });

  describe("on both sides of a sync", () => {
    const sync = { branch: "main", commit: "theirs", isOwn: false, merge: { commit: "merge", tree: "t", parents: [] } };
    const syncing = () =>
      ready()
        .work()
        .given((goal) => Object.assign(goal, { sync }));
    const SIDES = {
      "suite@base": ran("passed both", "passed ours"),
      "suite@theirs": ran("passed both", "passed theirs"),
      "suite@c1": ran(),
    };

    test("must be in its resolution, which has no change of its own to show", async () => {
      const { proof } = await prove(SIDES, {}, syncing());
      expect([proof.lost, proof.comparisons]).toEqual([[{ command: "suite", tests: ["both"], count: 1 }], []]);
    });

    test.each(["base", "theirs"])("is not known if setup fails on %s", async (side) => {
      expect((await prove({ ...SIDES, [`setup@${side}`]: FAILS }, {}, syncing())).proof.lost).toEqual([]);
      expect((await prove({ ...SIDES, [`suite@${side}`]: {} }, {}, syncing())).proof.lost).toEqual([]);
    });
  });
});

describe("a guarded change", () => {
  const unreviewed = (results, ...changes) =>
    prove({ ...SHOWN, ...results }, finding(...changes), ready(UNREVIEWED).work());

  test("is left to the reviewer, where there is one", async () => {
    const { proof, checkouts } = await prove(SHOWN, finding(changeTo("t")));
    expect(proof.guarded).toEqual([{ path: "t", why: "a test", from: "base" }]);
    expect([proof.passesWithOriginals, checkouts]).toEqual([false, ["c1", "tests"]]);
  });

  test("is excused only if every check passes with its original too", async () => {
    expect((await unreviewed({}, changeTo("t"))).proof.passesWithOriginals).toBe(true);
    expect((await unreviewed({ "suite@c1-t": FAILS }, changeTo("t"))).proof.passesWithOriginals).toBe(false);
    expect((await unreviewed({ "setup@c1-t": FAILS }, changeTo("t"))).proof.passesWithOriginals).toBe(false);
  });

  test.each([
    ["beside one whose original cannot be put back", {}, { restore: { kind: "impossible" } }],
    ["beside one that must be accepted", {}, { mustBeAccepted: true }],
    ["in work that fails", { "suite@c1": FAILS }, {}],
  ])("is not excused %s", async (_, results, more) => {
    const { proof, checkouts } = await unreviewed(results, changeTo("t"), changeTo("u", more));
    expect(proof.passesWithOriginals).toBe(false);
    expect(checkouts).not.toContain("c1-t-u");
  });

  test("must not be what makes a waived check pass, and owes nothing to one that still fails", async () => {
    const excused = async (results) => {
      const drive = new Drive(UNREVIEWED).baseline("suite").publish().work();
      return (await prove({ "suite@c1-t": FAILS, ...results }, finding(changeTo("t")), drive)).proof
        .passesWithOriginals;
    };
    expect([await excused({}), await excused({ "suite@c1": FAILS })]).toEqual([false, true]);
  });

  test("that was accepted stays in place while the others are put back", async () => {
    const approval = { commit: "c1", by: "user", accepted: ["t"] };
    const drive = ready()
      .work()
      .given((goal) => Object.assign(goal, { approval }));
    expect((await prove(SHOWN, finding(changeTo("t"), changeTo("u")), drive)).checkouts.at(-1)).toBe("c1-u");
  });

  test("that only undoes a landed one needs no accepting, unless its harm is in landing", async () => {
    const found = finding(changeTo("t"), changeTo("u", { mustBeAccepted: true }), changeTo("v"));
    const { proof } = await prove(SHOWN, { ...found, findRestored: async () => ["t", "u"] });
    expect(proof).toMatchObject({ guarded: [{ path: "u" }, { path: "v" }], restored: ["t", "u"] });
  });

  test("to a git hook must be accepted, while a hook is in force", async () => {
    const guardedWith = async (inForce) => {
      const hooks = { inForce, waived: [], files: ["hooks"] };
      const drive = ready()
        .work()
        .given((_, plan) => Object.assign(plan, { hooks }));
      const tools = {
        ...finding(changeTo("t"), changeTo("hooks/a")),
        ...touching("t", "hooks/a", "hooks/b", "hooks.md"),
      };
      const { guarded } = (await prove(SHOWN, tools, drive)).proof;
      return guarded.map(({ path, why, mustBeAccepted = false }) => [path, why, mustBeAccepted]);
    };
    expect(await guardedWith([])).toEqual([
      ["t", "a test", false],
      ["hooks/a", "a test", false],
    ]);
    expect(await guardedWith(["pre-commit"])).toEqual([
      ["t", "a test", false],
      ["hooks/a", "a test", true],
      ["hooks/b", "it decides what the repository's git hooks accept", true],
    ]);
  });
});

describe("probes", () => {
  const PROBES = ["a.js", "a.js", "b.js", "b.js"].map((path, index) => ({ path, line: index + 1, what: "it is off" }));

  /** Each outcome takes `durationMs`. The goal's check takes a second. */
  async function probed(outcomes, { limits = {}, durationMs = 0, literals = [] } = {}) {
    const asked = [];
    const tryProbe = async (commit, _, commands, ms) => ({
      outcome: outcomes[asked.push([commit, commands, ms]) - 1],
      durationMs,
    });
    const tools = { findProbes: async () => ({ probes: PROBES, literals }), tryProbe };
    return { asked, probing: (await prove(SHOWN, tools, ready({ limits }).work())).proof.probing };
  }

  test("hint at each change that no check notices, and one that hangs was noticed", async () => {
    const literals = [{ path: "a.js", line: 9, literal: "42", test: "new.test" }];
    const { asked, probing } = await probed(["failed", "passed", "timeout", "failed"], { literals });
    expect(asked).toEqual(Array(4).fill(["c1", ["one"], 15_000]));
    expect(probing).toEqual({
      hints: [
        {
          path: "a.js",
          line: 9,
          text: "`42` is new both in this condition and in `new.test`. Is the test's input a special case?",
        },
        { path: "a.js", line: 2, text: "No check notices when it is off." },
      ],
      run: 4,
      unreached: [],
    });
  });

  const UNREACHED = [
    { path: "a.js", count: 1 },
    { path: "b.js", count: 2 },
  ];
  test.each([
    ["their number", ["failed"], { limits: { probes: 1 } }],
    ["their time", ["failed"], { limits: { probeSeconds: 20 }, durationMs: 19_000 }],
    ["one that runs out of that time", ["failed", "timeout"], { limits: { probeSeconds: 20 }, durationMs: 10_000 }],
  ])("end at %s, and say what they did not reach", async (_, outcomes, options) => {
    const { asked, probing } = await probed(outcomes, options);
    expect([asked.length, probing]).toEqual([outcomes.length, { hints: [], run: 1, unreached: UNREACHED }]);
  });

  test("go on while a check that ends in time has little of it left", async () => {
    expect((await probed(Array(4).fill("failed"), { limits: { probeSeconds: 5 } })).probing.run).toBe(4);
  });

  const NO_TESTS = { testsOnly: async () => ({ commit: "tests", paths: [] }) };
  test.each([
    ["nothing shows the change", {}, {}, {}, false],
    ["they are turned off", SHOWN, {}, { probes: 0 }, false],
    ["no test is known to show it", SHOWN, NO_TESTS, {}, false],
    ["a check that runs tests shows it", { ...SHOWN, "one@c1": ran("passed x") }, NO_TESTS, {}, true],
    [
      "a named test shows it",
      { "one@tests": ran("failed x"), "one@c1": { report: { ...reportOf([], false), counts: null } } },
      NO_TESTS,
      {},
      true,
    ],
  ])("are owed or not where %s", async (_, results, tools, limits, owed) => {
    expect("probing" in (await prove(results, tools, ready({ limits }).work())).proof).toBe(owed);
  });

  test("try the check that shows the change first, and are given the time of all", async () => {
    const asked = [];
    const tryProbe = async (_commit, _probe, ...rest) => asked.push(rest) && { outcome: "failed", durationMs: 0 };
    await prove(
      { "suite@tests": FAILS },
      { findProbes: async () => ({ probes: [PROBES[0]], literals: [] }), tryProbe },
    );
    expect(asked).toEqual([[["suite", "one"], 20_000]]);
  });

  test("are not run twice on one commit", async () => {
    const probing = { hints: [], run: 7, unreached: [] };
    expect((await prove(SHOWN, {}, ready().work().check([], { probing }))).proof.probing).toEqual(probing);
  });
});

describe("work that was merged with the tip", () => {
  const probing = { hints: [], run: 7, unreached: [] };
  async function merged(results, more = {}, proof = {}) {
    const drive = twoInLine().given((goal) =>
      Object.assign(goal, { proof: proofOf(goal.snapshot.commit, ["a"], [], proof) }),
    );
    const fake = fakeChecks(results, more);
    await fake.tools.keep({ command: "suite", commit: "tip" }, ran("passed x"));
    return { ...fake, proof: await proveMerge(fake.tools, drive.plan, drive.goal, "tip", "m") };
  }

  test("passes the checks of what landed meanwhile, and keeps what it had shown and its hints", async () => {
    const { proof, tries } = await merged({ "a@m": ran("passed y") }, {}, { probing });
    expect(tries).toEqual(["a@m", "c@m", "suite@m"]);
    expect(proof).toMatchObject({ commit: "m", comparisons: [compared("a", "failed")], probing, lost: [] });
  });

  test("keeps neither if a check fails", async () => {
    const { proof } = await merged({ "c@m": HANGS }, {}, { probing });
    expect([proof.comparisons, proof.probing]).toEqual([[], undefined]);
  });

  test("loses no test of the tip, and has its guarded changes found from there", async () => {
    const findGuarded = async (base, commit) => [changeTo(`${base}..${commit}`)];
    const { proof } = await merged({ "suite@m": ran("skipped x") }, { findGuarded });
    expect(proof).toMatchObject({ lost: [{ command: "suite", tests: ["x"] }], guarded: [{ path: "tip..m" }] });
  });
});
