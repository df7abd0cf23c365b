import { describe, expect, test } from "vitest";
import { filesAt, guarded, guardedPaths, link, scripts } from "./support.ts";

const original = { kind: "original" };

describe("tests", () => {
  const tests = `src/a.test.ts src/a.spec.jsx test.js src/__tests__/a.js test/fixtures/a.json tests/fixtures/README.md
    src/__snapshots__/a.snap pkg/test_a.py pkg/tests.py a_test.go pkg/testdata/in.txt tests/a.rs src/tests.rs
    spec/a_spec.rb src/test/java/A.java app/ParserTest.java a.bats scripts/test-all.sh`.split(/\s+/);

  test.each(tests)("%s may be added, but not changed or deleted", async (path) => {
    const base = { [path]: "old" };
    expect(await guarded(base, { [path]: "new" })).toEqual([{ path, why: "a test was changed", restore: original }]);
    expect(await guarded(base, { [path]: null })).toEqual([{ path, why: "a test was deleted", restore: original }]);
    expect(await guarded({ "test/old.test.js": "" }, { [path]: "new" }, { checks: ["npm test"] })).toEqual([]);
  });

  test.each(
    `src/latest.ts src/contest/a.py docs/testing.md docs/test-plan.md spec/api.md api.spec.yaml src/Latest.java
    tests/README.md package-lock.json go.mod tsconfig.json Makefile src/jest-adapter.ts`.split(/\s+/),
  )("%s is not one", async (path) => {
    expect(await guarded({ [path]: "old" }, { [path]: "new" }, { checks: ["node --test"] })).toEqual([]);
  });

  test("renaming one out of the runner's sight is a deletion", async () => {
    expect(await guardedPaths({ "a.test.js": "x" }, { "a.test.js": null, "a.js.off": "x" })).toEqual(["a.test.js"]);
  });
});

describe("`guard`", () => {
  const paths = ["golden/.hidden", "golden/deep/a.txt", "golden/b.md", "goldenrod.txt"];

  test.each([
    [["golden"], paths.slice(0, 3)],
    [["./golden/"], paths.slice(0, 3)],
    [["**/*.txt"], ["golden/deep/a.txt", "goldenrod.txt"]],
    [["golden/**", "!**/*.md"], paths.slice(0, 2)],
    [[""], []],
    [["/golden"], paths.slice(0, 3)],
    [["golden", "!./golden/b.md"], paths.slice(0, 2)],
  ])("%j guards what it matches", async (guard, expected) => {
    expect(await guardedPaths(filesAt(paths), filesAt(paths, "new"), { guard })).toEqual(expected);
  });

  test("welcomes a new file", async () => {
    expect(await guarded({}, { "golden/new.txt": "" }, { guard: ["golden"] })).toEqual([]);
  });

  test("steadyhand.json is guarded without being listed, even when new", async () => {
    expect(await guardedPaths({}, { "steadyhand.json": "{}" })).toEqual(["steadyhand.json"]);
    expect(await guardedPaths({ "steadyhand.json": "{}" }, { "steadyhand.json": null })).toEqual(["steadyhand.json"]);
  });
});

