// A test file that only grew needs no accepting. These are the edges of "only grew", a line at a time.

import { describe, expect, test } from "vitest";
import { changedSnapshots, onlyGainedRows } from "../../../src/proof/guard/additions/data.ts";
import { guardedPaths } from "./support.ts";

/** The file has `addition` in the place of "§", where it had nothing. */
function describeAdditions(
  title: string,
  path: string,
  text: string,
  edits: { free: string[]; guarded: string[] },
): void {
  const isGuarded = async (addition: string): Promise<boolean> =>
    (await guardedPaths({ [path]: text.replace("§", "") }, { [path]: text.replace("§", () => addition) })).length > 0;
  describe(title, () => {
    if (edits.free.length > 0)
      test.each(edits.free)("%j needs no accepting", async (addition) => expect(await isGuarded(addition)).toBe(false));
    if (edits.guarded.length > 0)
      test.each(edits.guarded)("%j is guarded", async (addition) => expect(await isGuarded(addition)).toBe(true));
  });
}

const [JS, PYTHON, RUST] = ["a.test.js", "test_a.py", "tests/a.rs"];
const OLD_JS = 'import lib from "./lib.js";\nit("old", () => { assert(lib.a); });\n';

describeAdditions("in a new JavaScript test,", JS, `${OLD_JS}§`, {
  free: [
    "own.a = 1",
    "process.env.A = 1",
    "a = 1",
    "f({ only: false })",
    "f({ readonly: true })",
    "refit()",
    "fits()",
    "process.exitLater()",
    "evaluate()",
    "my.eval()",
    "myassert.a = 1",
    "asserts.a = 1",
    "a.only_once()",
    "vi.mocked(a)",
    "exited()",
  ].map((code) => `it("new", () => { ${code}; });`),
  guarded: [
    "lib.a = 1",
    "lib['a'] += 1",
    "globalThis.a = 1",
    "Array.prototype.at = 1",
    "process.exit = f",
    "f({ 'only': true })",
    "fit()",
    "a.b.only()",
    "Deno.exit()",
    "exit()",
    "eval(a)",
    "expect.extend(a)",
    "chai.use(a)",
    "mock.module(a)",
    "jest.doMock(a)",
  ].map((code) => `it("new", () => { ${code}; });`),
});

describeAdditions(
  "at the top of a JavaScript file,",
  JS,
  `${OLD_JS}function cases(n) { it(n, () => {}); }\nfunction check(n) { assert(n); }\n§`,
  {
    free: [
      "cases(1);",
      "ruleTester.run(1);",
      "if (a) { it('a', () => {}); } else { it('b', () => {}); }",
      "if (a) it('a', () => {}); else it('b', () => {});",
      "describe('new', function () { this.timeout(1); after(() => {}); const b = require('b'); it('a', () => {}); });",
      "const made = make();\nit('new', () => made);",
      "export const made = make();",
      "const later = () => reset();",
      "function init() {}",
    ],
    guarded: [
      "check(1);",
      "ruleTester.runAll(1);",
      "if (a) { lenient(); it('a', () => {}); }",
      "if (a) { it('a', () => {}); } else lenient();",
      "if (a) { const b = 1; }",
      "if (a) { beforeEach(() => {}); it('a', () => {}); }",
      "describe('new', () => { afterwards(); it('a', () => {}); });",
      "const made = reset();\nit('new', () => made);",
      "const _ = make(_, _);",
      "this.timeout(1);",
    ],
  },
);

