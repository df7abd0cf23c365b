import { expect, test } from "vitest";
import { createTestTally } from "../../src/proof/no-tests.ts";
import { splitIntoLines } from "../../src/proof/output.ts";

/** Feeds the output one character at a time, the worst way it can arrive. */
function ranNoTests(output: string, command = ""): boolean {
  const tally = createTestTally(import.meta.dirname, command);
  const lines = splitIntoLines(tally.read);
  for (const character of output) lines.push(character);
  lines.end();
  const { seen, ran } = tally.end(new Set());
  return seen && !ran;
}

const cargo = (passed: number, ignored = 0): string =>
  `running ${passed + ignored} tests\n\ntest result: ok. ${passed} passed; 0 failed; ${ignored} ignored; 0 measured; 0 filtered out; finished in 0.00s\n`;

/** A runner, what it prints when it ran no test, and what it prints when it ran some. */
const RUNNERS: [string, string[], string[]][] = [
  ["node:test", ["# tests 0\n# pass 0\n# fail 0"], ["ℹ tests 1\nℹ pass 0\nℹ fail 1", "# tests 10\n# pass 10"]],
  ["bats", ["1..0", "1..1\nok 1 adds # skip"], ["1..2\nok 1 adds # skip\nok 2 subtracts"]],
  [
    "jest",
    ["No tests found, exiting with code 0", "Tests:       2 skipped, 2 total"],
    ["Tests:       1 skipped, 10 passed, 11 total"],
  ],
  [
    "vitest",
    ["No test files found, exiting with code 0", " Test Files  1 passed (1)\n      Tests  2 skipped (2)"],
    ["      Tests  1 passed | 2 skipped (3)"],
  ],
  ["mocha", ["  0 passing (1ms)\n  2 pending"], ["  10 passing (4ms)", "  0 passing (4ms)\n  1 failing"]],
  ["playwright test", ["  2 skipped"], ["  2 skipped\n  1 passed (1.2s)"]],
  ["bun test", [" 0 pass\n 1 skip\n 0 fail"], [" 1 pass\n 0 fail"]],
  ["deno", ["ok | 0 passed | 0 failed | 1 ignored (1ms)"], ["ok | 2 passed | 0 failed (1ms)"]],
  [
    "pytest",
    [
      "==== no tests ran in 0.01s ====",
      "2 skipped, 1 warning in 0.01s",
      "3 deselected in 0.01s",
      "2 tests collected in 0.01s",
    ],
    ["==== 1 passed, 2 skipped in 0.01s ====", "1 skipped, 1 xfailed in 0.01s"],
  ],
  [
    "unittest",
    ["Ran 0 tests in 0.000s\n\nOK", "Ran 0 tests in 0.000s\n\nNO TESTS RAN", "Ran 2 tests in 0.000s\n\nOK (skipped=2)"],
    ["Ran 1 test in 0.000s\n\nOK", "Ran 3 tests in 0.000s\n\nOK (skipped=2)"],
  ],
  ["cargo", [cargo(0) + cargo(0), cargo(0, 2)], [`${cargo(2)}   Doc-tests shop\n${cargo(0)}`]],
  [
    "nextest",
    ["     Summary [   0.000s] 0 tests run: 0 passed, 2 skipped"],
    ["     Summary [   0.010s] 1 test run: 1 passed, 0 skipped"],
  ],
  ["rspec", ["0 examples, 0 failures", "2 examples, 0 failures, 2 pending"], ["12 examples, 0 failures, 2 pending"]],
  [
    "minitest",
    ["2 runs, 0 assertions, 0 failures, 0 errors, 2 skips"],
    ["2 runs, 1 assertions, 0 failures, 0 errors, 1 skips"],
  ],
  [
    "maven",
    ["[INFO] Tests are skipped.", "[WARNING] Tests run: 2, Failures: 0, Errors: 0, Skipped: 2"],
    ["[INFO] No tests to run.\n[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0"],
  ],
  ["phpunit", ["No tests executed!"], ["OK (2 tests, 2 assertions)"]],
  ["ctest", ["No tests were found!!!"], ["100% tests passed, 0 tests failed out of 2"]],
  ["a workspace", ["packages/a test: # pass 0"], ["# pass 0\nweb:test:       Tests  1 passed (1)"]],
];

test.each(RUNNERS)("tells whether %s ran a test", (command, none, some) => {
  for (const output of none) expect(ranNoTests(output, command), output).toBe(true);
  for (const output of some) {
    expect(ranNoTests(output, command), output).toBe(false);
    expect(ranNoTests(`  0 passing (1ms)\n${output}`, command), `after an idle runner: ${output}`).toBe(false);
  }
});

test("takes a line that any program might print for a runner's once a package manager has named that runner", () => {
  expect(ranNoTests("> app@1.0.0 test\n> playwright test\n\n  3 skipped", "npm test")).toBe(true);
  expect(ranNoTests("> app@1.0.0 migrate\n> node migrate.js\n\n  3 skipped", "npm run migrate")).toBe(false);
});

test.each([
  "",
  "built in 2s",
  "12 migrated\n3 skipped",
  "2 warnings in 3 files",
  "0 pass",
  "✔ says so when there are 0 tests",
  "error: expected 'No tests found'",
])("finds no runner in %j", (output) => expect(ranNoTests(output)).toBe(false));
