// Each runner's summary is read for whether a test ran, and a line that only quotes one is not.

import { expect, test } from "vitest";
import { createTestTally } from "../../src/proof/no-tests.ts";
import { folderWith } from "./results/collecting.ts";

function signsOf(output: string, command = "check", reported: string[] = []) {
  const tally = createTestTally("/nowhere", command);
  for (const line of output.split("\n")) tally.read(line);
  return tally.end(new Set(reported));
}

function verdictOn(output: string, command?: string): string {
  const { seen, ran } = signsOf(output, command);
  return ran ? "ran" : seen ? "none" : "silent";
}

/** `named` shows that none ran only where the command names the runner. `silent` shows nothing. */
const RUNNERS = [
  {
    commands: ["node --test", "tape"],
    known: ["node:test"],
    none: ["# tests 0", "ℹ tests  12", "# pass  0", "ℹ pass 0"],
    ran: ["# fail 1", "ℹ cancelled  100", "# pass  12"],
    silent: ["# fail 0", "# tests 1 more", "# fail 1 more", "# pass 1 more"],
  },
  {
    commands: ["bats"],
    known: ["mocha"],
    none: ["1..0", "1..0 # none", "ok 12 adds # SKIP", "0 tests, 0 failures"],
    ran: ["ok 12 adds", "not ok 1 adds"],
    silent: ["1..01", "ok 1 - suite", "ok 1 - suite # skip"],
  },
  {
    commands: ["jest", "vitest run"],
    known: ["jest", "vitest"],
    none: [
      "No tests found, exiting",
      "No test files found, exiting",
      "Tests  no tests",
      "Tests:   12 skipped, 12 total",
      "Tests  2 todo (2)",
    ],
    named: ["No tests found", "No test files found"],
    ran: ["Tests:   1 skipped, 100 passed, 101 total", "Tests  1 failed (1)"],
  },
  {
    commands: ["mocha", "_mocha"],
    known: ["mocha"],
    none: ["0 passing (12ms)", "0 passing (1s)"],
    ran: ["1 passing (1ms)", "100 failing"],
  },
  {
    commands: ["bun test", "ava"],
    none: ["ok | 0 passed"],
    named: ["0 pass", "12 skipped", "1 test skipped", "2 tests skipped"],
    ran: ["1 pass", "100 tests passed", "1 test failed", "2 passed (1.2s)", "ok | 1 passed", "FAILED | 100 passed"],
    silent: ["0 passes", "1 skipped line", "1 pass of two"],
  },
  {
    commands: ["pytest"],
    known: ["pytest"],
    none: [
      ...[
        "no tests ran in 0.1s",
        "=== no tests ran in 0.1s ===",
        "=== 12 skipped, 1 warning in 0.12s (0:00:01) ===",
        "== 1 warning in 0.12s ==",
      ],
      ...[
        "no tests collected (1 deselected) in 0.1s",
        "=== 12/30 tests collected in 0.1s ===",
        "1 test collected in 0.1s",
      ],
    ],
    named: ["12 deselected, 1 warning in 0.1s", "1 warning in 0.1s"],
    ran: ["1 passed in 0.1s", "=== 12 skipped, 2 errors, 100 xfailed, 1 warning in 0.1s ==="],
    silent: ["=== 1 skipped in 0.1s === x"],
  },
  {
    commands: ["python -m unittest"],
    known: ["unittest"],
    none: ["Ran 0 tests in 0.001s\n\nNO TESTS RAN", "Ran 12 tests in 0.001s\nOK (skipped=12)"],
    ran: ["Ran 1 test in 0.001s\nOK", "Ran 12 tests in 0.001s\nFAILED (skipped=11)"],
    silent: ["OK", "Ran 1 test in 0.001s x\nOK", "Ran 1 test in 0.001s\nNot OK"],
  },
  {
    commands: ["nextest run"],
    none: ["Summary [ 0.1s]  0 tests run"],
    ran: ["Summary [ 0.1s]  1 test run", "Summary [ 0.1s] 10/20 tests run"],
  },
  {
    commands: ["rspec"],
    none: [
      "0 examples, 0 failures",
      "12 specs, 0 failures, 12 pending",
      "1 test, 0 failures, 0 invalid, 1 skipped",
      "No specs found",
    ],
    ran: ["1 example, 1 failure", "10 doctests, 100 tests, 12 failures", "2 specs, 0 failures, 1 pending"],
  },
  {
    commands: ["rake test"],
    none: ["12 runs, 0 assertions, 0 failures, 12 skips"],
    ran: ["1 runs, 12 assertions", "100 tests, 1 assertions, 1 skips"],
  },
  {
    commands: ["mvn", "./mvnw"],
    none: ["Tests run: 0, Failures: 0", "[INFO] Tests run: 12, Failures: 0, Skipped: 12", "[INFO] No tests to run."],
    ran: ["Tests run: 1, Failures: 0", "[INFO] Tests run: 100, Failures: 0, Skipped: 1"],
  },
  {
    commands: ["phpunit"],
    none: ["No tests executed!", "Tests: 12, Assertions: 0"],
    ran: ["OK (1 test, 1 assertion)", "OK (100 tests)", "Tests: 12, Assertions: 1"],
  },
  {
    commands: ["dotnet test"],
    none: ["No test matches the filter", "Skipped!  - Failed:   0, Passed:   0, Skipped:   1"],
    ran: ["Passed!  - Failed:   0, Passed:   1"],
  },
  { commands: ["ctest"], none: ["No tests were found!!!"], ran: ["100% tests passed, 0 tests failed out of 1"] },
  {
    commands: ["cargo test"],
    known: ["cargo"],
    none: ["test result: ok. 00 passed"],
    ran: ["test result: ok. 1 passed", "test result: FAILED. 0 passed; 100 failed"],
  },
];

