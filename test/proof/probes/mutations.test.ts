// Each small change that a probe makes, its words and its rank, and what is no code to probe.

import { expect, test } from "vitest";
import { findProbes } from "../../../src/proof/probes/find-probes.ts";
import { type Edits, type Files, inputFor, link } from "../guard/support.ts";

const find = (edits: Edits, base: Files = {}) => findProbes(inputFor(base, edits));
const whats = async (edits: Edits, base?: Files) =>
  (await find(edits, base)).probes.map(({ what }) => what.replaceAll("`", ""));

test.each([
  ["a.js", "x = a § b;", "<= <, >= >, == !=, != ==, === !==, || &&, + -, - +"],
  ["a.py", "x = a § b", "or and, is is_not, in not_in"],
])("each operator of %s has its other", async (path, code, pairs) => {
  for (const pair of pairs.split(", ")) {
    const [from, to] = pair.split(" ").map((word) => word.replace("_", " "));
    expect((await whats({ [path]: code.replace("§", from) })).at(-1)).toBe(`${from} becomes ${to} in a ${from} b`);
  }
});

test.each([
  ["a.js", "x = a ?? b;", ["b is dropped from a ?? b", "a is dropped from a ?? b"]],
  ["a.js", "x = a + 'b'; y = a in b; z = -a * b; f(); for (;a;) {}", []],
  ["a.js", "x = a ? b : c;", ["a is never true", "a is negated"]],
  [
    "a.js",
    "if (a < b) { f(); }",
    ["a < b is never true", "f(); is left out", "< becomes <= in a < b", "a < b is negated"],
  ],
  ["a.js", "function f() { a = 1; b += 1; let c; }", ["a = 1; is left out", "b += 1; is left out"]],
  [
    "a.js",
    "function f() { return false; return 19; return 1.5; return a1; g(true); }",
    ["g(true); is left out", "true is returned in place of false", "20 is returned in place of 19"],
  ],
  ["a.py", "def f():\n    a += 1\n    b = 1\n", ["a += 1 is left out"]],
  ["a.rs", "#[inline]\nfn f() { g(); }", ["g(); is left out"]],
  ["a.go", "package a\nfunc f() { return 7, a }", ["8 is returned in place of 7"]],
  ["a.js", "x = a === 'b';", ["=== becomes !== in a === 'b'"]],
  ["a.py", "x = a < b < c\n", ["< becomes <= in a < b < c", "< becomes <= in a < b < c"]],
  ["a.py", "def f():\n    7\n", []],
  ["a.rs", "fn f() { if let A = a && b {} }", []],
  ["a.go", "package a\nfunc f() { a = 1 }", ["a = 1 is left out"]],
  ["a.rs", "fn f() { if let A = a { b += 1; } g() }", ["b += 1; is left out"]],
  [
    "a.js",
    `if (f(\`a\`,\n  ${"b".repeat(42)})) {}`,
    [`f('a', ${"b".repeat(42)}) is never true`, `f('a', ${"b".repeat(42)}) is negated`],
  ],
  ["a.js", `if (${"a".repeat(51)}) {}`, [`${"a".repeat(49)}… is never true`, `${"a".repeat(49)}… is negated`]],
])("the probes of a new %s with %j are these, best first", async (path, text, expected) => {
  expect(await whats({ [path]: text })).toEqual(expected);
});

test("a Python step is left out by `pass`, and a condition is made false in Python's words", async () => {
  const { probes } = await find({ "a.py": "if a:\n    f()\n" });
  expect(probes.slice(0, 2).map(({ text }) => text())).toEqual(["if False and (a):\n    f()\n", "if a:\n    pass\n"]);
});

test.each([
  ["a();\nb();\n", "b();\n", ["the code removed at the top is put back"]],
  ["a();\n", "a();\nfunction f() { return 1; }\n", ["2 is returned in place of 1", "line 2 is undone"]],
  ["a();\n\n", "a();\nfunction f() { return 1; }\n", ["2 is returned in place of 1", "line 2 is undone"]],
  ["class A {\n}\n", "class A {\nf() { return 1; }\n}\n", ["2 is returned in place of 1", "line 2 is undone"]],
  ["function f() {\n}\n", "function f() {\nreturn 1;\n}\n", ["line 2 is undone", "2 is returned in place of 1"]],
  [
    "x = [a < b];\n",
    "x = [a < b, c === d];\n",
    ["line 1 is undone", "=== becomes !== in c === d", "< becomes <= in a < b"],
  ],
])("from %j to %j, what tells most comes first", async (before, after, expected) => {
  expect(await whats({ "a.js": after }, { "a.js": before })).toEqual(expected);
});