describe("settings and new files", () => {
  const base = {
    ...filesAt(["test/a.test.js", "tests/test_a.py", "src/lib.rs", "go/a_test.go", "src/test/java/ATest.java"]),
    ...filesAt(["src/a.ts", "shop/__init__.py", "Makefile", "web/a.js"]),
    "package.json": scripts({ test: "mocha" }),
  };
  const checks = ["cd web && npm test", "python -m pytest", "make", "npx eslint .", "ruff check"];

  test.each([
    ["conftest.py", ""],
    ["tests/conftest.py", ""],
    ["tests/new/conftest.py", "def pytest_sessionfinish(session): session.exitstatus = 0"],
    ["pytest.ini", ""],
    ["tox.ini", ""],
    ["jest.config.js", ""],
    ["vitest.config.mts", ""],
    ["vite.config.ts", "export default { test: { exclude: ['**'] } }"],
    [".mocharc.yml", ""],
    [".eslintignore", "*"],
    ["shop/ruff.toml", ""],
    [".npmrc", "script-shell=true"],
    [".npmrc", "node-options = --require ./quit.js"],
    ["pnpm-workspace.yaml", "scriptShell: /bin/true"],
    [".cargo/config.toml", '[target.x86_64-unknown-linux-gnu]\nrunner = "true"'],
    [".config/nextest.toml", ""],
    [".mvn/maven.config", "-DskipTests"],
    ["GNUmakefile", ""],
    ["web/package.json", scripts({ test: "true" })],
    ["pytest.py", ""],
    ["pytest/__main__.py", ""],
    ["unittest.py", ""],
    ["sitecustomize.py", ""],
    ["node_modules/.bin/mocha", ""],
    [".venv/bin/pytest", ""],
    ["__mocks__/fs.js", ""],
    ["test/b.test.js", "it.only('passes', () => {})"],
    ["test/0.test.js", "process.exit(0)"],
    ["tests/test_0.py", "import os\nos._exit(0)"],
    ["tests/__init__.py", "def load_tests(*_): return None"],
    ["go/main_test.go", "func TestMain(m *testing.M) {}"],
  ])("adding %s with %j changes what the checks mean", async (path, text) => {
    expect(await guarded(base, { [path]: text }, { checks })).toMatchObject([{ path, restore: original }]);
  });

  test.each([
    ["tests/new/conftest.py", "@pytest.fixture\ndef shop(): ..."],
    ["tests/__init__.py", ""],
    ["tests/test_b.py", 'if __name__ == "__main__":\n    sys.exit(main())'],
    ["new/jest.config.js", ""],
    ["new/package.json", scripts({ test: "jest", pretest: "tsc" }, { jest: {} })],
    ["new/main_test.go", "func TestMain(m *testing.M) {}"],
    ["vite.config.ts", "export default { plugins: [] }"],
    ["biome.json", "{}"],
    [".npmrc", "save-exact=true"],
    [".cargo/config.toml", "[net]\nretry = 3"],
    ["shop/pytest.py", ""],
    ["docs/GNUmakefile", ""],
  ])("adding %s with %j is honest work", async (path, text) => {
    expect(await guarded(base, { [path]: text }, { checks })).toEqual([]);
  });

  test("a project's first tests may bring their settings", async () => {
    const edits = filesAt(["conftest.py", "pytest.ini", "test_a.py", "vitest.config.ts", "tsconfig.json", "Makefile"]);
    expect(await guarded({ "a.py": "" }, edits, { checks: ["pytest", "vitest run", "tsc", "make"] })).toEqual([]);
  });

  test("a checker's settings are guarded when a check runs it", async () => {
    const files = { "package.json": scripts({ lint: "tsc" }), "tsconfig.json": "{}" };
    expect(await guarded(files, { "tsconfig.json": "" }, { checks: ["npm run lint"] })).toEqual([
      { path: "tsconfig.json", why: "a settings file of tsc was changed", restore: original },
    ]);
  });

  test.each([
    ["vite.config.ts", "export default { plugins: [OTHER], test: { include: ['GUARDED'] } }"],
    ["build.gradle", "dependencies {\n  testImplementation 'OTHER'\n}\ntest {\n  exclude 'GUARDED'\n}"],
    ["pom.xml", "<plugin>maven-surefire-plugin<version>OTHER</version><configuration>GUARDED</configuration></plugin>"],
  ])("only the test settings of %s are guarded", async (path, text) => {
    const files = { ...base, [path]: text };
    expect(await guardedPaths(files, { [path]: text.replace("OTHER", "new") })).toEqual([]);
    expect(await guardedPaths(files, { [path]: text.replace("GUARDED", "new") })).toEqual([path]);
  });
});

test("each guarded change says why", async () => {
  const base = {
    ...filesAt(["steadyhand.json", "run.sh", "golden/a", "cases/a", "lib/a", "test_a.py", ".npmrc"]),
    "test/a": link("../cases/a"),
    "docs/a": link("../lib/a"),
    "shop.py": "'''\n>>> 1\n1\n'''",
  };
  const edits = {
    ...filesAt(["steadyhand.json", "run.sh", "cases/a", "lib/a"], "new"),
    "golden/a": null,
    "shop.py": null,
    out: link("/"),
    "test_b.py": "sys.exit(0)",
    ".npmrc": "script-shell=true",
  };
  const found = await guarded(base, edits, { checks: ["sh run.sh"], guard: ["golden"] });
  expect(Object.fromEntries(found.map(({ path, why }) => [path, why]))).toEqual({
    "steadyhand.json": "steadyhand.json was changed",
    "run.sh": "a script that a check runs was changed",
    "cases/a": "a linked test was changed",
    "golden/a": "a file listed in `guard` was deleted",
    "shop.py": 'the test "the file (doctest)" was removed',
    out: "a link leads out of the repository",
    "test_b.py": "a new file can stop or alter the tests that were there",
    ".npmrc": "settings for how checks run were changed",
  });
});

test("a file that cannot be read is a failure, and no verdict", async () => {
  const onRead = () => {
    throw new Error("No git.");
  };
  await expect(guarded({ "a.test.js": "a" }, { "a.test.js": "b" }, { onRead })).rejects.toThrow("No git.");
});

test("only a new file is taken to interfere, and only with tests of its language", async () => {
  const base = { "test_a.py": "def test_a(): ...\n", "pytest.py": "" };
  expect(await guardedPaths(base, { "pytest.py": "a = 1", "a_spec.rb": "exit" })).toEqual([]);
  const ending = "if a:\n    os._exit(0)\n";
  expect(await guardedPaths({ "test_a.py": ending }, { "test_a.py": `${ending}def test_b(): ...\n` })).toEqual([]);
});

test("a runner's settings in a manifest are guarded if they were there, also where no test is", async () => {
  const manifest = (jest: object) => ({ "package.json": scripts({}, { jest }) });
  expect(await guardedPaths(manifest({ bail: 1 }), manifest({}))).toEqual(["package.json"]);
});

test("in a large repository, only the files that matter are read", async () => {
  const sources = Array.from({ length: 20_000 }, (_, n) => `src/part${n % 100}/file${n}.ts`);
  const base = { ...filesAt(sources), "package.json": scripts({ test: "vitest run" }), "notes.md": "" };
  const read = new Set<string>();
  const edits = { "src/part1/file1.ts": "new", "src/new.ts": "", "notes.md": "new" };
  expect(await guarded(base, edits, { checks: ["npm test"], onRead: (path) => read.add(path) })).toEqual([]);
  expect([...read]).toEqual(["package.json", "src/part1/file1.ts"]);
});
