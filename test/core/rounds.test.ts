// How a goal's ledger falls into rounds, on the paths that the page's tests do not take.

import { expect, test } from "vitest";
import { roundsOf } from "../../src/core/views/rounds.ts";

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
