// What a path alone tells: whether it is a test, whose settings it holds, and whether a new file there can interfere.

import { expect, test } from "vitest";
import { isTest, languageOf } from "../../../src/proof/guard/conventions.ts";
import { TOOLS } from "../../../src/proof/guard/tools.ts";
import { filesAt, guardedPaths, link } from "./support.ts";

const words = (text: string): string[] => text.trim().split(/\s+/);

test.each([
  ["js", "js cjs mts jsx vue"],
  ["python", "py"],
  ["rust", "rs"],
  ["go", "go"],
  ["ruby", "rb"],
  ["php", "php"],
  ["jvm", "java kt"],
  ["shell", "sh bats"],
  ["other", "c swift"],
])("%s is known by a name's end", (language, endings) => {
  for (const ending of words(endings))
    expect([languageOf(`a.${ending}`), languageOf(`a.${ending}.orig`)]).toEqual([language, undefined]);
});

test("tests, and what is kept with them, are told from files that only look like them", () => {
  const tests =
    words(`test/a Tests/a a/__test__/a __tests__/a testdata/a test_utils/a unit-test/a integration_tests/a e2e/a My.App.Test/a
    App.Tests/a src/androidTest/a spec/fixtures/a features/steps/a spec/a.rb a/specs/a.js a.test.ts a_tests.py test.js tests.py test_a.py
    CartTest.java Cart2Tests.kt CartIT.java TestCart.java TestC.java a.bats a.feature a.snap test/fixtures/README.md test/data/.gitkeep my_node_modules/a.test.js
    test/MY-README test/README.md.in`);
  const others =
    words(`contest/a latest.js attest_a.py myspec/a.js spec/a.md a.test.md a.test.d.js test.a.js Test.java ATest.java MyTestCart.java
    TestCart.java.js CartTest.java.js a.bats.js a.snap.js test/README test/readme.md docs/data/README.md node_modules/a/test/a.js lib/site-packages/test_a.py`);
  expect([tests.filter((path) => !isTest(path)), others.filter(isTest)]).toEqual([[], []]);
});

test.each([
  [
    "test runner",
    "js",
    "jest: jest.config.ts jest-e2e.json setupTests.js, vitest: vitest.config.mts vitest-setup.js, mocha: .mocharc .mocharc.yml test/mocha.opts",
  ],
  [
    "test runner",
    "js",
    "ava: ava.config.js, tap: .taprc, jasmine: spec/support/jasmine.json, karma: karma.conf.js, playwright: playwright-ct.config.ts",
  ],
  ["test runner", "js", "cypress: cypress.config.ts, c8: .c8rc.json, nyc: .nycrc nyc.config.js"],
  [
    "test runner",
    "python",
    "pytest: conftest.py pytest.ini, unittest:, doctest:, tox: tox.ini, nox: noxfile.py, coverage: .coveragerc",
  ],
  ["test runner", "rust", "nextest: .config/nextest.toml"],
  ["test runner", "ruby", "rspec: .rspec .simplecov"],
  ["test runner", "php", "phpunit: phpunit.xml.dist phpunit.dist.xml"],
  ["test runner", "jvm", "testng: testng.xml"],
  ["test runner", "shell", "bats:"],
  [
    "checker",
    "js",
    "tsc: tsconfig.build.json, eslint: eslint.config.js .eslintrc .eslintignore eslint-suppressions.json, biome: biome.jsonc, oxlint: .oxlintrc.json",
  ],
  [
    "checker",
    "js",
    "prettier: .prettierrc prettier.config.js .prettierignore, turbo: turbo.json, nx: nx.json project.json",
  ],
  [
    "checker",
    "python",
    "ruff: .ruff.toml, mypy: mypy.ini, pyright: pyrightconfig.json, flake8: .flake8, pylint: pylintrc, black:",
  ],
  ["checker", "rust", "clippy: clippy.toml, rustfmt: .rustfmt.toml"],
  ["checker", "go", "golangci-lint: .golangci.yml"],
  ["checker", "ruby", "rubocop: .rubocop_todo.yml, rake: Rakefile"],
  ["checker", "shell", "shellcheck: .shellcheckrc"],
])("a %s for %s has its settings in %s", (kind, language, tools) => {
  for (const [name, ...files] of tools.split(", ").map((one) => words(one.replace(":", "")))) {
    const tool = TOOLS.find((one) => one.name === name);
    expect(tool).toMatchObject({ kind, language });
    for (const file of files)
      expect([file, `.a/b/${file}`, `x${file}`].map(tool.settingsFolder)).toEqual([".", ".a/b", null]);
  }
});