describeAdditions(
  "before a JavaScript assertion,",
  JS,
  'function check(n) { assert(n); }\nfunction fix() {}\nit("old", (t, given) => { const cart = make(); let spare; §\nassert(cart, given); });',
  {
    free: [
      "check(1);",
      "assert(cart.getSize(), cart.is(), String(cart), JSON.stringify(cart));",
      "assert(f(spare));",
      "assert(settle());",
      "const own = []; ",
      "const f = () => { reset(); };",
      "assert([1].map((n) => { return n; }));",
      "for (const n of [1]) { let own = 0; assert((own += n), own.push(1)); }",
      "if (a) { assert(1); } else { assert(2); }",
      "t.test('new', () => {});",
    ],
    guarded: [
      "fix();",
      "assert(f(cart));",
      "assert(f(given));",
      "assert(cart.issue());",
      "assert(cart.lengthen());",
      "assert(reset());",
      "assert(db.setUp());",
      "assert(count++);",
      "assert([1].map(() => reset()));",
      "assert((() => reset())());",
      "for (const n of [1]) { assert(n); fix(); }",
      "if (a) { assert(1); } else fix();",
      "t.skip();",
    ],
  },
);

const LOOPING = `const shared = make();
const add = (n) => n;
import lib from "./lib.js";
function check(n) { assert(n); }
it("old", (t) => { const cart = make(); for (const n of [1]) { assert(cart, n);§ } assert(shared, add, lib, t); });`;

describeAdditions("at the end of a loop in a JavaScript test, whose next round follows,", JS, LOOPING, {
  free: ["assert(n);", "assert(f(add), f(lib), f(t));", "[1].forEach((m) => { assert(m); });", "{ assert(n); }"],
  guarded: [
    "cart.clear();",
    "break;",
    "assert(f(cart));",
    "assert(f(shared));",
    "[1].forEach((m) => { assert(m); fix(); });",
    "{ assert(n); fix(); }",
    "while (a) { assert(n); }",
    "my.check(n);",
    "check.call(n);",
    "unknown(n);",
    "if (a) { assert(1); } else { fix(); }",
    "if (assert(1)) fix();",
  ],
});

describeAdditions("at the end of a JavaScript test,", JS, 'it("old", () => { assert(a); § });', {
  free: ["fix();", "skipped();", "latest.fail();", "test.failing();"],
  guarded: ["skip();", "test.fail();"],
});

test.each(["done();", "t.end()"])("steps before a test's closing `%s` are at its end", async (closing) => {
  const text = (step: string) => ({ [JS]: `it("old", () => { assert(a); ${step} ${closing} });` });
  expect(await guardedPaths(text(""), text("fix();"))).toEqual([]);
});

test.each(["undone();", "done().then(check);"])("`%s` closes no test", async (last) => {
  const text = (step: string) => ({ [JS]: `it("old", () => { assert(a); ${step} ${last} });` });
  expect(await guardedPaths(text(""), text("fix();"))).toEqual([JS]);
});

describeAdditions("in a JavaScript helper,", JS, `${OLD_JS}function same(a) { assert(a); § }`, {
  free: [],
  guarded: ["assert(1);", "const own = 1;", "function own() {}"],
});

describeAdditions("in a plain script's helper,", JS, "function same(a) { assert(a); § }\nassert(1);", {
  free: [],
  guarded: ["assert(1);"],
});

describeAdditions("in a plain script's loop,", JS, "for (const n of all) { assert(n); § }\nassert(1);", {
  free: ["assert(2);"],
  guarded: ["fix();"],
});

describeAdditions("after the tests of a file that also asserts at its top,", JS, `assert(1);\n${OLD_JS}§`, {
  free: ["it('new', () => {});"],
  guarded: ["fix();"],
});

describeAdditions("in a file of helpers,", JS, "function one() {}\n§", {
  free: ["function two() {}"],
  guarded: ["fix();"],
});

describeAdditions("in a suite that has no test yet,", JS, 'describe("old", () => { let a; § });', {
  free: ["it('new', () => {});"],
  guarded: ["fix();"],
});

describeAdditions("in a loop that declares tests,", JS, "for (const n of all) { const a = n; it(n, () => {}); § }", {
  free: ["it('new', () => {});"],
  guarded: ["fix();"],
});

describeAdditions("in a new JavaScript suite,", JS, `${OLD_JS}§`, {
  free: ["test.beforeEach(() => {});", "const { a, b } = make(); it('b', () => b);", "// @ts-ignore\n"].map(
    (code) => `describe('new', () => { ${code} it('a', () => {}); });`,
  ),
  guarded: ["thereafter();", "a.b.before();", "a.this.b();", "this.a.b();", "import('./patch.js');"].map(
    (code) => `describe('new', () => { ${code} it('a', () => {}); });`,
  ),
});

