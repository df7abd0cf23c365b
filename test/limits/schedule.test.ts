// The primer's timetable and a budget's times, across both changes of daylight saving time.

import { expect, onTestFinished, test, vi } from "vitest";
import { budgetFrom } from "../../src/app/plans/set-budget.ts";
import { PrimerSchedule } from "../../src/worker/logins/primer-schedule.ts";
import { DAY, MINUTE } from "./support.ts";

const scheduleOf = (timeZone: string, times: string[], quiet: string[] = []): PrimerSchedule =>
  new PrimerSchedule({ agents: ["a"], timeZone, times, quiet });
const utc = (at: number): string => new Date(at).toISOString().slice(5, 16);

/** What a worker that looks once a minute for three days fires. */
function fired(schedule: PrimerSchedule, day: string): string[] {
  const start = Date.parse(day);
  const looks = Array.from({ length: (3 * DAY) / MINUTE }, (_, n) => start + n * MINUTE);
  return looks.flatMap((now) => schedule.slots(now - MINUTE, now)).map(({ at }) => utc(at));
}

test.each([
  ["Europe/Prague", "06:00", "2027-03-27", ["03-27T05:00", "03-28T04:00", "03-29T04:00"]],
  ["Europe/Prague", "06:00", "2027-10-30", ["10-30T04:00", "10-31T05:00", "11-01T05:00"]],
  // A time that the clocks skip comes an hour later, and one that they show twice comes the first time.
  ["Europe/Prague", "2:30", "2027-03-27", ["03-27T01:30", "03-28T01:30", "03-29T00:30"]],
  ["Europe/Prague", "02:30", "2027-10-30", ["10-30T00:30", "10-31T00:30", "11-01T01:30"]],
  ["America/New_York", "02:30", "2027-03-13", ["03-13T07:30", "03-14T07:30", "03-15T06:30"]],
  ["America/New_York", "01:30", "2027-11-06", ["11-06T05:30", "11-07T05:30", "11-08T06:30"]],
  ["America/Santiago", "00:00", "2027-09-04", ["09-04T04:00", "09-05T04:00", "09-06T03:00"]],
  ["Pacific/Kiritimati", "00:05", "2027-01-01", ["01-01T10:05", "01-02T10:05", "01-03T10:05"]],
  ["Pacific/Pago_Pago", "23:55", "2027-01-01", ["01-01T10:55", "01-02T10:55", "01-03T10:55"]],
])("in %s, %s fires once a day from %s", (zone, time, day, expected) => {
  expect(fired(scheduleOf(zone, [time]), day)).toEqual(expected);
});

test("two times that a skipped hour makes one moment fire once", () => {
  const slots = fired(scheduleOf("Europe/Prague", ["02:30", "03:30"]), "2027-03-27");
  expect(slots.filter((at) => at.startsWith("03-28"))).toEqual(["03-28T01:30"]);
});

test.each([
  { quiet: [], now: "01-11T04:57:59", until: null },
  { quiet: [], now: "01-11T04:58:00", until: "01-11T05:05" },
  { quiet: [], now: "01-11T05:04:59", until: "01-11T05:05" },
  { quiet: [], now: "01-11T05:05:00", until: null },
  { quiet: ["4:00 – 6:00"], now: "01-11T03:00:00", until: "01-11T05:05" },
  { quiet: ["23:00-01:00"], now: "01-11T22:30:00", until: "01-12T00:00" },
  { quiet: ["23:00-01:00"], now: "01-11T23:30:00", until: "01-12T00:00" },
  { quiet: ["01:00-04:00"], now: "03-28T00:00:00", until: "03-28T02:00" },
  { quiet: ["01:00-04:00"], now: "10-30T23:00:00", until: "10-31T03:00" },
])("with a slot at 06:00 in Prague and $quiet quiet, $now UTC is held until $until", ({ quiet, now, until }) => {
  const hold = scheduleOf("Europe/Prague", ["06:00"], quiet).holdAt(Date.parse(`2027-${now}Z`));
  expect(hold && utc(hold.until)).toBe(until);
});

test.each([
  { asked: { until: "07:30" }, now: "03-27T22:00", at: "03-28T05:30" },
  { asked: { until: "7:30" }, now: "10-30T22:00", at: "10-31T06:30" },
  { asked: { until: "07:30" }, now: "01-11T06:30", at: "01-12T06:30" },
  { asked: { maxTime: "1.5h 10m" }, now: "10-31T00:00", at: "10-31T01:40" },
  { asked: { maxTime: "1d", until: "07:30" }, now: "01-11T00:00", at: "01-11T06:30" },
])("a budget of $asked, set in Prague at $now UTC, ends at $at", ({ asked, now, at }) => {
  vi.stubEnv("TZ", "Europe/Prague");
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(utc(budgetFrom(asked, Date.parse(`2027-${now}Z`)).deadline.at)).toBe(at);
});
