import { expect, test } from "vitest";
import { divideTime } from "../../src/app/views/time-spent.ts";

test("each moment counts once, so the parts add up to the whole", () => {
  const periods = [
    { activity: "setup", from: -5, to: 10 },
    { activity: "turns", from: 5, to: 40 },
    { activity: "turns", from: 20, to: 50 },
    { activity: "checks", from: 45, to: 60 },
    { activity: "user", from: 70, to: Infinity },
    { activity: "stopped", from: 65, to: 90 },
  ];
  expect(divideTime(periods, 0, 100)).toEqual({
    setup: 5,
    turns: 45,
    checks: 10,
    user: 30,
    capacity: 0,
    stopped: 5,
    other: 5,
  });
});

test("a setup that runs ahead, beside a turn or a check, counts only where it outlasts them", () => {
  const periods = [
    { activity: "turns", from: 0, to: 40 },
    { activity: "setup", from: 0, to: 70 },
    { activity: "checks", from: 40, to: 60 },
  ];
  expect(divideTime(periods, 0, 70)).toMatchObject({ turns: 40, checks: 20, setup: 10 });
});