test.each(RUNNERS.map((runner) => [runner.commands[0], runner]))(
  "what `%s` prints shows whether a test ran",
  (_, runner) => {
    const { commands, known = [], none, named = [], ran, silent = [] } = runner;
    const unlike = (verdict, lines, command) => lines.filter((line) => verdictOn(line, command) !== verdict);
    const quoted = [...none, ...named, ...ran].map((line) => `it said ${line}`);
    expect([...unlike("none", none), ...unlike("ran", ran), ...unlike("silent", named)]).toEqual([]);
    for (const command of commands) {
      expect([...unlike("none", named, command), ...unlike("silent", [...silent, ...quoted], command)]).toEqual([]);
      expect(ran.filter((line) => !signsOf(line, command).ranUnlisted || signsOf(line).ranUnlisted)).toEqual([]);
    }
    for (const reported of [...known, "junit"]) {
      expect(ran.filter((line) => signsOf(line, commands[0], [reported]).ranUnlisted)).toEqual([]);
    }
  },
);

test("a runner is also named by a script that a package manager echoes, among the first hundred", () => {
  const after = (echo: string): string => verdictOn(`${echo}\nNo tests found`);
  expect(
    ["> jest", "$ jest", "x > jest", `${"> a\n".repeat(98)}> jest`, `${"> a\n".repeat(99)}> jest`].map(after),
  ).toEqual(["none", "none", "silent", "none", "silent"]);
});

test("a file with no test, which Node reports as one that passed, is not counted", () => {
  const cwd = folderWith({ "empty.mjs": 'import "node:test";', "script.js": "assert(1);" });
  const ran = (...lines: string[]): boolean => {
    const tally = createTestTally(cwd, "check");
    for (const line of lines) tally.read(line);
    return tally.end(new Set()).ran;
  };
  const reports = ["empty.mjs", "script.js", "gone.js"].map((file) => ran(`ok 1 - ${file}`, "# pass 1"));
  expect([...reports, ran("ok 1 - empty.mjs", "# pass 1", "# pass 1")]).toEqual([false, true, true, true]);
});

test("tests are unlisted if any named runner gave no results, and none are where none ran", () => {
  const output = "1 passing (1ms)\nOK (1 test)";
  expect([signsOf(output, "mocha; phpunit", ["mocha"]).ranUnlisted, signsOf("").ranUnlisted]).toEqual([true, false]);
});

test("only the start of a very long line is read", () => {
  expect(verdictOn(`Tests: ${"x".repeat(1000)} 1 passed`)).toBe("silent");
});
