// Quiet hours and back-off.

import { expect, test } from "vitest";
import { isDue, nextTry } from "../../src/notify/rules/retries.ts";
import { quietHours } from "../../src/system/quiet-hours.ts";

const HOUR = 3_600_000;

test.each([
  ["22:00-07:00", "Europe/Prague", "2027-01-11T20:59:59Z", null],
  ["22:00-07:00", "Europe/Prague", "2027-01-11T21:00Z", "2027-01-12T06:00Z"],
  ["22:00-07:00", "Europe/Prague", "2027-01-11T23:00:30Z", "2027-01-12T06:00Z"],
  ["22:00-07:00", "Europe/Prague", "2027-01-12T06:00Z", null],
  ["9:05 – 17:20", "Asia/Kathmandu", "2027-01-12T04:00Z", "2027-01-12T11:35Z"],
  ["00:00-23:59", "UTC", "2027-01-12T00:00Z", "2027-01-12T23:59Z"],
  // The clocks go forward, skip the very end, and go back.
  ["22:00-07:00", "Europe/Prague", "2027-03-27T22:00Z", "2027-03-28T05:00Z"],
  ["22:00-02:30", "Europe/Prague", "2027-03-27T22:00Z", "2027-03-28T01:00Z"],
  ["22:00-07:00", "Europe/Prague", "2027-10-30T22:00Z", "2027-10-31T06:00Z"],
  ["02:45-02:30", "Europe/Prague", "2027-03-27T22:00Z", "2027-03-29T00:30Z"],
])("%s in %s, at %s, holds until %s", (span, zone, now, end) => {
  expect(quietHours(span, zone)(Date.parse(now))).toBe(end && Date.parse(end));
});

test("the back-off doubles up to a quarter of an hour, and ends after a day", () => {
  const waits = [];
  let now = 0;
  for (
    let due = nextTry(0, 1, { error: "" }, now);
    due !== null;
    due = nextTry(0, waits.length + 1, { error: "" }, now)
  ) {
    waits.push((due - now) / 1000);
    now = due;
  }
  expect(waits.slice(0, 12)).toEqual([1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 900, 900]);
  expect(Math.floor(now / HOUR)).toBe(24);
});

test("a failure after a long sleep is not the last, and no target or clock can put a try off for more than an hour", () => {
  expect(nextTry(0, 2, { error: "" }, 72 * HOUR)).toBe(72 * HOUR + 2000);
  expect(nextTry(0, 1, { error: "", waitMs: 99 * HOUR }, 0)).toBe(HOUR);
  expect([0, 1, HOUR, HOUR + 1].map((at) => isDue(at, 0))).toEqual([true, false, false, true]);
});