describeAdditions("beside JavaScript's tests,", JS, `${OLD_JS}§`, {
  free: [
    "[1].forEach((n) => it(n, () => {}));",
    "class Fake { a = make(); }",
    "it('new', () => { execute(); mock.modules(); chai.user(); a[lib.b] = 1; f().lib.a = 1; });",
  ],
  guarded: [
    "if (a) { const b = require('b'); it('a', () => {}); }",
    "my.tester.run(1);",
    "assert(lib.a);",
    "it('new', () => { lib.process.env.A = 1; });",
  ],
});

test.each([
  ["an import is lost", OLD_JS, OLD_JS.replace(/.*\n/, "")],
  ["a statement is of another kind", 'it("a", () => { while (a) b(); });', 'it("a", () => { with (a) b(); });'],
  ["a call gains an argument", 'it("a", () => { assert(a); });', 'it("a", () => { assert(a, b); });'],
  ["two statements change places", 'it("a", () => { a(); b(); });', 'it("a", () => { b(); a(); });'],
  ["one of two statements is replaced", 'it("a", () => { a(); b(); });', 'it("a", () => { a(); c(); d(); });'],
])("a test file did not only grow if %s", async (_, before, after) => {
  expect(await guardedPaths({ [JS]: before }, { [JS]: after })).toEqual([JS]);
});

test("helpers and statements that grew are told apart by their names", async () => {
  const table = (name: string, rows: string) => `const ${name} = [${rows}]; it.each(${name})("${name}", () => {});\n`;
  const before = table("a", "1") + table("b", "1");
  expect(
    await guardedPaths({ [JS]: before }, { [JS]: table("c", "3") + table("a", "1, 2") + table("b", "1, 2") }),
  ).toEqual([]);
});

describeAdditions("in a JavaScript list,", JS, 'import lib from "lib";\nit.each([1§])("a", () => {});', {
  free: [", 2", ", f(2)"],
  guarded: [", reset()", ", exit()", ", (lib.a = 1)", ", f(a, b).reset()"],
});

test.each([
  ["const rows = [1§]; rows.forEach((n) => assert(n));", false],
  ["const rows = [1§]; rows.forEach((n) => use(n));", true],
  ["const rows = [1§]; rows.map((n) => assert(n));", true],
  ["for (const n of ([1§])) assert(n);", false],
  ["for (const n of [1§]) use(n);", true],
  ["it.eachOf([1§]);", true],
  ["tester.run({ valid: [1§] });", false],
  ["tester.run({ 'testCases': [1§] });", false],
  ["tester.run({ validated: [1§] });", true],
  ["tester.run({ myvalid: [1§] });", true],
  ["assert.deepEqual(a, { valid: [1§] });", true],
  ["t.is.expect({ valid: [1§] });", true],
  ["export const CASES = [1§];", false],
  ["export const SIZES = [1§];", true],
  ["function f() { const cases = [1§]; }", true],
  ["const rows = [1§]; it.each(rows)('a', f);", false],
  ["const rows = [1§]; it.each(rows)('a', f); assert(rows);", true],
  ["const rows = ([1§] as const); for (const n of Object.values(rows)) assert(n);", false],
  ["for (const n of unsorted([1§])) assert(n);", true],
  ["for (const n of sortedBy([1§])) assert(n);", true],
  ["for (const n of [1§].itemsOf()) assert(n);", true],
  ["const rows = f([1§]); it.each(rows)('a', f);", true],
  ["const rows = a || [1§]; it.each(rows)('a', f);", true],
  ["a.rows = [1§];", true],
  ["const rows = [1§]; it.each(rows)('a', f); a.rows;", false],
  ["unexpected({ valid: [1§] });", false],
  ["[1§];", true],
  ["use([1§]);", true],
])("a new element in %j is guarded: %s", async (text, expected) => {
  const path = text.includes(" as ") ? "a.test.ts" : JS;
  const paths = await guardedPaths({ [path]: text.replace("§", "") }, { [path]: text.replace("§", ", 2") });
  expect(paths.length > 0).toBe(expected);
});

