import * as toml from "smol-toml";
import { describe, expect, test } from "vitest";
import { testsOnly } from "../../../src/proof/without-change/tests-only.ts";
import { filesAt, inputFor, link, scripts } from "../guard/support.ts";
import { laidOver, takenPaths } from "./support.ts";

const BASE = { "src/cart.js": "export const total = () => 0;", "test/cart.test.js": "", "README.md": "" };
const FIX = { "src/cart.js": "export const total = () => 1;" };

describe("whole files", () => {
  test.each(
    `test/new.test.js src/cart.spec.ts test/fixtures/a.json src/__snapshots__/a.snap tests/helpers.py conftest.py
    pkg/a_test.go pkg/testdata/in.txt tests/a.rs vitest.config.ts .mocharc.yml pytest.ini requirements-dev.txt
    spec/a_spec.rb src/test/java/ATest.java test_cart.py`.split(/\s+/),
  )("%s is taken, and the fix is not", async (path) => {
    expect(await takenPaths(BASE, { ...FIX, [path]: "new" })).toEqual([path]);
  });

  test.each(
    "src/latest.js src/contest/a.py src/testing/index.js tsconfig.json prompts/a.md PROMPT.md .github/scripts/label.js".split(
      " ",
    ),
  )("%s is the program", async (path) => {
    const edits = { [path]: "export function f() {}", "test/cart.test.js": `import "../${path}";` };
    expect(await takenPaths({ ...BASE, [path]: "" }, edits)).toEqual(["test/cart.test.js"]);
  });

  test("a deleted test is deleted, and deleted code stays", async () => {
    expect(await laidOver(BASE, { "test/cart.test.js": null, "src/cart.js": null })).toEqual({
      "test/cart.test.js": null,
    });
  });

  test("nothing is taken from a goal that changed no test", async () => {
    expect(await takenPaths(BASE, { ...FIX, "README.md": "new", ".eslintrc": "" }, "npm test")).toEqual([]);
  });

  test("a goal of only tests and docs is taken whole, but for a file that a check looks at", async () => {
    const edits = { "test/cart.test.js": "new", "README.md": "new", "docs/a.md": "", ".gitignore": "" };
    expect(await laidOver(BASE, edits, "npm test")).toEqual(edits);
    expect(await takenPaths(BASE, edits, "grep new README.md")).not.toContain("README.md");
  });

  test("a file that one of several checks looks at is not taken", async () => {
    const edits = { "test/cart.test.js": "new", "README.md": "new" };
    expect(await testsOnly(inputFor(BASE, edits, { checks: ["npm test", "grep new README.md"] }))).toEqual([
      { path: "test/cart.test.js", take: "after" },
    ]);
  });

  test("a justfile gets its test rules, and a file that is only named like one gets none", async () => {
    expect(await takenPaths({}, filesAt(["justfile", "Makefile.am"], "test:\n\tnow\n"))).toEqual(["justfile"]);
  });

  test("vite.config.ts is taken only when its test settings changed", async () => {
    const base = { "vite.config.ts": "export default { define: { A: 1 }, test: { globals: false } }" };
    const change = (from: string, to: string) => ({ "vite.config.ts": base["vite.config.ts"].replace(from, to) });
    expect(await takenPaths(base, change("1", "2"))).toEqual([]);
    expect(await takenPaths(base, change("false", "true"))).toEqual(["vite.config.ts"]);
  });
});

