// Whether a changed file is a test's or the program's. A fix that is taken for a test would hide that a check shows it.

import { expect, test } from "vitest";
import { isNamedAfter, refersTo } from "../../../src/proof/without-change/references.ts";
import { rolesOf } from "../../../src/proof/without-change/roles.ts";
import { type Edits, type Files, filesAt, inputFor, link } from "../guard/support.ts";
import { laidOver } from "./support.ts";

const words = (text: string): string[] => text.trim().split(/\s+/);
const CODE = "f();";

interface Given {
  text?: string;
  base?: Files;
  edits?: Edits;
  check?: string;
}

/** The file is new unless `base` has it. */
async function roleOf(path: string, { text = CODE, base = {}, edits = {}, check }: Given = {}) {
  return (await rolesOf(inputFor(base, { [path]: text, ...edits }, { checks: check ? [check] : [] }))).get(path);
}

test.each([
  [
    "test",
    "requirements-dev.txt api/requirements/testing.in test_requirements.txt dev2-requirements.txt tsconfig.spec.json web/tsconfig.test.json src/test_utils.js src/testhelper.js src/testutil.js src/testing-lib/a.js fixture.js",
  ],
  [
    "incidental",
    "README a/CHANGES.txt LICENCE NOTES.adoc doc/a.md web/docs/deep/a.md docs/a.mdx .vscode/a.json web/.editorconfig .eslintrc",
  ],
  [
    "program",
    "requirements.txt myrequirements-dev.txt requirements-dev.txt.j2 mytsconfig.test.json tsconfig.test.json5 src/mock.js src/latestutils.js turbo.json nx.json Rakefile",
  ],
  [
    "program",
    "MYREADME README.js a/NOTES.md NOTES.md.js mydocs/a.md docs/a.md.js a/.github/a.yml my.gitignore .gitignore.js",
  ],
])("a file's name alone makes it %s: %s", async (role, paths) => {
  for (const path of words(paths)) expect([path, await roleOf(path)]).toEqual([path, role]);
});

test("a test's name is enough only where nothing else is kept, and otherwise the program's use of it counts", async () => {
  const used = (path: string) =>
    roleOf(path, { edits: { "main.js": `import "./${path}";`, "main.go": `import "m/x"` } });
  const surely = words(
    "test/a.js specs/a.js spec/a.js packages/web/tests/a.js __tests__/a.js a/__mocks__/a.js testdata/a.js a.spec.tsx x/a_test.go",
  );
  const perhaps = words("lib/test/a.js lib/packages/web/test/a.js a_test.js a.spec.d_test.js");
  expect(await Promise.all([...surely, ...perhaps].map(used))).toEqual([
    ...surely.map(() => "test"),
    ...perhaps.map(() => "program"),
  ]);
});

test.each([
  ['a;\n  await it.each.x( "a"', "test"],
  ["suite([", "test"],
  ['split("a")', "program"],
  ["test(a)", "program"],
  ["a\n  async def test_a", "test"],
  ["a\nclass Cases(unittest.TestCase)", "test"],
  ["  class A(TestCase)", "program"],
])("a file that is named like a test, is used by the program and holds %j is a %s", async (text, role) => {
  expect(await roleOf("a_test.js", { text, edits: { "main.js": 'import "./a_test.js";' } })).toBe(role);
});

test.each([
  ["run.js", "a;\nassert(1);", {}, "test"],
  ["run.js", "await expect(1);", {}, "test"],
  ["run.js", "if (a) assert(1);", {}, "program"],
  ["run.js", 'it("a");', { "run.js": "" }, "test"],
  ["run.py", "def test_a(): ...", {}, "test"],
  ["run.py", "def test_a(): ...", { "run.py": "" }, "program"],
  ["scripts/check", CODE, {}, "test"],
  ["my-checks.js", CODE, {}, "test"],
  ["reproduce.js", CODE, {}, "test"],
  ["regression.js", CODE, {}, "test"],
  ["recheck.js", CODE, {}, "program"],
  ["checkout.js", CODE, {}, "program"],
  ["bin/check.js", CODE, {}, "test"],
  ["check.js", "if (import.meta.vitest) {}", {}, "program"],
])("%s, which a check runs and which holds %j, is a test or not (%#)", async (path, text, base, role) => {
  expect(await roleOf(path, { text, base, check: `./${path}` })).toBe(role);
});

test.each([
  ['import a from "vitest"', "test"],
  ["require('@testing-library/react')", "test"],
  ["a\nimport pytest", "test"],
  ['import (\n\t"testing"\n)', "test"],
  ['import "testing"', "test"],
  ["# import pytest", "program"],
  ['f("testing"', "program"],
  ['"testing" + a', "program"],
])("a mock that holds %j is the %s's", async (text, role) => {
  expect(await roleOf("src/mocks/a.js", { text })).toBe(role);
});

