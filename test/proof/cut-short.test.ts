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

test.each([
  ["AB=12 C= poetry run .venv/bin/python3.12 -m pytest", "", [], true],
  ["pytest", "", ["pytest"], false],
  ["python3.12 -m unittest", "", ["unittest"], false],
  ["pytest-watch; python -m unittests; x A=1 pytest", "", [], false],
  ["pytest", "1 error in 0.12 s", [], false],
  ["pytest", "1 warning in 12s", [], false],
  ["pytest -q", ". [100%]", [], false],
  ["pytest -q", "[100%] of nothing", [], true],
  ["python -m unittest", "Ran 12 tests in 1s", [], false],
  ["python -m unittest", "it Ran 1 test in 1s", [], true],
  ["make", `${PYTEST}\n${PYTEST}\n1 passed in 1s`, [], true],
  ["make", "x == test session starts ==\n== test session starts == x\nx ● process.exit called with", [], false],
  ["make", "● process.exit called with", ["jest"], false],
  ["make", "!! _pytest.outcomes.Exit", ["pytest"], false],
  ["pytest -qqq", "", [], false],
  ["pytest -help", "", [], true],
  ["npm test", "> pytest -qq", [], false],
])("%s, having printed %j and reported for %j, was cut short: %s", (command, output, reported, cut) => {
  const tally = createTestTally("/nowhere", command);
  for (const line of output.split("\n")) tally.read(line);
  expect(tally.end(new Set(reported)).cutShort).toBe(cut);
});

test.each([
  ["ok 12 - a.test.js", "a; A=1 node --no-warnings --test", 'await it("a");', true],
  ["✔ a.test.js (12.5ms)", "node --test", 'require("node:test")("a");', true],
  ["not ok 1 - a.test.js", "node --test", 'it("a");', false],
  ["ok 1 - a.test.js loads", "node --test", 'it("a");', false],
  ["ok 1 - a.test.js", "ts-node --test", 'it("a");', false],
])("the line %j of `%s`, for a file with %j, shows tests that were left out: %s", (line, command, code, cut) => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "a.test.js"), `import "node:test";\n${code}\n`);
  expect(cutShort(command, line, cwd)).toBe(cut);
  const tally = createTestTally(cwd, command);
  tally.read(line);
  expect(tally.end(new Set(["node:test"])).cutShort).toBe(false);
  writeFileSync(join(cwd, "a.test.js"), 'it("a");');
  expect(cutShort(command, line, cwd)).toBe(false);
});
