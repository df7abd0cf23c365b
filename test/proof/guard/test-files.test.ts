import { describe, expect, test } from "vitest";
import { findGuardedChanges } from "../../../src/proof/guard/find.ts";
import { guarded, guardedPaths, inputFor } from "./support.ts";

/** What is done, the text to replace, its replacement, and for a guarded change its `why` if it names a test. */
type Edit = [string, string | RegExp, string, string?];

function describeFile(path: string, text: string, edits: { additions: Edit[]; guarded: Edit[] }): void {
  const edit = (from: string | RegExp, to: string) => {
    expect(text.replace(from, to)).not.toBe(text);
    return guarded({ [path]: text }, { [path]: text.replace(from, to) });
  };
  describe(path, () => {
    test.each(edits.additions)("%s needs no accepting", async (_, from, to) => {
      expect(await edit(from, to)).toEqual([]);
    });
    test.each(edits.guarded)("%s is guarded", async (...[, from, to, why = "a test was changed"]) => {
      expect(await edit(from, to)).toMatchObject([{ path, why, restore: { kind: "original" } }]);
    });
  });
}

const END = /$/;
const [ALTERED, SKIPPED] = ["altered", "skipped"].map((fate) => `the test "adds" was ${fate}`);

const JS = `import assert from "node:assert";
import { add, Cart } from "../src/cart.js";
const CASES = [{ a: 1, sum: 2 }];
const PRICES = [1, 2];
function same(a, b) { assert.equal(a, b); }
for (const { a, sum } of CASES) it(\`doubles \${a}\`, () => same(add(a, a), sum));
describe("cart", () => {
  it("adds", () => {
    const cart = new Cart(PRICES);
    assert.deepEqual(cart.items, [1, 2]);
  });
});
`;
const [TEST, ASSERTION] = ['  it("adds"', "    assert.deepEqual"];

describeFile("test/cart.test.js", JS, {
  additions: [
    ["a test", TEST, `  it("more", async () => { const cart = 1; return cart; });\n$&`],
    [
      "a suite with its own hook",
      END,
      `describe("new", () => { let c; beforeEach(() => { c = 1; }); it("a", () => {}); });`,
    ],
    ["a table of tests", END, `it.each([1])("new %s", () => {});\n[1].forEach((n) => { it("n", () => {}); });`],
    [
      "an import, a helper and a constant",
      /Cart \}(.*)/,
      `Cart, sub }$1\nimport fs from "fs";\nconst cart = new Cart();\nfunction two() {}`,
    ],
    ["a row", "sum: 2 }", "$&, { a: 2, sum: 4 }"],
    [
      "an assertion before another",
      ASSERTION,
      "same(add(0, 0), 0);\nconst size = cart.size;\nassert.equal(size, 2);\n$&",
    ],
    ["steps after the last assertion", "[1, 2]);", "$&\ncart.clear();\nassert.equal(cart.size, 0);"],
    ["comments and layout", '"adds", () => {', "\n'adds', // why\n() => {"],
  ],
  guarded: [
    ["a new expectation", "items, [1, 2]", "items, [1, 2, 3]", ALTERED],
    ["a lost assertion", /assert.deepEqual.*/, "", ALTERED],
    ["an early return", ASSERTION, "return;\n$&", ALTERED],
    ["a return under a condition", ASSERTION, "if (add) return;\n$&", ALTERED],
    ["a try around", /assert.deepEqual.*/, "try { $& } catch {}", ALTERED],
    ["a step before an assertion", ASSERTION, "cart.fix();\n$&", ALTERED],
    ["a step inside an assertion", ASSERTION, "assert.ok(cart.fix());\n$&", ALTERED],
    ["a step inside a declaration", ASSERTION, "const x = (cart.items = [1, 2]);\n$&", ALTERED],
    ["a function that is hoisted over an import", "[1, 2]);", "$&\nfunction Cart() {}", ALTERED],
    ["a skip", 'it("adds"', 'it.skip("adds"', SKIPPED],
    ["a skip option", '"adds",', "$& { skip: true },", SKIPPED],
    ["a skip at the end", "[1, 2]);", "$&\nthis.skip();", SKIPPED],
    ["a skipped suite", "describe(", "describe.skip(", SKIPPED],
    ["a focused test", END, 'it.only("new", () => {});', `2 tests were skipped: "doubles \${a}", "adds"`],
    ["a renamed test", '"adds"', '"sums"', 'the test "adds" was removed'],
    ["a hook", TEST, "beforeEach(() => {});\n$&"],
    ["a top-level statement", END, "lenient();"],
    ["a statement in a new suite", END, 'describe("new", () => { lenient(); it("a", () => {}); });'],
    ["an exit in a new test", END, 'it("new", () => process.exit(0));'],
    ["a new test that replaces an assertion", TEST, 'it("new", () => { assert.deepEqual = () => {}; });\n$&'],
    ["a mock", END, 'it("new", () => { vi.mock("../src/cart.js"); });'],
    ["a constant that is there for its effect", END, "const unused = lenient();"],
    ["a name that hides an import", TEST, "class Cart {}\n$&"],
    ["an import that hides a global", /^/, 'import { it } from "./never.js";\n'],
    ["an import for its effect", /^/, 'import "./patch.js";\n'],
    ["an import from elsewhere", "../src/cart.js", "./fake.js"],
    ["a statement in a helper", "{ assert.equal", "{ a = b; assert.equal"],
    ["an element of a test's input", "PRICES = [1", "$&, 3"],
    ["a focused row", "sum: 2 }", "$&, { only: true }"],
    ["a lost row", "{ a: 1, sum: 2 }", ""],
    ["a directive", /^/, "// @ts-nocheck\n"],
    ["broken syntax", END, 'it("new", () => { ) });'],
  ],
});