describe("a change to comments, which a test could look for", () => {
  const TEST = { "test/cart.test.js": "new" };
  const isTaken = async (path: string, before: string | null, after: string, check = "npm test") =>
    (
      await takenPaths({ ...BASE, ...(before !== null && { [path]: before }) }, { ...TEST, [path]: after }, check)
    ).includes(path);

  test.each([
    ["src/a.js", "f();\n", "f();\n\n// Fixed.\n"],
    ["src/a.ts", "f();\ng();\n", "/** Fixed. */\nf(); // Fixed.\n// Fixed.\ng();\n"],
    ["a.py", "def f():\n    # Broken.\n    g()\n", "def f():\n    g()  # Fixed.\n"],
    ["a.go", "package a\n\nfunc F() {}\n", "package a\n\n// F is fixed.\nfunc F() {}\n"],
    ["src/a.rs", "fn f() {}\n", "// Fixed.\nfn f() {}\n"],
    ["fixed.go", null, "package a\n\n// Fixed.\n"],
    ["other.go", null, "package other\n"],
    ["src/fixed.py", null, ""],
  ])("is taken in %s", async (path, before, after) => {
    expect(await isTaken(path, before, after)).toBe(true);
  });

  test.each([
    ["beside code", "src/a.js", "f();\n", "// Fixed.\ng();\n"],
    ["within a string", "src/a.js", "f(`\n`);\n", "f(`\n// Fixed.\n`);\n"],
    ["beside a blank line in a string", "a.py", 'a = """\n"""\n', '# Fixed.\na = """\n\n"""\n'],
    ["beside a blank line in a template", "src/a.js", "f(`\n`);\n", "// Fixed.\nf(`\n\n`);\n"],
    ["beside a blank line in a Rust string", "src/a.rs", 'f!{}\nconst A: S = "\n";\n', 'f!{}\nconst A: S = "\n\n";\n'],
    ["beside a blank line in a raw string", "a.go", "package a\nvar a = `\n`\n", "package a\nvar a = `\n\n`\n"],
    ["beside a line that was split", "a.py", "ab\n", "a\nb # Fixed.\n"],
    ["where only the file's mode changed", "src/a.js", "f();\n", "f();\n"],
    ["beside a change of indentation", "a.py", "if a:\n    f()\ng()\n", "if a:\n    f()\n    # Fixed.\n    g()\n"],
    ["beside markup", "src/a.vue", "<p>a</p><script>\nf();</script>", "<p>b</p><script>\nf(); // Fixed.\n</script>"],
    ["as a type", "src/a.js", "let a;\n", "/** @type {number} */\nlet a;\n"],
    ["as a first line for the shell", "a.py", "f()\n", "#!/usr/bin/env python3\nf()\n"],
    ["as a build constraint", "a.go", "package a\n", "//go:build linux\n\npackage a\n"],
    ["as C code", "a.go", 'package a\n// int a;\nimport "C"\n', 'package a\n// long a;\nimport "C"\n'],
    ["as help text", "src/a.rs", "/// Old.\nstruct A;\n", "/// New.\nstruct A;\n"],
    ["in a new package", "src/a/__init__.py", null, "# Fixed.\n"],
  ])("is not taken %s", async (_, path, before, after) => {
    expect(await isTaken(path, before, after)).toBe(false);
  });

  test("is not taken where a check names that very file", async () => {
    const change = ["src/a.js", "f();\n", "// Licence\nf();\n"] as const;
    expect(await isTaken(...change, "grep Licence ./src/a.js")).toBe(false);
    expect(await isTaken(...change, "mocha test/src/a.js")).toBe(true);
  });
});

describe("a file with a test-like name", () => {
  const base = { ...BASE, "src/test-utils.ts": "" };
  const edits = { "src/test-utils.ts": "export const render = () => 1;" };

  test("is a helper when nothing else claims it", async () => {
    expect(await takenPaths(base, edits)).toEqual(["src/test-utils.ts"]);
  });

  test.each([
    ["the program imports it", { "src/index.ts": 'export * from "./test-utils.js";' }],
    ["the manifest publishes it", { "package.json": '{ "exports": { "./test": "./dist/test-utils.js" } }' }],
    ["it has tests of its own", { "test/test-utils.test.ts": "" }],
  ])("is the program when %s", async (_, more) => {
    expect(await takenPaths({ ...base, ...more }, edits)).toEqual([]);
  });

  test("is the program in a package that the program imports", async () => {
    const files = { "web/test/client.py": "", "web/app.py": "from web.test.client import Client" };
    expect(await takenPaths(files, { "web/test/client.py": "class Client: ..." })).toEqual([]);
  });
});