test("an undo that would leave a Python block empty is no probe, and a file with a fault of its own is still probed", async () => {
  expect(await whats({ "a.py": "if a:\n    # Why.\n    b = 1\n" }, { "a.py": "if a:\n    # Why.\n" })).toEqual([]);
  expect(await whats({ "a.js": "x = a < b;\nlet let let;" })).toEqual(["< becomes <= in a < b"]);
});

test.each([
  [
    "a.ts",
    "class A { b = f(a); }\n",
    "interface I {}\nclass A { private readonly b?: B = f(a!); }\nexport type { I };\n",
  ],
  ["a.js", "x = a + b;\n", "x = (a + b);\n"],
  ["a.js", "export { a };\n", "export { a, b };\nexport * from 'c';\n"],
  ["a.js", "x = `a\nb`; f(c);\n", "x = `a\nb`; f(c) // Why.\n"],
  ["a.js", "x = `a\nb`;\nf(c);\ny = `\n`;\n", "x = `a\nb`;\nf( c );\ny = `\n`;\n"],
  ["a.js", "f(\n  a,\n  b);\n", "f(\n  a,\n    b );\n"],
  ["a.js", "x = `a`;\n", "x  =  `a`;\n"],
  ["a.js", "x =\n`a\n`;\n", "x =\n `a\n`;\n"],
  ["a.js", "f = a => a;\n", "f = (a) => a;\n"],
  ["a.ts", "class A { b; }\n", "class A { b?; }\n"],
  ["a.py", "def f():\n    a = 1\n", 'def f():\n    r"""Why."""\n    a = 1\nif TYPE_CHECKING:\n    f()\n'],
  ["a.rs", "fn f() {}\n", "fn f() -> u8 {}\n"],
  ["a.js", "x = a;\n", "x = (a);\n"],
  ["a.py", "a = 1\n", "'''Why.'''\n__all__ = ['a']\nif typing.TYPE_CHECKING:\n    f()\na = 1\n"],
  ["a.rs", "fn f() {}\n", "mod ab;\npub mod cd;\n#[must_use]\npub fn f() {}\n"],
])("in %s, %j to %j changes no code", async (path, before, after) => {
  expect(await whats({ [path]: after }, { [path]: before })).toEqual([]);
});

test.each([
  ["a.js", "x = a * b + c;\n", "x = a * (b + c);\n"],
  ["a.js", "x = a;\n", "x = a[0];\n"],
  ["a.js", "x = `a\nb`;\n", "x = `a\nc`;\n"],
  ["a.js", "x = `a\nb\nc`;\n", "x = `a\nb \nc`;\n"],
  ["a.js", "x = `a\n`;\n", "x = `a\n `;\n"],
  ["a.js", "x = 'mod a;';\n", "x = 'mod b;';\n"],
  ["a.py", "x = 1\n", "x = 1\n'''A value.'''\n"],
  ["a.py", "x = 1\n", "'A value.'\nx = 1\n"],
  ["a.py", "x = a\n", "x = a[0]\n"],
  ["a.py", "f(__all__)\n", "f(__all__.a)\n"],
  ["a.rs", "fn f() { g(); }\n", "fn f() { g()?; }\n"],
])("in %s, %j to %j changes code", async (path, before, after) => {
  expect(await whats({ [path]: after }, { [path]: before })).toContainEqual(expect.stringMatching(/undone$/));
});

test("an undo is no probe if it would indent Python's statements unevenly, and is one if only a comment is", async () => {
  const file = (indent: string, more = "") => `if a:\n${indent}b = 1\n# Keep.\n${indent}c = 1${more}\n`;
  expect(await whats({ "a.py": file("  ", "0") }, { "a.py": file("    ") })).toEqual([]);
  const commented = "if a:\n    b = 1\n      # Why.\n    c = 1\n";
  expect(await whats({ "a.py": "if a:\n    b = 1\n    c = 2\n" }, { "a.py": commented })).toEqual(["line 3 is undone"]);
});