const PYTHON = `import pytest
from cart import add

@pytest.mark.parametrize("a, b", [(1, 2)])
def test_doubles(a, b, tmp_path):
    assert add(a, a) == b

class TestCart(TestCase):
    def test_adds(self):
        actual = add(1, 2)
        self.assertEqual(actual, 3)
        actual = add(2, 2)
        self.assertEqual(actual, 4)
`;
const [METHOD, LAST] = ["    def test_adds", "        self.assertEqual(actual, 4)"];
const [PY_ALTERED, PY_SKIPPED] = [ALTERED, SKIPPED].map((why) => why.replace("adds", "test_adds"));

describeFile("tests/test_cart.py", PYTHON, {
  additions: [
    ["a test and a fixture", END, "@pytest.fixture\ndef cart(): ...\n@pytest.mark.slow\ndef test_new(cart): ...\n"],
    ["a method", METHOD, "    def test_new(self):\n        self.skipTest('later')\n$&"],
    ["a class with its own set-up", END, "class TestNew(TestCase):\n    def setUp(self): ...\n"],
    ["an import", "import add", "import (add, sub)\nimport os"],
    ["a row", "(1, 2)]", "(1, 2), (2, 4)]"],
    [
      "a case between two others",
      "        actual = add(2",
      "        actual = add(0, 0)\n        self.assertEqual(actual, 0)\n$&",
    ],
    ["an expected error", LAST, "        with self.assertRaises(TypeError):\n            add()\n$&"],
    ["a docstring", "(self):\n", '$&        """Why."""\n'],
  ],
  guarded: [
    ["a decorator", METHOD, "    @unittest.skip('later')\n$&", PY_SKIPPED],
    ["a skipped class", "class ", "@pytest.mark.skip\n$&", PY_SKIPPED],
    ["pytestmark", END, "pytestmark = pytest.mark.skip\n", '2 tests were skipped: "test_doubles", "test_adds"'],
    ["a test of the same name", END, "    def test_adds(self): pass\n", PY_ALTERED],
    ["a new value before an assertion", LAST, "        actual = 4\n$&", PY_ALTERED],
    ["an assertion indented under a condition", LAST, "        if False:\n    $&", PY_ALTERED],
    ["an assertion moved out of its test", LAST, "    self.assertEqual(actual, 4)", PY_ALTERED],
    ["a set-up method", METHOD, "    def setUp(self): ...\n$&"],
    ["an assertion of its own", METHOD, "    def assertEqual(self, a, b): ...\n$&"],
    ["a class that is no longer collected", METHOD, "    __test__ = False\n$&"],
    ["a fixture for every test", END, "@pytest.fixture(autouse=True)\ndef lenient(): ...\n"],
    ["a fixture that hides another", END, "@pytest.fixture\ndef tmp_path(): ...\n"],
    ["a function that hides an import", END, "def add(a, b): ...\n"],
    ["an import of everything", END, "from fakes import *\n"],
  ],
});