describe("what a check runs", () => {
  test.each([
    ["node check-fix.js", "check-fix.js", "console.log('ok')"],
    ["sh scripts/verify.sh", "scripts/verify.sh", "true"],
    ["./bin/check", "bin/check", "#!/bin/sh"],
    ["python issue_12.py", "issue_12.py", "import cart\nassert cart.total() == 1"],
    ["node --test totals.js", "totals.js", "test('adds', () => {})"],
  ])("%s runs a test", async (check, path, text) => {
    expect(await takenPaths(BASE, { ...FIX, [path]: text }, check)).toEqual([path]);
  });

  test.each([
    ["node cli.js --help", "cli.js", "console.log('usage')"],
    ["./bin/tool", "bin/tool", "#!/bin/sh"],
    ["python app.py", "app.py", "def main():\n    assert ready\n"],
    ["sh build.sh", "build.sh", "true"],
    ["npx jest src/add.js", "src/add.js", "export const add = () => 1;"],
  ])("%s runs the program", async (check, path, text) => {
    expect(await takenPaths(BASE, { [path]: text }, check)).toEqual([]);
    expect(await takenPaths({ ...BASE, [path]: "" }, { [path]: text }, check)).toEqual([]);
  });

  test("a published command is the program, whatever its name", async () => {
    const base = { "package.json": '{ "bin": "./check-links.js" }', "check-links.js": "" };
    expect(await takenPaths(base, { "check-links.js": "new" }, "node check-links.js docs")).toEqual([]);
  });

  test("a Makefile gets its test rules, and keeps how it builds", async () => {
    const after = ".PHONY: test\napp: app.c\n\tcc -DFIX app.c\n\ntest: app\n\tsh verify.sh\n";
    const found = await laidOver(
      { Makefile: "app: app.c\n\tcc app.c\n" },
      { Makefile: after, "verify.sh": "" },
      "make test",
    );
    expect(found).toEqual({
      Makefile: "app: app.c\n\tcc app.c\n\ntest: app\n\tsh verify.sh\n\n.PHONY: test\n",
      "verify.sh": "",
    });
  });
});

describe("a new file outside the test folders", () => {
  const using = (path: string) => ({ "test/cart.test.js": `load("../${path}");` });

  test.each([
    ["support/carts.js", "export function cart() {}"],
    ["src/same.js", 'import { expect } from "vitest";\nexport function same() {}'],
    ["data/prices.json", "[]"],
  ])("%s is taken if only tests use it", async (path, text) => {
    expect(await takenPaths(BASE, { ...FIX, ...using(path), [path]: text })).toContain(path);
    expect(await takenPaths(BASE, { ...using(path), [path]: text, "src/cart.js": `load("../${path}")` })).not.toContain(
      path,
    );
  });

  test("a helper's own data and a link's target are taken", async () => {
    const edits = { ...using("support/carts.js"), "support/carts.js": 'load("../big.csv")', "big.csv": "" };
    expect(await laidOver(BASE, edits)).toEqual(edits);
    const linked = { "test/in.csv": link("../big.csv"), "big.csv": "" };
    expect(await laidOver(BASE, linked)).toEqual(linked);
  });

  test("a new module that only its test imports is the program", async () => {
    expect(await takenPaths(BASE, { ...using("src/slug.js"), "src/slug.js": "export function slug() {}" })).toEqual([
      "test/cart.test.js",
    ]);
  });

  test("data in a folder that the program reads is the program", async () => {
    const base = { ...BASE, "src/words.js": 'read(join("locales", name))' };
    expect(await takenPaths(base, { ...using("locales/fr.json"), "locales/fr.json": "{}" })).toEqual([
      "test/cart.test.js",
    ]);
  });
});

