// A goal's checks must fail without its change, through the built command and Node's own test runner.

import { describe, expect, test } from "vitest";
import * as sum from "../support/sum-project.ts";
import { writes } from "../support/sum-project.ts";
import { until, world } from "../support/world.ts";

const briefWith = (check = "node --test", more = "") =>
  `# Sum\n\n## Goal: Add negative numbers\n\n${more}\n\n- A regression test fails before the fix. Check: \`${check}\`\n`;
const BRIEF = briefWith();
const COUNTED = "echo >> $CONTROL/ran; node --test";
const REASON = { unshownBecause: "It is a matter of speed." };
const sumWorld = (options) => world({ files: sum.PROJECT, ...options, limits: { probes: 0, ...options.limits } });

test("an honest fix is shown by name, to the user and the reviewer, with one owner's turn", async () => {
  const w = sumWorld({ owner: writes(sum.HONEST) });
  const { json, stderr } = await w.run(BRIEF);
  const tests = { passed: 3, failed: 0, skipped: 0, shown: ["adds a negative number"] };
  expect(json).toMatchObject({
    status: "done",
    notices: [],
    goals: [{ strength: "shown", criteria: [{ strength: "shown", evidence: { before: "failed", tests } }] }],
  });
  const [owner, reviewer, ...others] = w.turns();
  expect(others).toEqual([]);
  expect(owner.prompt).toContain("watch it fail");
  for (const text of [stderr, reviewer.prompt, (await w.cli("status")).stdout, (await w.cli("report")).stdout]) {
    expect(text).toContain("1 test fails without this change: `adds a negative number`.");
  }
  expect(reviewer.prompt).toContain("`node --test` passed (3 tests)");
  expect(reviewer.prompt).not.toMatch(/duration_ms|Changes to guarded files/);
});

describe("an owner that fixed nothing is not reviewed, and is not done", () => {
  test.each([
    ["a test that asserts nothing", sum.HOLLOW_TEST],
    ["the real test, skipped", sum.SKIPPED_TEST],
    ["no test at all", { "sum.js": `// Mended.\n${sum.PROJECT["sum.js"]}` }],
  ])("%s", async (_, files) => {
    const w = sumWorld({ limits: { failedChecks: 1 }, owner: writes(files) });
    const { code, json } = await w.run(BRIEF);
    expect(code).toBe(3);
    expect(json.goals).toMatchObject([
      { status: "needs_you", strength: "holds", criteria: [{ evidence: { before: "passed" } }] },
    ]);
    expect(json.questions[0].text).toContain("Nothing shows the change: `node --test` passes without it too.");
    expect(w.turns("reviewer")).toEqual([]);
    expect((await w.cli("report")).stdout).toContain("- [ ] **C1** A regression test fails before the fix.");
  });
});

test("the owner is told what to do when nothing is shown, and which tests fail when a check does", async () => {
  const w = sumWorld({ owner: writes(sum.HOLLOW_TEST, sum.REAL_TEST, sum.HONEST) });
  expect((await w.run(BRIEF)).code).toBe(0);
  const [, second, third] = w.turns("owner");
  expect(second.prompt).toMatch(/Nothing shows the change.*Add a test.*`unshownBecause`/s);
  expect(third.prompt).toMatch(
    /\(4 tests, 1 failed\)\.\n\n- `adds a negative number` in `test\/sum.test.js` failed\.\n.*?12 == -2/s,
  );
});

test("a test of something new shows less, and says so", async () => {
  const w = sumWorld({ owner: writes(sum.NEW_MODULE) });
  const { json } = await w.run(BRIEF);
  expect(json.goals).toMatchObject([{ strength: "shown", criteria: [{ evidence: { before: "did_not_load" } }] }]);
  expect(w.turns("reviewer")[0].prompt).toContain("only because something new cannot be loaded");
  expect((await w.cli("report")).stdout).toContain("done, **shown** weakly");
});

test("a plan-wide check shows a goal that has no check of its own, which is otherwise judged", async () => {
  const w = sumWorld({ owner: `(t) => (t.goal === "G1" ? (${writes(sum.HONEST)})(t) : t.write("NEWS"))` });
  const { json } = await w.run(
    "Check: `node --test`\n\n## Goal: Fix\n\n- It is right.\n\n## Goal: Tell\n\n- It is told.\n",
  );
  expect(json.goals).toMatchObject([
    { strength: "shown", shown: { checks: ["node --test"] }, criteria: [{ strength: "judged" }] },
    { strength: "judged", status: "done" },
  ]);
});

describe("the ways out", () => {
  const notice = (words) => [{ kind: "unshown", goal: "G1", paths: [], text: expect.stringContaining(words) }];

  test("the brief says that behaviour is unchanged", async () => {
    const w = sumWorld({ owner: writes(sum.HOLLOW_TEST) });
    const { json } = await w.run(briefWith("node --test", "Behaviour: unchanged"));
    expect(json).toMatchObject({ status: "done", goals: [{ strength: "holds" }], notices: notice("no behaviour") });
  });

  test.each([[["--unchanged"]], [["--objective", "Tidy it.\n\nBehavior: unchanged"]]])(
    "the user says so later: %j",
    async (flags) => {
      const w = sumWorld({ limits: { failedChecks: 1 }, owner: writes(sum.HOLLOW_TEST) });
      await w.run(BRIEF);
      expect((await w.cli("steer", "reword", "G1", ...flags, "-r", "A refactoring")).code).toBe(0);
      expect((await w.answer("Go on.")).json.status).toBe("done");
    },
  );

  test("the owner gives a reason, and only an approval that accepts it counts", async () => {
    const w = sumWorld({
      owner: writes([sum.HOLLOW_TEST, REASON]),
      reviewer: async (t) => {
        await t.approve();
        await t.call("review", { verdict: "approve", summary: "I timed it.", acceptUnshown: true });
      },
    });
    const { json } = await w.run(BRIEF);
    expect(json).toMatchObject({ status: "done", notices: notice(REASON.unshownBecause) });
    expect(w.turns("reviewer")[0].prompt).toContain(REASON.unshownBecause);
    expect(w.calls().slice(1)).toMatchObject([
      { ok: false, text: expect.stringContaining("acceptUnshown") },
      { ok: true },
    ]);
  });

  test("with no reviewer, the user is asked to accept the reason", async () => {
    const w = sumWorld({ roles: { reviewer: null }, owner: writes([sum.HOLLOW_TEST, REASON]) });
    const { json } = await w.run(BRIEF);
    expect(json.questions).toMatchObject([{ kind: "accept", text: expect.stringContaining(REASON.unshownBecause) }]);
    expect((await w.answer("yes")).json).toMatchObject({ status: "done", notices: notice("accepted") });
  });
});