const GO = `package cart

import "testing"

func TestAdds(t *testing.T) {
	cases := []struct{ in []int; want int }{
		{[]int{1}, 1},
	}
	for _, c := range cases {
		if got := Add(c.in); got != c.want {
			t.Errorf("got %d", got)
		}
	}
}

func ExampleAdd() {
	Print(1)
	// Output:
	// 1
}
`;
const GO_ALTERED = ALTERED.replace("adds", "TestAdds");

describeFile("cart_test.go", GO, {
  additions: [
    [
      "a test, a helper and an import",
      'import "testing"',
      'import (\n"os"\n"testing"\n)\nfunc TestNew(t *testing.T) {}\ntype fake struct{}\nfunc (f fake) Do() {}',
    ],
    ["a row", "1},\n", "$&{nil, 0},\n"],
    ["a check before the others", "\tfor _", 'if got := Add(nil); got != 0 { t.Fatal("no") }\n$&'],
    ["a subtest", "\tfor _", 't.Run("new", func(t *testing.T) { Add(nil) })\n$&'],
  ],
  guarded: [
    ["a changed row", "{1}, 1", "{1, 0}, 1", GO_ALTERED],
    ["a skipped row", "\t\tif got", "if c.want == 1 { continue }\n$&", GO_ALTERED],
    ["an emptied table", "\tfor _", "cases = nil\n$&", GO_ALTERED],
    ["a skip", "\tcases :=", "t.Skip()\n$&", SKIPPED.replace("adds", "TestAdds")],
    ["an example's output", "// 1", "// 2", ALTERED.replace("adds", "ExampleAdd")],
    ["TestMain", END, "func TestMain(m *testing.M) {}\n"],
    ["init", END, "func init() {}\n"],
    ["a build constraint", /^/, "//go:build never\n\n"],
  ],
});

const RUST = `use cart::add;
#[test]
fn adds() {
    for (a, sum) in [(1, 2)] { assert_eq!(add(a, a), sum); }
    assert_eq!(add(1, 2), 3)
}
`;

describeFile("tests/cart.rs", RUST, {
  additions: [
    ["a test and an import", "cart::add;", "cart::{add, sub};\n#[test]\n#[should_panic]\nfn subs() {}"],
    ["a row", "(1, 2)]", "(1, 2), (2, 4)]"],
    ["an assertion", "3)\n", "3);\nassert!(true)\n"],
    ["a lint", /^(.*)\n/, "#![allow(unused)]\n$1\n#[allow(unused)]\n"],
  ],
  guarded: [
    ["#[ignore]", "#[test]", "$&\n#[ignore]", SKIPPED],
    ["#[should_panic]", "#[test]", "$&\n#[should_panic]", ALTERED],
    ["a condition on the file", /^/, "#![cfg(never)]\n"],
    ["an assertion of its own", "#[test]", "macro_rules! assert_eq { ($($t:tt)*) => {} }\n$&"],
  ],
});