const usedByTest = (path: string, { edits, ...given }: Given = {}) =>
  roleOf(path, {
    ...given,
    edits: { "a.test.js": `import "./${path}";\nimport ${path.replace(/\..*/, "")}`, ...edits },
  });

test.each([
  ["helper.js", {}, "test"],
  ["src/samples/one.js", {}, "test"],
  ["stub.js", { base: { "stub.js": "" } }, "test"],
  ["helper.js", { base: { "helper.js": "" } }, "program"],
  ["sample.js", {}, "test"],
  ["mock.js", {}, "test"],
  ["fake.js", {}, "test"],
  ["package.json.in", {}, "test"],
  ["a.lock.in", {}, "test"],
  ["a-lock.json.in", {}, "test"],
  ["go.sum", {}, "program"],
  ["in.csv", { base: { "main.rs": '#[cfg(test)]mod tests {\nread("in.csv") }' } }, "test"],
  ["x/helper.go", { base: { "x/cart.go": "", "y/cart.go": "" } }, "program"],
  ["helper.js", { text: "// helper.js\nf();" }, "test"],
  ["unsupported.js", {}, "program"],
  ["cart.js", { text: 'import "chai"; require("chai");' }, "test"],
  ["cart.mts", { text: "export const A = 1;" }, "test"],
  ["cart.js", { text: "export const A = 1;" }, "test"],
  ["cart.py", { text: "A = 1" }, "test"],
  ["cart.py", { text: "class A: ..." }, "program"],
  ["cart.tsx", { text: "export const A = <a />;" }, "program"],
  ["in.csv", {}, "test"],
  ["tool", { text: "#!/bin/sh" }, "program"],
  ["in.csv", { check: "cat in.csv" }, "program"],
  ["package.json", {}, "program"],
  ["yarn.lock", {}, "program"],
  ["bin/helper.js", {}, "program"],
  ["robin/helper.js", {}, "test"],
  ["helper.js", { base: { "helper.test.js": "" } }, "program"],
  ["helper.js", { base: { "package.json": '{ "exports" : { ".": { "import": "./helper.js" } } }' } }, "program"],
  ["helper.js", { base: { "package.json": '{"main":"./helper.js"}' } }, "program"],
  [
    "helper.js",
    { base: { "package.json": '{"files":["./helper.js"]}', "web/package.json": '{"main":"./helper.js"}' } },
    "test",
  ],
  ["helper.py", { base: { "pyproject.toml": '[project]\n[project.scripts]\ntool = "app.helper:main"\n' } }, "program"],
  ["helper.js", { edits: { "main.js": 'import "./helper.js";' } }, "program"],
  ["helper.js", { base: { "main.js": 'import "./helper.js";' } }, "test"],
  ["in.csv", { base: { "main.js": 'read("in.csv");' } }, "program"],
  ["in.csv", { base: { "notes.md": "in.csv", "main.rs": '#[cfg(test)]\nmod tests {\nread("in.csv") }' } }, "test"],
  ["helper.js", { edits: { "main.py": '"helper.js"' } }, "test"],
  [
    "helper.js",
    {
      edits: Object.fromEntries(
        words("stub.js support.js jest.config.js vite.config.js").map((path) => [path, 'import "./helper.js";']),
      ),
    },
    "test",
  ],
  ["helper.js", { base: { "support.js": "" }, edits: { "support.js": 'import "./helper.js";' } }, "program"],
  [
    "helper.js",
    {
      edits: { "smoke.js": 'import "./helper.js";', "own.js": 'import "./helper.js";' },
      check: "node smoke.js; node --test own.js",
    },
    "test",
  ],
  ["helper.js", { edits: { "main.js": 'import "./helper.js";' }, check: "node main.js" }, "program"],
  ["x/helper.go", { base: { "x/cart.go": "" } }, "program"],
  ["x/helper.go", { base: { "y/cart.go": "" }, edits: { "x/new.go": "" } }, "test"],
])("%s, which a new test uses, with %j is the %s's", async (path, given, role) => {
  expect(await usedByTest(path, given)).toBe(role);
});

test("a new helper that only the program uses, or nothing does, is the program's", async () => {
  expect(await roleOf("in.csv", { edits: { "notes.yml": "in.csv", "a.test.js": "" } })).toBe("program");
});

test("a link among the tests makes its target theirs, and no other file", async () => {
  const edits = { "test/in": link("../next"), "data/big": "", "other.csv": "" };
  const roles = await rolesOf(inputFor({ next: link("data/big") }, edits));
  expect([roles.get("data/big"), roles.get("other.csv")]).toEqual(["test", "program"]);
});

test("a helper that was deleted stays, though a test still names it", async () => {
  expect(await usedByTest("stub.js", { text: null, base: { "stub.js": "" } })).toBe("program");
});

test("a page that is a test stays one when another test names it", async () => {
  expect(await usedByTest("guide.md", { text: ">>> f()", check: "pytest" })).toBe("test");
});