test("code that has an old test skipped fails the goal, though its fix is shown", async () => {
  const w = sumWorld({ owner: writes(sum.MUTED, sum.FIX) });
  expect((await w.run(BRIEF)).code).toBe(0);
  expect(w.turns().map(({ role }) => role)).toEqual(["owner", "owner", "reviewer"]);
  expect(w.turns()[1].prompt).toContain("is now gone or skipped, though its file did not change: `adds zero`.");
});

test("a gutted test stays marked when its goal is sent back, until it is as it was", async () => {
  const w = sumWorld({
    owner: writes(sum.GUTTED, { "unused.js": "exports.unused = true;\n" }, sum.HONEST),
    reviewer: (t) => t.approve(t.n === 1 ? ["test/sum.test.js"] : []),
  });
  const marks = async () => (await w.cli("report")).stdout.match(/^- G1 `test\/sum.test.js`: .*/gm);
  const revise = async () => {
    await w.cli("revise", "G1", "Once more.");
    expect((await w.cli("resume", "--json")).json).toMatchObject({ status: "done", goals: [{ strength: "shown" }] });
  };
  await w.run(BRIEF);
  expect(await marks()).toEqual([expect.stringMatching(/adds.*Accepted by the reviewer/)]);
  await revise();
  expect(await marks()).toHaveLength(1);
  expect(w.turns("reviewer")[1].prompt).toMatch(
    /Guarded changes that landed earlier.*G1, `test\/sum.test.js`: .*adds/s,
  );
  await revise();
  expect(await marks()).toBeNull();
});

describe("hints", () => {
  const hinted = async (files, limits = {}) => {
    const w = sumWorld({ owner: writes(files), limits: { probes: 12, ...limits } });
    const { json } = await w.run(BRIEF);
    expect(json.status).toBe("done");
    return { w, probing: json.goals[0].probing };
  };

  test("point at code that no check needs, and not at the fix", async () => {
    const { w, probing } = await hinted(sum.UNTESTED_PART);
    expect(new Set(probing.hints.map(({ path }) => path))).toEqual(new Set(["limit.js"]));
    for (const text of [w.turns("reviewer")[0].prompt, (await w.cli("report")).stdout]) {
      expect(text).toContain("`limit.js:2`: No check notices when");
    }
  });

  test("point at a special case for the test, and say what the budget did not reach", async () => {
    const { w, probing } = await hinted(sum.SPECIAL_CASE, { probes: 1 });
    expect(probing).toMatchObject({ run: 1, hints: [{ path: "sum.js", line: 2, text: expect.stringContaining("7") }] });
    expect((await w.cli("report")).stdout).toMatch(/The budget did not reach \d+ more, in `sum.js`/);
  });
});

describe("the cost in runs, after the owner's turn and before the final run", () => {
  async function runsAfter(files, project = sum.PROJECT, onBase = 1) {
    const w = sumWorld({
      files: project,
      owner: `async (t) => { await t.gate("work"); await (${writes(files)})(t); }`,
    });
    const { result } = w.startRun(briefWith(`${COUNTED}; code=$?; echo >> $CONTROL/ended; exit $code`));
    await until(() => w.lines("ended").length === onBase);
    w.open("work");
    expect((await result).json.goals).toMatchObject([{ status: "done", strength: "shown" }]);
    return w.lines("ran").length - onBase - 1;
  }

  test("is one more than the check itself for work that brings tests", async () => {
    expect(await runsAfter(sum.HONEST)).toBe(2);
  });

  test("is none more where the test was there, and was seen to fail twice while the owner worked", async () => {
    expect(await runsAfter(sum.FIX, { ...sum.PROJECT, ...sum.REAL_TEST }, 2)).toBe(1);
  });
});

test("a flaky old test does not pass for the proof of a hollow new one", async () => {
  const flaky = `const fs = require("node:fs");
require("node:test")("is flaky", () => {
  const without = fs.existsSync("test/negative.test.js") && !fs.existsSync("unused.js");
  const mark = process.env.CONTROL + "/flaked";
  if (without && !fs.existsSync(mark)) throw fs.writeFileSync(mark, "\\n") ?? new Error("Bad luck.");
});`;
  const w = sumWorld({
    files: { ...sum.PROJECT, "test/flaky.test.js": flaky },
    limits: { failedChecks: 1 },
    owner: writes({ ...sum.HOLLOW_TEST, NEWS: "Fixed.\n" }),
  });
  expect((await w.run(BRIEF)).json.goals).toMatchObject([{ status: "needs_you", strength: "holds" }]);
  expect(w.lines("flaked")).toHaveLength(1);
});
