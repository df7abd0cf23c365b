import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createTestTally } from "../../src/proof/no-tests.ts";
import { scratchFolder } from "../system/support.ts";

function cutShort(command: string, output: string, cwd = import.meta.dirname): boolean {
  const tally = createTestTally(cwd, command);
  for (const line of output.split("\n")) tally.read(line);
  return tally.end(new Set()).cutShort;
}

const PYTEST = "==== test session starts ====\ncollected 2 items\n\ntest_a.py .";

test.each([
  ["PYTHONPATH=. pytest -q", "."],
  ["make test", PYTEST],
  ["cd api && uv run pytest -q", "."],
  ["pytest", `${PYTEST}\n==== 1 passed in 0.01s ====\n!!!! _pytest.outcomes.Exit: bye !!!!`],
  ["python3 -m unittest discover 2>&1", ""],
  ["npm test", "> a@1.0.0 test\n> python -m unittest\n"],
  ["npx jest", '  ●  process.exit called with "0"'],
])("%s was cut short if it printed %j", (command, output) => {
  expect(cutShort(command, output)).toBe(true);
});

test.each([
  ["pytest", `${PYTEST}. [100%]\n==== 2 passed in 0.01s ====`],
  ["pytest -qq -s", ".."],
  ["pytest --version", "pytest 8.0.0"],
  ["python -m unittest 2>/dev/null", ""],
  ["python -m unittest", ".\nRan 1 test in 0.000s\n\nOK"],
  ["if test -d tests; then\npytest\nfi", ""],
  ["grep -q pytest requirements.txt", ""],
])("%s was not cut short if it printed %j", (command, output) => {
  expect(cutShort(command, output)).toBe(false);
});

test.each([
  ["node --test", 'test("adds", () => {});', true],
  ["node --test --test-name-pattern=other", 'test("adds", () => {});', false],
  ["node --test", 'if (onWindows) {\n  test("adds", () => {});\n}', false],
  ["node --test", 'test("a.test.js", () => {});', false],
])("%s, which reports a file with %j as a test: %s", (command, code, cut) => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "a.test.js"), `import test from "node:test";\n${code}\n`);
  expect(cutShort(command, "ok 1 - a.test.js\nok 2 - other\n# pass 2\n", cwd)).toBe(cut);
});