describeFile("test/plain.js", "const cart = make();\nassert.equal(cart.size, 0);\n", {
  additions: [["steps at the end of a plain script", END, "cart.add(1);\nassert.equal(cart.size, 1);\n"]],
  guarded: [
    ["a step before its assertion", "assert", "cart.clear();\n$&"],
    ["an exit code", END, "process.exitCode = 0;\n"],
  ],
});

describeFile("src/__snapshots__/a.test.js.snap", "// Snapshot v1\n\nexports[`adds 1`] = `\n3\n`;\n", {
  additions: [["an entry", "exports", "exports[`\\`new\\` 1`] = `4`;\n\n$&"]],
  guarded: [
    ["a longer entry", "3\n", "3\n4\n", ALTERED],
    ["an entry of the same name", END, "exports[`adds 1`] = `4`;\n", ALTERED],
    ["code", END, "exports[`new 1`] = `4`;\nprocess.exit(0);\n"],
  ],
});

describeFile("test/fixtures/sums.json", '[{ "input": [1], "expected": [1] }]', {
  additions: [["a case", /]$/, ', { "input": [], "expected": [] }]']],
  guarded: [
    ["a longer expectation", "[1] }", "[1, 2] }"],
    ["a new column", "{", '{ "skip": true,'],
  ],
});

describeFile("testdata/sums.csv", "input,want\n1,1\n", {
  additions: [["a case", END, "2,2\n"]],
  guarded: [["a changed case", "1,1", "1,2"]],
});

test.each([
  ["test/fixtures/users.json", '[{ "id": 1 }]', '[{ "id": 1 }, { "id": 2 }]'],
  ["test/expected/cases.json", "[1]", "[1, 2]"],
  ["test/fixtures/input.js", "f();", "// a comment\nf();"],
  ["test/a.test.js", "", ""],
  ["test/a_test.rb", "", "def test_new; end"],
])("%s may be what a test reads, or cannot be read, so any change to it is guarded", async (path, before, after) => {
  expect(await guardedPaths({ [path]: before }, { [path]: after })).toEqual([path]);
});

test("a test file that a check runs may grow, unless `guard` lists it", async () => {
  const [base, edits] = [{ "test/a.js": JS }, { "test/a.js": `${JS}it("new", () => {});` }];
  expect(await guardedPaths(base, edits, { checks: ["node test/a.js"] })).toEqual([]);
  expect(await guardedPaths(base, edits, { guard: ["test"] })).toEqual(["test/a.js"]);
});

test("a deleted file names its tests, up to twenty", async () => {
  const names = Array.from({ length: 25 }, (_, n) => `t${n}`);
  const text = names.map((name) => `it("${name}", () => {});`).join("\n");
  expect(await guarded({ "a.test.js": text }, { "a.test.js": null })).toMatchObject([
    { why: '25 tests were removed: "t0", "t1", "t2" and 22 more', tests: names.slice(0, 20) },
  ]);
});

test("tests of one name are counted, and each fate is told", async () => {
  const [one, two, other] = ['it("a", () => f(1));', 'it("a", () => f(2));', 'it("b", () => f(3));'];
  expect(
    await guarded({ "a.test.js": one + two + other }, { "a.test.js": two + other.replace("3", "4") }),
  ).toMatchObject([{ why: 'the test "a" was removed; the test "b" was altered', tests: ["a", "b"] }]);
});

const namesIn = async (before: string, after: string, path = "a.test.js") =>
  (await guarded({ [path]: before }, { [path]: after }))[0]?.why;

test("a long name is cut to a hundred letters, on one line", async () => {
  const removed = (name: string) => namesIn(`it(\`${name}\`, f);`, "");
  const full = "a".repeat(100);
  expect([await removed(full), await removed(`${full}b`), await removed("a\n  b")]).toEqual(
    [full, `${full.slice(1)}…`, "a b"].map((name) => `the test "${name}" was removed`),
  );
});

