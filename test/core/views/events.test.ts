// How the doors that follow a plan show its events.

import { expect, test } from "vitest";
import { EVENTS, isEventKind, isShownIn } from "../../../src/core/events.ts";

const kinds = (matches) => Object.keys(EVENTS).filter(matches);
const isShown = (kind) => isShownIn("terminal", { kind }) || isShownIn("discord", { kind });

test("only a pass or a landing is good news, and every other event has one of the other tones", () => {
  expect(kinds((kind) => !["bad", "warn", "quiet"].includes(EVENTS[kind].tone))).toEqual([
    "plan.done",
    "baseline.passed",
    "checks.passed",
    "goal.landed",
  ]);
  expect(kinds((kind) => EVENTS[kind].tone === "good")).toHaveLength(4);
});

test("nothing but bookkeeping happens in silence", () => {
  expect(kinds((kind) => !isShown(kind))).toEqual([
    "budget.set",
    "branch.moved",
    "turn.called",
    "lease.taken",
    "lease.released",
  ]);
});

test("an event may be for one door alone, and a name that every object has is no event", () => {
  expect(["terminal", "discord"].map((door) => isShownIn(door, { kind: "goal.saved" }))).toEqual([true, false]);
  expect(["note", "toString"].map(isEventKind)).toEqual([true, false]);
});
