// What a snapshot leaves out is always said, and work that lacks something important is not done.

import { expect, test } from "vitest";
import { adviceOnLeftOut, describeLeftOut, mustBeMended } from "../../../src/core/goal/left-out.ts";
import { noticesFor, noticesOf, unmaskedNotice } from "../../../src/core/views/notices.ts";
import { ready, report } from "../plan-driver.ts";
import { apart } from "../plans.ts";

const left = (reason, more = {}) => ({
  reason,
  paths: ["a"],
  count: 1,
  detail: null,
  source: "s1",
  keptIn: null,
  ...more,
});

function save(drive, leftOut, source = "s1") {
  return drive
    .turn(report("done"))
    .result({ type: "saved", snapshot: { commit: "c", tree: "t" }, changed: true, source, leftOut });
}

test.each([
  ["secret", 2, /secrets\.\n.*take the value out/],
  ["unreadable", 2, /cannot store.*\n.*readable file/],
  ["conflicted", 2, /conflict markers.*\nResolve/],
  ["submodule", 1, /another repository\.\nUndo it/],
  ["copied", 1, /private files.*\n.*git tracks/],
  ["filter", 1, /git filter.*\nUndo it/],
  ["set_aside", 0, /a stash.*\nBring it/],
  ["unsaved", 0, /last snapshot.*\nCopy back/],
  ["worktree", 0, /work tree.*\n.*bring any work/],
  ["packages", 0, /installed packages\.\n.*git add -f/],
  ["setup", 0, /setup made it\.\n.*change it/],
])("work that leaves out %s goes back %i of two times", (reason, times, words) => {
  const drive = save(ready(), [left(reason)]);
  if (drive.step === "working") save(drive, [left(reason)]);
  expect([drive.goal.counters.failedChecks, drive.step]).toEqual([times, times === 2 ? "working" : "checking"]);
  expect(mustBeMended(left(reason))).toBe(times === 2);
  expect(adviceOnLeftOut(left(reason))).toMatch(words);
});

test("it is said with its details and its copy, in the ledger and as a notice", () => {
  const one = left("secret", { count: 3, detail: "a:1", keptIn: "/kept" });
  const text = "Left out: `a` and 2 others, since it holds one of the user's secrets (a:1). A copy is kept in /kept";
  const drive = save(ready(), [one, left("setup"), left("filter")]);
  expect(drive.log).toContain(`goal.left_out G1: ${text}`);
  expect(drive.data("goal.left_out")).toEqual(one);
  expect(drive.log.at(-1)).toBe(`checks.failed G1: Not done. ${text}\n${describeLeftOut(left("filter"))}`);
  expect(drive.data("checks.failed")).toEqual({ commit: "c", failedSetup: null, evidence: [], guarded: [] });
  expect(noticesOf(drive.plan).slice(0, 2)).toEqual([
    { kind: "left_out", goal: "G1", paths: ["a"], text },
    { kind: "left_out", goal: "G1", paths: ["a"], text: "Left out: `a`, since setup made it." },
  ]);
});

test("it is said again, and sends the work back again, only if it is new", () => {
  const again = (second, source) => {
    const drive = save(save(ready(), [left("setup"), left("filter")]), [second], source);
    return [drive.kinds.includes("goal.left_out"), drive.step];
  };
  expect(again(left("filter"))).toEqual([false, "checking"]);
  expect(again(left("filter", { paths: ["b"] }))).toEqual([true, "working"]);
  expect(again(left("filter", { source: "s2" }), "s2")).toEqual([true, "working"]);
});

test("what was mended is forgotten, and a copy from other files stays on record and stops nothing", () => {
  const kept = left("secret", { keptIn: "/kept" });
  const after = (leftOut, source) => save(save(ready(), [kept, left("setup")]), leftOut, source);
  expect(after([], "s1").goal.leftOut).toEqual([]);
  expect(save(save(ready(), [kept]), [left("setup")]).goal.leftOut).toEqual([left("setup")]);
  expect(after([], "s2").goal).toMatchObject({ leftOut: [{ ...kept, sentBack: true }], step: { kind: "checking" } });
  expect(after([left("unsaved")], "s2").goal.leftOut).toEqual([left("unsaved")]);
  expect(save(ready(), undefined).goal.leftOut).toBeUndefined();
});

test("a save that is decided twice, as when its transaction is tried again, sends the work back both times", () => {
  const leftOut = [left("filter")];
  expect([save(ready(), leftOut).step, save(ready(), leftOut).step]).toEqual(["working", "working"]);
});

test("a secret that is never taken out ends in a question that names it", () => {
  const drive = ready({ roles: { arbiter: [] }, limits: { failedChecks: 1 } });
  const { question } = save(drive, [left("secret"), left("setup")]);
  expect(question).toContain(describeLeftOut(left("secret")));
  expect(question).not.toContain("setup made it");
});

test("work that is not confined is a notice once, which stays, and which agents are not told", () => {
  const drive = ready({ goals: apart("A", "B", "C") });
  const exceptions = ["x works outside it."];
  drive.takeLease({ confinement: { name: "none", problem: "No bubblewrap.", exceptions } });
  const notice = {
    kind: "unconfined",
    goal: null,
    paths: [],
    text: "Agents and checks are not confined: No bubblewrap.",
  };
  expect([drive.plan.confinement, drive.data("plan.noticed")]).toEqual(["none", notice]);
  drive.on("G2").takeLease({ confinement: { name: "none", problem: "Another reason.", exceptions } });
  drive.on("G3").takeLease({ confinement: { name: "bubblewrap" } });
  expect([drive.plan.confinement, noticesOf(drive.plan)]).toEqual([
    "bubblewrap",
    [notice, { ...notice, text: exceptions[0] }],
  ]);
  expect(noticesFor(drive.plan, drive.goal)).toEqual([]);
  expect(noticesOf(ready().takeLease({ confinement: { name: "none" } }).plan)).toEqual([]);
});

test("paths that an unconfined agent named in the user's checkout are one notice for each goal, of ten at most", () => {
  const drive = ready({ goals: apart("A", "B") }).takeLease({ confinement: { name: "none", problem: "None." } });
  const reach = (id, paths) => drive.on(id).result({ type: "reachedOutside", paths: [...paths] }).log;
  expect(reach("G1", "")).toEqual([]);
  expect(reach("G1", "a")).toEqual([
    "plan.noticed G1: An agent that was not confined named `a` in your own checkout. See whether it changed anything there.",
  ]);
  expect([reach("G1", "a").length, reach("G2", "z").length, reach("G1", "bcdefghijk").length]).toEqual([0, 1, 1]);
  const listed = (notices) => notices.map(({ kind, goal, paths }) => `${kind} ${goal} ${paths.join("")}`);
  expect(listed(noticesOf(drive.plan))).toEqual(["unconfined null ", "outside G2 z", "outside G1 abcdefghij"]);
  expect(listed(noticesFor(drive.plan, drive.goal))).toEqual(["outside G1 abcdefghij"]);
  expect(listed(noticesOf(ready().result({ type: "reachedOutside", paths: ["a"] }).plan))).toEqual(["outside G1 a"]);
});

test("secrets that are not watched for are a notice", () => {
  const text = "Not every secret in `.env` is masked, or kept from landing: there are too many.";
  expect([unmaskedNotice([]), unmaskedNotice([".env"])]).toEqual([
    [],
    [{ kind: "unmasked", goal: null, paths: [".env"], text }],
  ]);
});
