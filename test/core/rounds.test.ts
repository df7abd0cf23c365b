// How a goal's ledger falls into rounds, on the paths that the page's tests do not take.

import { expect, test } from "vitest";
import { ROUND_EVENTS, roundsOf } from "../../src/core/views/rounds.ts";
import { REVISE, ready, report, rule } from "./plan-driver.ts";
import { evidenceOf } from "./plans.ts";

const entry = (kind, data = {}, text = "") => ({ kind, data, text, goal: "G1", at: 0 });
const started = (base) => entry("goal.started", { base });
const turn = (commit) => [entry("turn.started", { role: "owner" }), entry("goal.saved", { commit })];
const checks = (how, commit) => entry(`checks.${how}`, { commit, failedSetup: null, evidence: [] });
const told = (...entries) =>
  roundsOf(entries.flat()).map(({ from, commit, outcome }) => `${from} ${commit} ${outcome}`);

test("turns that only make progress, and a merge with the tip, are no rounds of their own", () => {
  const merged = [entry("goal.merged", { commit: "m" }), checks("failed", "m")];
  expect(told(started("base"), turn("a"), turn("b"), checks("passed", "b"), merged, turn("c"))).toEqual([
    "base b failed",
    "m c open",
  ]);
});

test("work that starts again is measured from the base", () => {
  const reset = [entry("goal.ruled", { ruling: "reset" }), entry("goal.reset")];
  expect(told(started("base"), turn("a"), checks("failed", "a"), reset, turn("b"))).toEqual([
    "base a failed",
    "base b open",
  ]);
});

test("a new criterion sends a landed goal back, and one that is removed does not", () => {
  const landed = [started("base"), ...turn("a"), checks("passed", "a"), entry("goal.landed", { commit: "a" })];
  const criterion = (remove) => entry("steer.criterion", { steer: { remove } }, "Why.");
  expect(told(landed, criterion(true))).toEqual(["base a landed"]);
  expect(roundsOf([...landed, criterion(false), started("tip")])[1]).toMatchObject({
    from: "tip",
    steps: [{ kind: "sent_back", text: "Why." }],
  });
});

test("why an agent is blocked is told once, and any other dispute is a note", () => {
  const steps = (...entries) => roundsOf([started("base"), ...entries])[0].steps.map(({ kind }) => kind);
  const disputed = (text) => entry("goal.disputed", {}, text);
  const blocked = entry("goal.reported", { status: "blocked" }, "The owner reports blocked: Which?");
  expect(steps(blocked, disputed("The owner is blocked:\n> Which?"))).toEqual(["report"]);
  const review = entry("goal.reviewed", { verdict: "blocked" });
  expect(steps(review, disputed("The reviewer is blocked:\n> Why?"))).toEqual(["review"]);
  expect(steps(disputed("The checks still fail."))).toEqual(["note"]);
});

test("of imported history only the words are taken", () => {
  const claimed = entry("checks.passed", { imported: true, commit: "--output=x", evidence: 7 }, "It passed.");
  expect(roundsOf([claimed, started("base")])).toMatchObject([
    { outcome: "imported", commit: null, steps: [{ kind: "note", text: "It passed." }] },
    { outcome: "open", from: "base" },
  ]);
});

/** The rounds of G1, from the entries that the real rules write. */
function played(play, given = {}) {
  const drive = ready(given);
  const [entries, { send }] = [[], drive];
  drive.send = (command) => {
    entries.push(...send.call(drive, command).entries);
    return drive;
  };
  play(drive);
  return roundsOf(entries.filter(({ kind, goal }) => goal === "G1" && ROUND_EVENTS.includes(kind)));
}
const outline = (rounds) =>
  rounds.map(({ number, outcome, steps }) => `${number} ${outcome}: ${steps.map(({ kind }) => kind)}`);

test("each time that the work goes back to its owner is a round, with what was said and found in it", () => {
  const rounds = played((drive) => {
    drive.work().check(["one"]).say("inbox").work().check().turn(REVISE).finish();
    drive.send({ type: "steer", steer: { kind: "revise", goal: "G1" }, reason: "Again.", by: "user" }).takeLease();
  });
  expect(outline(rounds)).toEqual([
    "1 failed: report,checks,message",
    "2 revise: report,checks,review",
    "3 landed: report,checks,review,landed",
    "4 open: sent_back",
  ]);
  expect(rounds.map(({ from, commit }) => `${from} ${commit}`)).toEqual(["base c1", "c1 c2", "c2 c3", "c3 null"]);
  expect([...rounds[0].steps, ...rounds[2].steps.slice(1), ...rounds[3].steps]).toMatchObject([
    { status: "done", text: "So far." },
    { passed: false, results: [{ command: "one", waived: false }, { waived: false }], hints: null },
    { text: "Hello." },
    { passed: true, commit: "c3", results: [{ before: "failed" }, {}] },
    { verdict: "approve" },
    { commit: "c3", changed: true },
    { text: "Again." },
  ]);
});

test("a block, a ruling, a question and its answer stay in the round that led to them", () => {
  const rounds = played((drive) => drive.turn(report("blocked")).save().turn(rule("escalate")).answer("Go on."));
  expect(outline(rounds)).toEqual(["1 blocked: report,ruling,question,answer"]);
  expect(rounds[0].steps.slice(1)).toMatchObject([{ ruling: "escalate" }, {}, { text: "Go on." }]);
});

test.each([
  ["open", []],
  ["passed", [checks("passed", "a")]],
  ["approve", [entry("goal.reviewed", { verdict: "approve" }), checks("passed", "a")]],
])("a round that is %s is shown as asking once there is a question", (outcome, entries) => {
  expect(told(started("base"), turn("a"), entries)).toEqual([`base a ${outcome}`]);
  expect(told(started("base"), turn("a"), entries, entry("question.asked"))).toEqual(["base a asked"]);
});

test("a check that failed is shown as waived unless it was held against the work, and a failed setup stands alone", () => {
  const evidence = ["one", "suite"].map((command) => evidenceOf(command, "a", { exitCode: 1 }));
  const waived = (how, more) =>
    roundsOf([entry(`checks.${how}`, { evidence, ...more }, "`one`")])[0].steps[0].results.map(({ waived }) => waived);
  expect([waived("failed"), waived("passed"), waived("failed", { failedSetup: evidence[1] })]).toEqual([
    [false, true],
    [true, true],
    [false],
  ]);
});

test("a conflict ends a round, changes that are handed in begin one, and a hook's change is its commit", () => {
  const handedIn = [
    entry("goal.submitted"),
    entry("goal.merged", { commit: "m" }),
    entry("goal.formatted", { commit: "f" }),
  ];
  expect(told(started("base"), turn("a"), entry("goal.conflicted"), handedIn)).toEqual([
    "base a conflicted",
    "a f open",
  ]);
});

test("imported history is one round, and whatever follows it begins another", () => {
  const claimed = ["turn.started", "goal.reported"].map((kind) => entry(kind, { imported: true }));
  expect(outline(roundsOf([...claimed, entry("message.sent")]))).toEqual(["1 imported: note", "2 open: message"]);
});
