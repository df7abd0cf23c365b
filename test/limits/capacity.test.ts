// The rules of a login's capacity, with no process and no clock.

import { describe, expect, test } from "vitest";
import {
  admit,
  applySignal,
  type Capacity,
  type TurnSignal,
  UNTRIED,
  windowName,
} from "../../src/core/capacity/login.ts";
import { chooseAgent } from "../../src/core/capacity/waits.ts";
import { DAY, HOUR, MINUTE } from "./support.ts";

const TERMS = { reserve: 10, hold: null, stamp: "old" };
const limit = (until: number | null): TurnSignal => ({ kind: "limited", until, window: null });
const turn = (capacity: Capacity, signal: TurnSignal, now: number, startedAt = now, luck = 0.5): Capacity =>
  applySignal(capacity, { ...signal, startedAt, luck }, now);
const withWindow = (minutes: number, used: number, resetsAt: number | null): Capacity =>
  applySignal(
    UNTRIED,
    { kind: "usage", windows: [{ name: windowName(minutes), minutes, used, resetsAt }], asked: true },
    0,
  );

/** Tries each time that it is let, is refused each time, and gives the times of the tries. */
function refusedUntilAsked(start: Capacity, signalAt: (now: number) => TurnSignal, most = 1000): number[] {
  const tries: number[] = [];
  for (let [capacity, now] = [start, 0]; tries.length < most; ) {
    tries.push(now);
    capacity = turn(capacity, signalAt(now), now);
    const admission = admit(capacity, TERMS, now);
    if (admission.kind !== "wait") break;
    now = admission.until;
  }
  return tries;
}

describe("a limit", () => {
  test("holds until its reset, then lets one turn try, and an answer lets all go", () => {
    const limited = turn(UNTRIED, { kind: "limited", until: HOUR, window: "5-hour" }, 0);
    expect(admit(limited, TERMS, HOUR - 1)).toEqual({ kind: "wait", until: HOUR, why: "has reached its 5-hour limit" });
    expect(admit(limited, TERMS, HOUR)).toEqual({ kind: "try", refused: true });
    const back = turn(limited, { kind: "alive" }, HOUR);
    expect(admit(back, TERMS, HOUR)).toEqual({ kind: "go" });
    expect(admit(back, TERMS, 2 * HOUR)).toEqual({ kind: "try", refused: false });
  });

  test.each([null, -HOUR])("with the reset %s backs off from a minute to an hour", (until) => {
    const tries = refusedUntilAsked(UNTRIED, () => limit(until), 7);
    expect(tries.map((at) => at / MINUTE)).toEqual([0, 1, 4, 13, 40, 100, 160]);
  });

  test("with no reset takes that of a window which is full", () => {
    const { standing } = turn(withWindow(300, 1, 2 * HOUR), limit(null), 1);
    expect(standing).toMatchObject({ until: 2 * HOUR, window: "5-hour" });
  });

  test("is not lifted by a turn that began before it, and ten that were in flight count as one try", () => {
    let capacity = turn(UNTRIED, limit(null), 1000, 0);
    const { standing } = capacity;
    for (let n = 0; n < 10; n++) capacity = turn(capacity, limit(null), 2000 + n, 0);
    capacity = turn(capacity, { kind: "finished" }, 3000, 0);
    expect([capacity.standing, capacity.spell.tries]).toEqual([standing, 1]);
  });

  test("whose reset slides by a second at a time is tried about once an hour", () => {
    const tries = refusedUntilAsked(UNTRIED, (now) => limit(now + 1000));
    expect(tries.slice(0, 4)).toEqual([0, 1000, 2000, 3000]);
    expect(tries.length).toBeLessThan(7 * 24 + 20);
  });

  test.each([
    { known: "no window", start: UNTRIED, hours: 7 * 24 + 2 },
    { known: "a 5-hour window", start: withWindow(300, 0.5, HOUR), hours: 7 },
  ])("with $known known becomes a question after $hours hours", ({ start, hours }) => {
    expect(refusedUntilAsked(start, (now) => limit(now + HOUR)).at(-1)).toBe(hours * HOUR);
  });

  test("that comes weeks after the last one is a new one, unless it names no reset", () => {
    const earlier = turn(UNTRIED, limit(HOUR), 0);
    const now = 20 * DAY;
    expect(admit(turn(earlier, limit(now + HOUR), now), TERMS, now)).toMatchObject({ kind: "wait", until: now + HOUR });
    expect(admit(turn(earlier, limit(null), now), TERMS, now)).toEqual({ kind: "ask", why: "overdue" });
  });
});

test("overloads back off to five minutes, with jitter, and a finished turn starts that over", () => {
  const overloaded = { kind: "overloaded" } as const;
  const tries = refusedUntilAsked(UNTRIED, () => overloaded, 8);
  expect(tries.map((at) => at / 1000)).toEqual([0, 2, 8, 26, 80, 242, 542, 842]);
  expect([0, 1].map((luck) => turn(UNTRIED, overloaded, 0, 0, luck).standing)).toMatchObject([
    { until: 1500 },
    { until: 2500 },
  ]);
  const recovered = turn(turn(UNTRIED, overloaded, 0), { kind: "finished" }, HOUR);
  expect(turn(recovered, overloaded, HOUR).standing).toMatchObject({ until: HOUR + 2000 });
});

test("signed out lasts until the login file changes, whatever a turn with the old token says later", () => {
  const out = turn(UNTRIED, { kind: "signed_out", stamp: "old" }, 1000, 0);
  expect(admit(out, TERMS, 365 * DAY)).toEqual({ kind: "ask", why: "signed_out" });
  const late = turn(out, { kind: "signed_out", stamp: "new" }, 5000, 0);
  expect(admit(late, { ...TERMS, stamp: "new" }, 5000)).toEqual({ kind: "try", refused: true });
});

test.each([
  { minutes: 10_080, used: 0.9, reserve: 10, now: 0, kind: "try" },
  { minutes: 10_080, used: 0.901, reserve: 10, now: 0, kind: "wait" },
  { minutes: 10_080, used: 0.99, reserve: 0, now: 0, kind: "try" },
  { minutes: 10_080, used: 0.99, reserve: 10, now: DAY, kind: "try" },
  { minutes: 300, used: 0.99, reserve: 10, now: 0, kind: "try" },
])("$used of $minutes minutes, with $reserve% in reserve, at $now: $kind", ({ minutes, used, reserve, now, kind }) => {
  expect(admit(withWindow(minutes, used, DAY), { ...TERMS, reserve }, now).kind).toBe(kind);
});

test("of a hold and a limit the later is shown, and of several agents the first to come back", () => {
  const limited = turn(UNTRIED, limit(HOUR), 0);
  const held = (until: number) => admit(limited, { ...TERMS, hold: { until, why: "is held" } }, 0);
  const candidates = [held(2 * HOUR), held(MINUTE)].map((admission, n) => ({
    agent: `a${n}`,
    admission,
    signIn: null,
  }));
  expect(chooseAgent(candidates)).toEqual({
    wait: { kind: "time", until: HOUR, text: "a0 is held. a1 has reached its usage limit." },
  });
});

test("goals that prefer different agents wait on the same question", () => {
  const out = ["a", "b"].map((agent) => ({ agent, admission: { kind: "ask", why: "signed_out" }, signIn: null }));
  expect(chooseAgent(out)).toEqual(chooseAgent(out.toReversed()));
});