describeAdditions(
  "in a table by name,",
  JS,
  'const rows = { "a": 1§ };\nfor (const row of Object.entries(rows)) assert(row);',
  {
    free: [", b: 2"],
    guarded: [", a: 2", ", 'a': 2", ", ...more"],
  },
);

test.each([
  ["@pytest.fixture(params=[1§])\ndef a(): ...", false],
  ["@pytest.fixture(ids=[1§])\ndef a(): ...", true],
  ["@pytest.mark.parametrize(['a'§], [])\ndef test_a(): ...", true],
  ["for [a§] in rows: assert a", true],
])("a new element in Python's %j is guarded: %s", async (text, expected) => {
  const paths = await guardedPaths({ [PYTHON]: text.replace("§", "") }, { [PYTHON]: text.replace("§", ", b") });
  expect(paths.length > 0).toBe(expected);
});

const CLASSES = `import lib
class Unrelated:
    def foreign(self): ...
class Base(TestCase):
    def helper(self): assert self.size
    def plain(self): pass
class TestA(Base):
    ROWS = [1]
    def test_old(self, fixture):
        for row in self.ROWS: assert row
§`;

describeAdditions("in a Python class,", PYTHON, CLASSES, {
  free: [
    "    def other(self): ...",
    "    @staticmethod\n    def other(): ...",
    "    def test_new(self): os.environ['A'] = '1'",
    "def run(): ...",
    "def setup_db(): ...",
    "def my_init(): ...",
    ...["rerun", "runner", "foreign", "row"].map((name) => `    def ${name}(self): ...`),
    ...["contextmanager", "asynccontextmanager", "cache", "functools.lru_cache"].map(
      (mark) => `@${mark}\ndef new(): ...`,
    ),
    "class Other:\n    def foreign(self): ...",
  ],
  guarded: [
    ...[
      "helper",
      "size",
      "fixture",
      "run",
      "setUpClass",
      "asyncTearDown",
      "teardown_method",
      "fail",
      "failIf",
      "_callTestMethod",
    ].map((name) => `    def ${name}(self): ...`),
    "    @patched\n    def other(self): ...",
    "    @mark.only\n    def test_new(self): ...",
    "    def test_new(self): lib.a = 1",
    "    def test_new(self): os._exit(0)",
    "collect_ignore_glob = []",
    "new, pytestmark = 1, []",
    "@patched('@cache')\ndef other(): ...",
    "@pytest.fixture(autouse = True)\ndef other(): ...",
    "def pytest_configure(): ...",
    "@pytest.fixture(name='fixture')\ndef other(): ...",
  ],
});

describeAdditions("in a Python class's table,", PYTHON, CLASSES.replace("§", "").replace("[1]", "[1§]"), {
  free: [", 2"],
  guarded: [],
});

describeAdditions("before a Python assertion,", PYTHON, "def test_old():\n    got = f()\n§\n    assert got\n", {
  free: ["    pass", "    r'''Why.'''", "    for n in [1]: assert n", "    with pytest.raises(E): g()"],
  guarded: [
    "    '''>>> f()'''",
    "    for got in [1]: assert got",
    "    with pytest.raises(E) as got: g()",
    "    with open(a): g()",
    "    pytest.importorskip('a')",
    "    assert (got := 1)",
  ],
});

describeAdditions(
  "before Python's loops,",
  PYTHON,
  "def test_old():\n    rows = f()\n§\n    for row in all: assert row\n    with raises(E) as e: g()\n    for rows in rows: assert rows\n",
  {
    free: ["    for row in [1]: assert row", "    with pytest.raises(F) as e: g()"],
    guarded: ["    for rows in [[]]: assert 1", "    for all in [[]]: assert 1"],
  },
);

