// The edges of a login's capacity: its windows, turns that were in flight, and where each bound falls.

import { describe, expect, test } from "vitest";
import {
  admit,
  applySignal,
  type Capacity,
  type TurnSignal,
  UNTRIED,
  type UsageWindow,
  windowName,
} from "../../../src/core/capacity/login.ts";
import { chooseAgent } from "../../../src/core/capacity/waits.ts";
import { DAY, HOUR, MINUTE } from "../../../src/core/time.ts";

const TERMS = { reserve: 10, hold: null, stamp: "old" };
const OUT: TurnSignal = { kind: "signed_out", stamp: "old" };
const OVERLOADED: TurnSignal = { kind: "overloaded" };
const limit = (until: number | null): TurnSignal => ({ kind: "limited", until, window: null });
const turn = (capacity: Capacity, signal: TurnSignal, now: number, startedAt = now): Capacity =>
  applySignal(capacity, { ...signal, startedAt, luck: 0.5 }, now);
const windowOf = (minutes: number, used: number, resetsAt: number | null = null): UsageWindow => ({
  name: windowName(minutes),
  minutes,
  used,
  resetsAt,
});
const knowing = (...windows: UsageWindow[]): Capacity =>
  applySignal(UNTRIED, { kind: "usage", windows, asked: true }, 1000);

test("a window is named by its length", () => {
  expect([10_080, 2880, 300, 90].map(windowName)).toEqual(["weekly", "2-day", "5-hour", "90-minute"]);
});

test("a reading replaces the windows that it names, and keeps them shortest first", () => {
  const known = knowing(windowOf(10_080, 0.1), windowOf(300, 0.2));
  const later = applySignal(
    known,
    { kind: "usage", windows: [windowOf(300, 0.3), windowOf(60, 0)], asked: false },
    2000,
  );
  expect(later.windows.map(({ name, used, at }) => [name, used, at])).toEqual([
    ["1-hour", 0, 2000],
    ["5-hour", 0.3, 2000],
    ["weekly", 0.1, 1000],
  ]);
  expect(later.askedAt).toBe(1000);
});

test("a login that was never tried lets one turn try, and is not said to have refused", () => {
  expect(admit(UNTRIED, TERMS, 0)).toEqual({ kind: "try", refused: false });
});

test("a reset by the user forgets everything", () => {
  expect(applySignal(turn(knowing(windowOf(300, 1)), OUT, 0), { kind: "reset" }, 1)).toEqual(UNTRIED);
});

test("a turn that only began to answer does not end the back-off", () => {
  const alive = turn(turn(UNTRIED, OVERLOADED, 0), { kind: "alive" }, HOUR);
  expect(admit(turn(alive, OVERLOADED, HOUR), TERMS, HOUR)).toEqual({
    kind: "wait",
    until: HOUR + 6000,
    why: "is overloaded or out of reach",
  });
});

describe("a turn that was in flight", () => {
  test.each<[TurnSignal, TurnSignal, string]>([
    [{ kind: "finished" }, OVERLOADED, "unavailable"],
    [limit(HOUR), OVERLOADED, "limited"],
    [limit(HOUR), OUT, "signed_out"],
    [OUT, limit(HOUR), "signed_out"],
    [OVERLOADED, limit(null), "limited"],
  ])("at %j, and then meets %j, leaves the login %s", (first, late, kind) => {
    expect(turn(turn(UNTRIED, first, 1000), late, 2000, 0).standing.kind).toBe(kind);
  });

  test("can tell when a limit resets", () => {
    expect(turn(turn(UNTRIED, limit(null), 1000), limit(HOUR), 2000, 0).standing).toMatchObject({ until: HOUR });
  });

  test("is none that began at the refusal or later, whose word on the login's files is new", () => {
    const again = turn(turn(UNTRIED, OUT, 1000), { kind: "signed_out", stamp: "new" }, 2000, 1000);
    expect(again.standing).toEqual({ kind: "signed_out", stamp: "new" });
  });
});

describe("a limit", () => {
  test.each([windowOf(300, 0.99, 5 * HOUR), windowOf(300, 1, HOUR)])(
    "takes no reset from a window that is not full, or has just been reset: $used",
    (window) => {
      expect(turn(knowing(window), limit(null), HOUR).standing).toMatchObject({ until: HOUR + MINUTE, window: null });
    },
  );

  test("whose reset is this very moment backs off", () => {
    expect(turn(UNTRIED, limit(HOUR), HOUR).standing).toMatchObject({ until: HOUR + MINUTE });
  });

  test.each([
    [DAY, true],
    [DAY + 1, false],
  ])("that comes %i ms after the last one's reset is the same one, and overdue: %s", (pause, overdue) => {
    const earlier = turn(knowing(windowOf(300, 0.5)), limit(2 * DAY), HOUR);
    const now = 2 * DAY + pause;
    expect(turn(earlier, limit(now + HOUR), now).standing).toMatchObject({ overdue });
  });

  test("is overdue only after the longest window that is known", () => {
    const earlier = turn(knowing(windowOf(300, 0.5), windowOf(10_080, 0.5)), limit(null), 0);
    expect(turn(earlier, limit(null), 6 * DAY).standing).toMatchObject({ overdue: false });
  });
});

test("a weekly window with no reset is kept in reserve for a week from its reading", () => {
  expect(admit(knowing(windowOf(10_080, 0.95)), TERMS, HOUR)).toEqual({
    kind: "wait",
    until: 1000 + 7 * DAY,
    why: "has under 10% of its weekly window left, which is kept in reserve",
  });
  expect(admit(knowing(windowOf(10_080, 1.2)), { ...TERMS, reserve: 0 }, HOUR).kind).toBe("try");
});

test("a login that answered is trusted for a quarter of an hour", () => {
  const ready = turn(UNTRIED, { kind: "finished" }, HOUR);
  expect([-1, 0].map((ms) => admit(ready, TERMS, HOUR + 15 * MINUTE + ms).kind)).toEqual(["go", "try"]);
});

test("a login that may only go on as overage waits, unless the user allows that", () => {
  const kinds = (signal) =>
    [false, true].map((overage) => admit(turn(UNTRIED, signal, 0), { ...TERMS, overage }, 1).kind === "wait");
  expect([kinds({ ...limit(HOUR), overage: true }), kinds(limit(HOUR))]).toEqual([
    [true, false],
    [true, true],
  ]);
});

test("a login that its provider refuses asks the user, with the provider's fix", () => {
  const admission = admit(turn(UNTRIED, { ...OUT, fix: "Add credit" }, 0), TERMS, 1);
  expect(chooseAgent([{ agent: "a", admission }]).wait.text).toMatch(
    /^a is refused by its provider\. Add credit, then run/,
  );
});