describe("manifests", () => {
  const base = {
    "package.json": scripts({ test: "mocha", build: "tsc" }, { dependencies: { a: "1" } }),
    "package-lock.json": "old",
  };

  test("scripts, test settings and dev dependencies are taken, and production parts are not", async () => {
    const forTests = { devDependencies: { chai: "1" }, mocha: { bail: true } };
    const after = scripts(
      { test: "mocha -b", build: "tsc -b", postinstall: "patch" },
      { ...forTests, dependencies: { a: "2" }, main: "b.js" },
    );
    const kept = { scripts: { test: "mocha -b", build: "tsc" }, dependencies: { a: "1" } };
    const unlocked = await laidOver(base, { "package.json": after });
    expect(JSON.parse(unlocked["package.json"])).toEqual({ ...kept, ...forTests });

    // The old lock file would not fit the new dev dependency, nor the new one the old dependency.
    const locked = await laidOver(base, { "package.json": after, "package-lock.json": "new" });
    expect(Object.keys(locked)).toEqual(["package.json"]);
    expect(JSON.parse(locked["package.json"])).toEqual({ ...kept, mocha: forTests.mocha });
  });

  test("the lock file comes when only dev dependencies changed", async () => {
    const after = scripts(
      { test: "mocha", build: "tsc" },
      { dependencies: { a: "1" }, devDependencies: { chai: "1" } },
    );
    const edits = { "package.json": after, "package-lock.json": "new" };
    expect(await laidOver(base, edits)).toEqual(edits);
    expect(await laidOver(base, { "package-lock.json": "new" })).toEqual({});
  });

  test.each([
    ["Cargo.toml", '[dependencies]\na = "1"\n', '[dev-dependencies]\nb = "1"\n[[test]]\nname = "t"\n'],
    [
      "pyproject.toml",
      '[project]\ndependencies = ["a==1"]\n',
      '[tool.pytest.ini_options]\npythonpath = ["src"]\n[dependency-groups]\ndev = ["b"]\n',
    ],
  ])("%s gets its test parts", async (path, production, forTests) => {
    const found = await laidOver({ [path]: production }, { [path]: production.replace("1", "2") + forTests });
    expect(toml.parse(found[path])).toEqual(toml.parse(production + forTests));
  });

  const DEV = scripts({}, { devDependencies: { chai: "1" } });
  const PRODUCTION = scripts({}, { dependencies: { a: "1" } });

  test("a lock file answers to each manifest in its folder, and to no other", async () => {
    const old = filesAt(["a/package.json", "a/inner/package.json", "b/package.json"], scripts({}));
    const edits = { "a/package.json": DEV, "a/yarn.lock": "new", "b/package.json": PRODUCTION };
    expect(await takenPaths(old, edits)).toEqual(["a/package.json", "a/yarn.lock"]);
    expect(await takenPaths(old, { ...edits, "a/inner/package.json": PRODUCTION })).toEqual([]);
  });

  test("a new manifest with a part for tests is taken whole, with its lock file", async () => {
    const edits = { "package.json": scripts({ test: "jest" }, { dependencies: { a: "1" } }), "yarn.lock": "new" };
    expect(await laidOver({}, edits)).toEqual(edits);
  });

  test("a manifest that does not parse, or has no change for tests, stays as it was", async () => {
    expect(await takenPaths(base, { "package.json": "{" })).toEqual([]);
    expect(await takenPaths({ "package.json": scripts({}) }, { "package.json": PRODUCTION })).toEqual([]);
  });

  test("Go's files are touched only for a Go test, and then only as far as they gained modules", async () => {
    const old = { "go.mod": "require b v1\n", "go.sum": "b v1 h\n", "a.json": "1" };
    const edits = { "go.mod": "require b v1\nrequire a v1\n", "go.sum": "a v1 h\nb v1 h\n", "a.json": "2" };
    expect(await takenPaths(old, { ...edits, "a.test.js": "" })).toEqual(["a.test.js"]);
    const tests = { "a.test.js": "", "a_test.go": "" };
    expect(
      await laidOver(old, { ...edits, ...tests, "go.mod": "require b v2\n", "my.go.sum": "c", "go.sum.sum": "c" }),
    ).toEqual({
      ...tests,
      "go.sum": "a v1 h\nb v1 h\n",
    });
  });

  test("go.mod gains new modules, and keeps the versions of the others", async () => {
    const old = { "go.mod": "module m\n\nrequire a v1.0.0\n", "go.sum": "a v1.0.0 h\n" };
    const edits = {
      "go.mod": "module m\n\nrequire (\n\ta v1.1.0\n\tb v1.0.0\n)\n",
      "go.sum": "a v1.1.0 h\nb v1.0.0 h\n",
    };
    expect(await laidOver(old, edits)).toEqual({});
    expect(await laidOver(old, { ...edits, "a_test.go": "" })).toEqual({
      "a_test.go": "",
      "go.mod": "module m\n\nrequire a v1.0.0\n\nrequire b v1.0.0\n",
      "go.sum": "a v1.0.0 h\na v1.1.0 h\nb v1.0.0 h\n",
    });
  });
});

test("in a large repository, few files are read", async () => {
  const base = filesAt(Array.from({ length: 20_000 }, (_, n) => `src/part${n % 100}/file${n}.ts`));
  const read = new Set<string>();
  const edits = { "src/part1/file1.ts": "new", "src/test-utils.ts": "", "test/a.test.ts": "" };
  await testsOnly(inputFor({ ...base, "src/test-utils.ts": "old" }, edits, { onRead: (path) => read.add(path) }));
  expect(read.size).toBeLessThan(210);
});