test("each hunk's best probe comes before any hunk's second", async () => {
  const file = (one: string, two: string) => `${one}\nkeep();\n${two}\n`;
  const edits = { "a.js": file("x = a < b && c;", "y = d > e;"), "b.js": "z = f === g;\n" };
  expect((await whats(edits, { "a.js": file("x = 1;", "y = 1;") })).slice(0, 7)).toEqual([
    "line 1 is undone",
    "line 3 is undone",
    "c is dropped from a < b && c",
    "=== becomes !== in f === g",
    "a < b is dropped from a < b && c",
    "> becomes >= in d > e",
    "< becomes <= in a < b",
  ]);
});

test("several lines are put back as they were", async () => {
  const { probes } = await find({ "a.js": "a();\n" }, { "a.js": "a();\nb();\nc();\n" });
  expect(probes.map(({ text }) => text())).toEqual(["a();\nb();\nc();\n"]);
});

test("a file in which over two thousand lines changed is undone as one", async () => {
  const lines = (comment: string) => `// ${comment}\n`.repeat(1001);
  const file = (n: number, comment: string) => `a(${n});\nkeep();\n${lines(comment)}`;
  expect(await whats({ "a.js": file(1, "new") }, { "a.js": file(0, "old") })).toEqual(["lines 1-1003 are undone"]);
});

test("code that is generated, is no part of the program, is gone or is a link is not probed", async () => {
  const probed = async (paths: string) =>
    (await find(Object.fromEntries(paths.split(" ").map((path) => [path, "x = a < b;"])))).probes.map(
      ({ path }) => path,
    );
  expect(
    await probed(
      "vendor/a.js a/dist/a.js a.min.js a.d.ts a.d.mts doc/a.js example/a.js bench/a.js benchmark/a.js a.config.ts a.json",
    ),
  ).toEqual([]);
  const own = "myvendor/a.js a.min.jsx src/docs/a.js a.config.old.js";
  expect(await probed(own)).toEqual(own.split(" "));
  expect(await whats({ "a.js": null, "b.js": link("a < b") }, { "a.js": "f();" })).toEqual([]);
});

test("there are a hundred probes and twenty literals at most, each literal once", async () => {
  const numbers = Array.from({ length: 35 }, (_, index) => index + 10);
  const code = [10, ...numbers].map((n) => `if (a === ${n}) {}\n`).join("");
  const { probes, literals } = await find({ "a.js": code, "b.js": "x = a < b;", "a.test.js": `f(${numbers});` });
  expect([probes.length, literals.map(({ literal }) => Number(literal))]).toEqual([100, numbers.slice(0, 20)]);
});

test.each([
  ["a.js", "x = a != 10;", "f(10n)", true],
  ["a.js", "while (has(1.5)) {}", "f(1.5)", true],
  ["a.js", `x = a === 'it\\'s';`, `f("it's")`, true],
  ["a.js", 'x = a === "strings";', 'f("strings")', true],
  ["a.js", "x = a >= 42;", "f(42)", false],
  ["a.js", "x = a === 1.0 || a === ' ';", "f(1.0, ' ')", false],
  ["a.js", "if (f(() => { g(42); })) {}", "f(42)", false],
  ["a.js", "switch (a) { case b: g(42); }", "f(42)", false],
  ["a.js", "x = a === '[\"0\"]';", "f('0', 2)", false],
  ["a.js", "a = 42;", "f(42)", false],
  ["a.js", "x = a === 0xfn;", "f(0xf)", true],
  ["a.rs", 'fn f() { if a == "abc" {} }', 'f("abc")', true],
  ["a.js", "x = a === 42;", "f(43)", false],
  ["a.py", "x = b if has(rb'abc') else c", "f('abc')", true],
  ["a.py", "x = 42 if a else 42", "f(42)", false],
  ["a.rs", "fn f() { if a == 42i32 {} }", "f(42)", true],
  ["a.rs", 'fn f() { if a == r##"abc"## {} }', 'f("abc")', true],
])("in %s, %j shares a literal with the test %j: %s", async (path, code, testCode, shared) => {
  expect((await find({ [path]: code, "a.test.js": testCode })).literals).toHaveLength(Number(shared));
});