const BASE = filesAt([
  "package.json",
  "a.test.js",
  "test_a.py",
  "pkg/a_test.go",
  "spec/a_spec.rb",
  "CartTest.java",
  "test/A.java",
  "lib/__init__.py",
]);
const isGuarded = async (path: string, text: string, ...checks: string[]): Promise<boolean> =>
  (await guardedPaths(BASE, { [path]: text }, { checks })).length > 0;

test.each([
  ["node_modules/.bin/jest", "", true],
  ["web/.venv/bin/pytest", "", true],
  ["venv/bin/pytest", "", true],
  ["myvenv/bin/pytest", "", false],
  ["lib/site-packages/ab.pth", "", true],
  ["lib/site-packages/a.pth.md", "", false],
  ["sitecustomize.py", "", true],
  ["src/usercustomize.py", "", true],
  ["mysitecustomize.py", "", false],
  ["sitecustomize.pyi", "", false],
  ["node_modules", link("lib"), true],
  ["web/node_modules/.bin", link("../../lib"), true],
  [".venv", link("lib"), true],
  ["venv/bin", link("../lib"), true],
  ["myvenv", link("lib"), false],
  ["venv2", link("lib"), false],
  ["venv", "", false],
  ["pytest.py", "", true],
  ["src/_pytest/__init__.py", "", true],
  ["unittest/__main__.py", "", true],
  ["lib/pytest.py", "", false],
  ["pytest.pyi", "", false],
  ["my-pytest.py", "", false],
  ["mypy.py", "", true],
  ["ruff.py", "", false],
  ["mocha.py", "", false],
  ["new/conftest.py", "def pytest_runtest_call(): ...", true],
  ["new/conftest.py", "import pytest_asyncio", false],
  ["test_b.py", "a\ndef load_tests(): ...", true],
  ["test_b.py", "a\nsys.exit(0)", true],
  ["test_b.py", "# def load_tests\n    sys.exit(1)", false],
  ["b.py", "sys.exit(0)", false],
  ["pkg/b_test.go", "a\nfunc TestMain(", true],
  ["pkg/b_test.go", "// func TestMain(", false],
  ["new/b_test.go", "func TestMain(", false],
  ["spec/b_spec.rb", "a\n  fit 'a'", true],
  ["spec/b_spec.rb", "exit", true],
  ["spec/b_spec.rb", "it 'must exit'", false],
  ["test/B.java", "process.exit(", false],
  ["tests/b.php", "exit", false],
  ["__mocks__/fs.js", "", true],
  ["src/__mocks__/a.js", "", false],
  ["b.test.js", "it.only(", true],
  ["b.test.js", "a\n  fit(", true],
  ["b.test.js", "fdescribe(", true],
  ["b.test.js", "a.fit(", false],
])("a new %s with %j is guarded: %s", async (path, text, expected) => {
  expect(await isGuarded(path, text, "mypy", "mocha")).toBe(expected);
});

test("a new test that focuses is guarded only under a runner that has one run for all files", async () => {
  const under = (runner: string) => isGuarded("b.test.js", "it.only(", runner);
  expect(await Promise.all(["jasmine", "karma", "playwright", "jest"].map(under))).toEqual([true, true, true, false]);
});