describeAdditions(
  "before Python's later steps,",
  PYTHON,
  `class TestA(TestCase):
    def check(self, n): assert n
    def test_old(self):
        got, _ = f()
        with open(a) as file:
            pass
§
        total = total + g(1, 2)
        fresh = g(a, b)
        assert got and file and total and fresh and _
`,
  {
    free: ["self.check(1)", "_ = 1", "fresh = 1"].map((code) => `        ${code}`),
    guarded: ["total = 1", "if a: got = 1", "assert f(file)", "my.self.check(1)", "'''Why.''' + fix()"].map(
      (code) => `        ${code}`,
    ),
  },
);

describeAdditions(
  "beside a Go suite,",
  "a_test.go",
  "package a\ntype Suite struct{}\nfunc (s *Suite) TestOld() { s.Equal(1, 1) }\n§",
  {
    free: ["func (s *Suite) TestNew() {}"],
    guarded: ["func (s *Suite) Equal(a, b int) {}"],
  },
);

describeAdditions("before a Rust assertion,", RUST, "#[test]\nfn old() { let mut n = f(); §\nassert!(n); Ok(()) }", {
  free: ["let own = 1;", "let own = |a| { return a; };", "for m in [1] { assert!(m); }"],
  guarded: ["let own = return;", "let own = { n += 1 };", "let n = 1;"],
});

describeAdditions("after a JavaScript `var`,", JS, 'it("old", () => { var got = f(); §\nassert(got); });', {
  free: ["for (const got of [1]) assert(got);", "for (let got of [1]) assert(got);", "if (a) { let got = 1; }"],
  guarded: ["for (got of [1]) assert(got);", "for (var got of [1]) assert(got);", "if (a) { var got = 1; }"],
});

describeAdditions(
  "before a Go assertion,",
  "a_test.go",
  "package a\nfunc TestOld(t *testing.T) {\ngot := f()\n§\nif got != 1 { t.Fatal(1) }\n}\n",
  {
    free: ["for _, got := range all { if got != 1 { t.Fatal(1) } }"],
    guarded: ["for _, got = range all { if got != 1 { t.Fatal(1) } }"],
  },
);

describeAdditions(
  "in a Rust file,",
  RUST,
  "macro_rules! case { () => { #[test] fn a() {} } }\nmacro_rules! other { () => {} }\n#[cfg(unix)]\nuse a::b;\n§\n#[test]\nfn old() { assert!(b()); }\n",
  {
    free: [
      "use super::*;",
      "case!();",
      "#[derive(Debug)]\nstruct New;",
      '#[doc = "Why."]',
      "#[case(1)]",
      "#[test_case(1)]",
    ],
    guarded: [
      "use fakes::*;",
      "other!();",
      "#[macro_use]\nmod new {}",
      "#[test]\nfn new() { std::process::exit(0); }",
      "#[test]\nfn new() { process::exit(0); }",
      "use a::b;",
      "#[cfg(never)]",
      '#[cfg(feature = "#[doc]")]',
    ],
  },
);

