// The wording that the ledger and reports share, and how failures are told apart.

import { expect, test } from "vitest";
import { asFailure, Failure, hasCode, isAbort } from "../../../src/core/errors.ts";
import {
  block,
  bullets,
  clip,
  code,
  describeFinding,
  describeResult,
  dollars,
  duration,
  shellWord,
  shortCommit,
} from "../../../src/core/words.ts";
import { evidenceOf } from "../plans.ts";

test("a commit is shown by its first eight characters", () => expect(shortCommit("0123456789")).toBe("01234567"));

test("an item of several lines stays in its bullet", () => expect(bullets(["a\nb", "c"])).toBe("- a\n  b\n- c"));

test("no text can close its code span or block", () => {
  expect([code("a"), code("a ``b`` `c`")]).toEqual(["`a`", "``` a ``b`` `c` ```"]);
  expect([block(" a\n"), block("```", "md")]).toEqual(["```\n a\n```", "````md\n```\n````"]);
});

test("a word for the shell is quoted only where it must be", () => {
  expect(["origin/fix-1.2", "a b", "$a", "a;", "it's", ""].map(shellWord)).toEqual([
    "origin/fix-1.2",
    "'a b'",
    "'$a'",
    "'a;'",
    "'it'\\''s'",
    "''",
  ]);
});

test("a long text keeps both of its ends", () => {
  expect([clip("abcdef", 6), clip("abcdefghij", 6)]).toEqual(["abcdef", "ab\n[… 4 characters left out …]\nghij"]);
});

test.each([
  [{}, "passed"],
  [{ outcome: "timeout" as const }, "timed out"],
  [{ ranNoTests: true }, "ran no test, or stopped early"],
])("a check with %j %s", (more, text) => expect(describeResult(evidenceOf("a", "c", more))).toBe(text));

test("imported evidence is never said to have passed", () => {
  expect(describeResult({ outcome: "claimed", command: "a", commit: "c", exitCode: 0, said: "" })).toBe(
    "claimed, not run here",
  );
});

test("a finding says where it is, as far as that is known", () => {
  const findings = [{ path: "a.ts", line: 2 }, { path: "a.ts" }, { line: 2 }];
  expect(findings.map((where) => describeFinding({ text: "Odd.", ...where }))).toEqual([
    "a.ts:2: Odd.",
    "a.ts: Odd.",
    "Odd.",
  ]);
});

test.each([
  [998.6, "999 ms"],
  [1000, "1 s"],
  [61_000, "1m 1s"],
  [3_600_000, "1h 0m"],
  [7_500_000, "2h 5m"],
])("%d ms is %s", (ms, text) => expect(duration(ms)).toBe(text));

test.each([
  [0, "$0.00"],
  [0.005, "$0.0050"],
  [0.01, "$0.01"],
])("%d dollars is %s", (amount, text) => expect(dollars(amount)).toBe(text));

test("bad input exits 2 and any other failure 1, with details if it has some", () => {
  expect(new Failure("BAD_USAGE", "No.", { details: { flag: "x" } })).toMatchObject({
    exitCode: 2,
    details: { flag: "x" },
  });
  const { exitCode, details } = new Failure("GIT_FAILED", "No.");
  expect([exitCode, details]).toEqual([1, {}]);
});

test("anything thrown becomes a failure that keeps its cause", () => {
  const [known, unknown] = [new Failure("NO_PLAN", "No."), new Error("Oops.")];
  expect(asFailure(known)).toBe(known);
  expect(asFailure(unknown)).toMatchObject({ code: "INTERNAL", message: "Oops.", cause: unknown });
  expect(asFailure(7).message).toBe("7");
});

test("a failure or an abort is known by its class as well as its name", () => {
  const failures = [new Failure("NO_PLAN", ""), new Failure("BAD_CALL", ""), { code: "NO_PLAN" }];
  expect(failures.map((error) => hasCode(error, "NO_GOAL", "NO_PLAN"))).toEqual([true, false, false]);
  expect([AbortSignal.abort().reason, new Error(), { name: "AbortError" }].map(isAbort)).toEqual([true, false, false]);
});