test("of many files that could use a helper, the changed and the nearest are read", async () => {
  const far = filesAt(Array.from({ length: 200 }, (_, n) => `a/${n}.js`));
  const uses = 'import "./test-utils.js";';
  const role = (base: Files, edits = {}) =>
    roleOf("z/test-utils.js", { base: { ...far, "z/test-utils.js": "", ...base }, edits });
  expect([
    await role({ "z/main.js": uses }),
    await role({}, { "b/main.js": uses }),
    await role({ "b/main.js": uses }),
  ]).toEqual(["program", "program", "test"]);
});

test("a text is the program's once a test reads it, unless it is a record of changes", async () => {
  const paths = ["docs/a.md", "CHANGELOG.md", ".changeset/a.md", "docs/MYNEWS.md", "docs/.changeset/a.md", ".eslintrc"];
  expect(await Promise.all(paths.map((path) => usedByTest(path)))).toEqual([
    "program",
    "incidental",
    "incidental",
    "program",
    "program",
    "incidental",
  ]);
  expect(await roleOf("docs/a.md", { edits: { "a.test.js": 'read("docs/")' } })).toBe("incidental");
});

test("a text is a test if a check runs the examples in it", async () => {
  const under = (check: string, text = "a\n  >>> f()") => roleOf("guide.rst", { text, check });
  for (const runner of ["doctest", "pytest", "unittest", "tox"]) expect(await under(runner)).toBe("test");
  expect([await under("jest"), await under("pytest", "a >>> b")]).toEqual(["incidental", "incidental"]);
});

test.each([
  ["src/cart.js", 'import "../src/cart"', true],
  ["src/cart/index.js", "require('./cart/index.mjs')", true],
  ["src/cart.js", "run cart.js now", true],
  ["src/cart.js", 'a.cart.js my-cart.js cart.json "./carts" "a b/cart"', false],
  ["a+b.js", 'import "./a+b"', true],
  ["a.b.js", 'import "./a.b2"; import "./axb"', false],
  ["shop/__init__.py", "a\n  from shop import b", true],
  ["cart.py", "# import cart", false],
  ["shop/cart.go", 'import "m/shop"', true],
  ["shop/cart.go", "shop", false],
  ["data/a.csv", 'read("data/" + name)', true],
  ["data/a.csv", "the data is a table", false],
  ["cart.rb", "ruby cart.rb", true],
  ["cart.rb", "cart", false],
])("%s is referred to by %j: %s", (path, text, expected) => {
  expect(refersTo(text, path)).toBe(expected);
});

test("a test is named after its subject by one affix", () => {
  const named = (tests: string, path = "src/cart.js") => words(tests).map((test) => isNamedAfter(test, path));
  expect(named("cart.test.js cart_tests.py test_cart.py")).toEqual([true, true, true]);
  expect(named("test/cart.js cart.test.md test/ca_testrt.js test/catest_rt.js other.test.js")).toEqual([
    false,
    false,
    false,
    false,
    false,
  ]);
  expect([
    ...named("index.test.js", "index.js"),
    ...named("reindex.test.js", "a/reindex.js"),
    ...named("indexer.test.js", "a/indexer.js"),
  ]).toEqual([true, true, true]);
});

test("tests in a new package get its manifest and an empty root, and nothing of its code", async () => {
  const beside = { "a.test.js": "", "shop/__init__.py": "A = f()", "shop/test_a.py": "" };
  expect(await laidOver({}, beside)).toEqual({ ...beside, "shop/__init__.py": "" });
  const python = { "shop/__init__.py": "A = f()", "shop/test_a.py": "", "other/__init__.py": "A = f()" };
  expect(await laidOver({}, python)).toEqual({ "shop/__init__.py": "", "shop/test_a.py": "" });
  expect(await laidOver({ "shop.py": "A = f()" }, python)).toEqual({ "shop/test_a.py": "" });
  const manifest = '[package]\nname = "new"\n';
  const rust = {
    "new/Cargo.toml": manifest,
    "new/src/main.rs": "fn main() { f() }",
    "new/tests/a.rs": "",
    "other/src/lib.rs": "fn f() {}",
  };
  expect(await laidOver({}, rust)).toEqual({
    "new/Cargo.toml": manifest,
    "new/src/main.rs": "\nfn main() {}\n",
    "new/tests/a.rs": "",
  });
});

test("a new comment is left out where a check searches its folder", async () => {
  const isTaken = async (check: string) =>
    "src/a.js" in
    (await laidOver({ "src/a.js": "f();\n" }, { "src/a.js": "f(); // Why.\n", "a.test.js": "" }, "true", check));
  expect([await isTaken("grep -r Why src/"), await isTaken("grep -r Why lib"), await isTaken("ls src")]).toEqual([
    false,
    true,
    true,
  ]);
});
