// A few points of the crash matrix, at which most is at stake.

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CLI } from "../support/world.ts";
import { killAtEach } from "./play.ts";
import { REVIEW_ROUND, STEERED } from "./scenarios.ts";

test("a plan with a review round resumes to the same tree", () =>
  killAtEach(
    REVIEW_ROUND,
    [
      "before commit plan.created [plan: run] #1",
      "before commit turn.called [G1: working/0] #1",
      "after move ref crash/G1 [G1: saving done/1] #1",
      "before commit turn.ended goal.reviewed [G1: reviewing/1] #1",
      "after commit turn.ended goal.reviewed goal.landed [G1: reviewing/2] #1",
      "after move the branch [branch: 1 moves] #1",
      "before commit turn.ended goal.reported [G2: working/0] #1",
      "after commit plan.done [plan: active, done/2, done/1] #1",
    ],
    onTestFinished,
  ));

test("a steered plan gets each message once, and lands through its merge", () =>
  killAtEach(
    STEERED,
    [
      "before commit message.sent [user: inbox] #1",
      "after commit message.sent [user: queue] #1",
      "before commit goal.merged checks.passed goal.landed [G2: landing/1] #1",
    ],
    onTestFinished,
  ));

test("the bundle has no crash point", () => {
  const files = readdirSync(dirname(CLI)).filter((name) => /\.[cm]?js$/.test(name));
  expect(files).toContain("cli.js");
  expect(files.filter((name) => readFileSync(join(dirname(CLI), name), "utf8").includes("CRASH_"))).toEqual([]);
});