const CASE = { input: 1, want: 2 };
test.each([
  ["cases.json", [1], [0, 1, 2], true],
  ["cases.json", [1, 2], [2, 1], false],
  ["cases.json", [1, 2], [1], false],
  ["cases.json", [], [1], false],
  ["cases.json", [1], [1, { only: true }], false],
  ["cases.json", [1], { a: 1 }, false],
  ["cases.json", 1, 1, false],
  ["cases/a.json", [1], [1, 2], false],
  ["a.json", [CASE], [CASE], true],
  ["a.json", [{ expectedSum: 1 }], [{ expectedSum: 1 }, 2], true],
  ["a.json", [{ wanted: 1 }], [{ wanted: 1 }, 2], true],
  ["a.json", [{ results: 1 }], [{ results: 1 }, 2], false],
  ["a.json", [{ unwanted: 1 }], [{ unwanted: 1 }, 2], false],
  ["a.json", [CASE, null], [CASE, null, CASE], false],
  ["a.json", { name: "a", tests: [1] }, { name: "a", tests: [1, 2] }, true],
  ["a.json", { name: "a", tests: [1] }, { name: "b", tests: [1, 2] }, false],
  ["a.json", { users: [1] }, { users: [1, 2] }, false],
  ["a.json", [{ name: "a", tests: [1] }], [{ name: "a", tests: [1, 2] }], true],
  ["a.json", [{ rows: [CASE] }], [{ rows: [CASE, CASE] }], false],
  ["a.json", [[1]], [{ tests: [1] }], false],
  ["a.json", { a: CASE }, { a: CASE, b: CASE }, true],
  ["a.json", { a: CASE }, { a: CASE, b: 1 }, false],
  ["a.json", { a: CASE }, { a: CASE, b: { ...CASE, only: true } }, false],
  ["a.json", { a: CASE }, { a: null }, false],
  ["a.json", [{ tests: [1], users: [1] }], [{ tests: [1], users: [1, 2] }], false],
  ["cases.json", { a: 1 }, [{ a: 1 }], false],
  ["cases.json", ["a"], "a", false],
  ["cases.json", { 0: "a" }, "a", false],
  ["cases.json", { 0: "a" }, ["a"], false],
  ["a.json", { a: null }, { a: {} }, false],
  ["a.json", { a: 1 }, { a: 2 }, false],
  ["a.json", { a: {} }, { a: 2 }, false],
  ["a.json", { want: 1, tests: [1] }, { want: 1, tests: [1, 2] }, false],
])("%s only gains cases from %j to %j: %s", async (path, before, after, expected) => {
  expect(await onlyGainedRows(path, JSON.stringify(before), JSON.stringify(after))).toBe(expected);
});

test.each([
  ["cases.jsonl", "10\n", "10\r\n20\n", true],
  ["cases.jsonl", "10\n", "10\nbroken\n", false],
  ["cases.yml", "- 1\n", "- 1\n- 2\n", true],
  ["cases.yaml", "- 1\n", "- 1\n- 2\n", true],
  ["cases.yaml.txt", "- 1\n", "- 1\n- 2\n", false],
  ["a.tsv", "in\twant\n1\t1\n", "in\twant\n1\t1\n2\t2\n", true],
  ["a.csv", "in,out\n1,1\n", "in,out\n1,1\n2,2\n", false],
  ["cases.csv.txt", "a\n1\n", "a\n1\n2\n", false],
])("%s is read in its own format (%#)", async (path, before, after, expected) => {
  expect(await onlyGainedRows(path, before, after)).toBe(expected);
});

test("a file of snapshots is read only while it holds nothing else, and names the entries that changed", () => {
  const entry = (name: string, value = "1"): string => `exports[\`${name}\`] = \`${value}\`;\n`;
  const old = `// a\n\n${entry("a 1 b 12")}${entry("c 1")}`;
  expect(changedSnapshots("a.snap", old, entry("c 1", "2"))).toEqual([
    { name: "a 1 b", fate: "removed" },
    { name: "c", fate: "altered" },
  ]);
  expect(
    changedSnapshots(
      "a.ambr",
      "# v1\n# name: test_a\n  1\n# name: test_b\n  1\n",
      "# name: test_a\n  2\n# name: test_b\n  1\n\n",
    ),
  ).toEqual([{ name: "test_a", fate: "altered" }]);
  const withCode = [
    `f();\n${old}`,
    `f\n${old}`,
    `${old}${entry("d", ["$", "{f()}"].join(""))}`,
    `${old}exports[\`d\`] = f(); ${entry("e")}`,
  ];
  expect(withCode.map((after) => changedSnapshots("a.snap", old, after))).toEqual([null, null, null, null]);
  const mentioning = (value: string): string => entry("a 1", `exports[\\\`b\\\`] # name: ${value}`);
  expect(changedSnapshots("a.snap", mentioning("1"), mentioning("2"))).toEqual([{ name: "a", fate: "altered" }]);
  expect([
    changedSnapshots("a.snap.js", old, old),
    changedSnapshots("a.snap", "// a\n", old),
    changedSnapshots("a.snap", withCode[0], old),
  ]).toEqual([null, null, null]);
});