test("a test is matched within its suite first, and then where it has moved", async () => {
  const suite = (name: string, ...bodies: number[]) =>
    `describe("${name}", () => { ${bodies.map((n) => `it("a", () => f(${n}));`).join("")} });`;
  expect(await namesIn(suite("x", 1) + suite("y"), suite("x") + suite("y", 2))).toBe('the test "a" was removed');
  expect(await namesIn(suite("x", 1) + suite("y"), suite("x") + suite("y", 1))).toBe("a test was changed");
  expect(await namesIn(suite("x", 1), `${suite("x", 1, 2)}fix();`)).toBe("a test was changed");
});

test.each([
  ["its own", 'it("a", f);', 'it.only("a", f);'],
  ["that of its suite", 'describe("s", () => { it("a", f); });', 'describe.only("s", () => { it("a", f); });'],
])("a focus that is %s skips no test", async (_, before, after) => {
  expect(await namesIn(before, after)).not.toContain("skipped");
});

test("a test counts as skipped only by a mark that is new, on it or on a suite around it", async () => {
  const suite = (one: string, two: string) => `f();\ndescribe("s", () => { ${one}; ${two}; });`;
  expect(await namesIn(suite('it("a", f)', 'it("b", f)'), suite('it("a", f)', 'it.skip("b", f)'))).toBe(
    'the test "b" was skipped',
  );
  expect(await namesIn('it.skip("a", f);', 'it.skip("a", g);')).toBe('the test "a" was altered');
  expect(await namesIn('it("a", f);', 'it("a", () => xit);')).toBe('the test "a" was altered');
  const python = (mark: string) => `${mark}def test_a(): ...\n`;
  expect(await namesIn(python(""), python("@mark.skipif(a)\n"), "test_a.py")).toBe('the test "test_a" was skipped');
  expect(await namesIn(python(""), python("if a: pytest.skip()\n"), "test_a.py")).toBe("a test was changed");
  expect(await namesIn(python(""), "", "test_a.py")).toBe('the test "test_a" was removed');
});

test("a subtest is named by the test that holds it", async () => {
  const text = (n: number) => `it("outer", (t) => { t.test("inner", () => f(${n})); });`;
  expect(await namesIn(text(1), text(2))).toBe('the test "outer" was altered');
});

test.each([
  ["testdata/a.js", true],
  ["test/fixture/a.js", true],
  ["test_data/a.js", true],
  ["test/fixtures/a.test.js", false],
  ["test/a.mjs", false],
  ["test/a.js.txt", true],
])("a new comment in %s is guarded: %s", async (path, expected) => {
  expect((await guardedPaths({ [path]: "f();" }, { [path]: "// Why.\nf();" })).length > 0).toBe(expected);
});

test("a table in YAML may gain rows under either ending", async () => {
  expect(await guardedPaths({ "test/cases.yml": "- 1\n" }, { "test/cases.yml": "- 1\n- 2\n" })).toEqual([]);
});

test("a test that is or becomes a link is guarded, though its text only grew", async () => {
  for (const side of ["before", "after"]) {
    const input = inputFor({ "test/a.js": "f();" }, { "test/a.js": "f(); " });
    input[side].links.set("test/a.js", "b.js");
    expect(await findGuardedChanges(input)).toMatchObject([{ why: "a test was changed" }]);
  }
});

test("a table of over a million letters is not read", async () => {
  const table = (length: number) => ({ "test/cases.json": "[1]".padEnd(length) });
  expect(await guardedPaths(table(3), table(1_000_000))).toEqual([]);
  expect(await guardedPaths(table(3), table(1_000_001))).toEqual(["test/cases.json"]);
});

test("a test file that holds only a comment may not be deleted either", async () => {
  expect(await guardedPaths({ "a.test.js": "// Later." }, { "a.test.js": null })).toEqual(["a.test.js"]);
});
