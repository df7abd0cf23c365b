import { describe, expect, test } from "vitest";
import { findProbes } from "../../../src/proof/probes/find-probes.ts";
import { type Edits, type Files, inputFor } from "../guard/support.ts";

const find = (base: Files, edits: Edits) => findProbes(inputFor(base, edits));
const probesOf = async (path: string, before: string, after: string) =>
  (await find({ [path]: before }, { [path]: after })).probes;
const whats = async (path: string, before: string, after: string) =>
  (await probesOf(path, before, after)).map(({ what }) => what);

describe("undoing", () => {
  test("each half of a fix is undone on its own, before any mutation", async () => {
    const file = (low: string, high: string): string => `function f(n) {\n  a(${low});\n  b();\n  c(${high});\n}\n`;
    const probes = await probesOf("src/a.js", file("0", "0"), file("n < 1", "n > 9"));
    expect(probes.slice(0, 2).map(({ text, ...probe }) => ({ ...probe, text: text() }))).toEqual([
      { path: "src/a.js", line: 2, what: "line 2 is undone", text: file("0", "n > 9") },
      { path: "src/a.js", line: 4, what: "line 4 is undone", text: file("n < 1", "0") },
    ]);
  });

  test("removed code is put back", async () => {
    const [probe] = await probesOf("a.py", "a()\nb()\nc()\n", "a()\nc()\n");
    expect([probe.what, probe.text()]).toEqual(["the code removed after line 1 is put back", "a()\nb()\nc()\n"]);
  });

  test("hunks that are valid only together are undone together", async () => {
    const found = await whats("a.js", "a();\nb();\n", "try {\na();\n} catch {}\nb();\n");
    expect(found.filter((what) => what.endsWith("undone"))).toEqual(["lines 1-3 are undone"]);
  });

  test.each([
    ["a.py", "if a:\n    b()\nc()\n", "if a:\n    b()\n    c()\n"],
    ["a.js", "const a = `\none\n`;\n", "const a = `\ntwo\n`;\n"],
    ["a.ts", "f(a ? b : c);\n", "f(a ? c : b);\n"],
    ["a.js", "f((a + b) * c);\n", "f(a + b * c);\n"],
    ["a.js", "f(a);\n", "f([a]);\n"],
    ["a.js", "f(a);\n", "f(a());\n"],
    ["a.rs", "fn f() {\nlet a: u8 = b as u8;\n}", "fn f() {\nlet a: u8 = b as u16 as u8;\n}"],
  ])("in %s, %j to %j is a change of code", async (path, before, after) => {
    expect((await whats(path, before, after))[0]).toMatch(/undone$/);
  });

  test.each([
    ["a comment", "a.js", "f(a < b);\n", "// why\nf(a < b); /* so */\n"],
    ["layout", "a.js", "f('a', b < c)\n", 'f(\n  "a",\n  b < c,\n);\n'],
    ["types", "a.ts", "function f(a) { return a; }\n", "type A = 1;\nfunction f<T>(a?: T): A { return a as A; }\n"],
    ["imports", "a.ts", 'import { a } from "a";\n', 'import { a, b } from "a";\nconst c = require("c");\n'],
    [
      "a docstring and hints",
      "a.py",
      "def f(a):\n    return a\n",
      'import os\ndef f(a: int) -> int:\n    """Why."""\n    return a\n',
    ],
    [
      "inline tests",
      "a.rs",
      "fn f() {}\n",
      "use a::b;\n/// Why.\n#[inline]\nfn f() {}\n#[test]\nfn t() { if a < b {} }\n",
    ],
    ["imports", "a.go", "package a\n", 'package a\n\nimport "os"\n'],
    ["a test", "a.test.js", "", "f(a < b);\n"],
    ["docs", "README.md", "", "a < b\n"],
  ])("a change of %s in %s has no probes", async (_, path, before, after) => {
    expect(await whats(path, before, after)).toEqual([]);
  });
});

describe("mutations", () => {
  test.each([
    [
      "a.js",
      "function f() { if (a < b && c) return true; }",
      "if (a < b) ",
      "a <= b",
      "a < b || c",
      "if (!(a < b && c))",
      "return false",
    ],
    [
      "a.py",
      "def f():\n    if a < b and c:\n        return True\n",
      "if a < b:",
      "a <= b",
      "a < b or c",
      "if not (a < b and c):",
      "return False",
    ],
    [
      "a.rs",
      "fn f() -> u8 { if a < b && c { g(); } 7 }",
      "if a < b {",
      "a <= b",
      "if false && (a < b && c)",
      "{ ; }",
      "} 8 }",
    ],
    [
      "a.go",
      "package a\nfunc f() int { if a < b && c { return 7 }; return d }",
      "if c {",
      "a <= b",
      "if !(a < b && c)",
      "return 8",
    ],
  ])("a new %s is mutated, and never undone", async (path, text, ...expected) => {
    const { probes } = await find({}, { [path]: text });
    for (const part of expected)
      expect(probes.map((probe) => probe.text())).toContainEqual(expect.stringContaining(part));
    expect(probes.filter(({ what }) => what.includes("undone"))).toEqual([]);
  });

  test("only changed lines are mutated", async () => {
    expect(await whats("a.js", "x = a < b;\ny = c;\n", "x = a < b;\ny = c > d;\n")).toEqual([
      "line 2 is undone",
      "`>` becomes `>=` in `c > d`",
    ]);
  });

  test("the first probes are spread over the files", async () => {
    const busy = Array.from({ length: 30 }, (_, n) => `x = a < ${n} && b;\nkeep(${n});\n`).join("");
    const { probes } = await find(
      { "a.js": busy.replaceAll("<", ">"), "z.js": "z = 1;\n" },
      { "a.js": busy, "z.js": "z = 2;\n" },
    );
    expect(probes.slice(0, 2).map(({ path }) => path)).toEqual(["a.js", "z.js"]);
  });
});

describe("literals", () => {
  test.each([
    ["a.js", 'if (name === "Zoë") f();', "a.test.js", "f('Zoë');", '"Zoë"'],
    ["a.js", "switch (n) { case 42: f(); }", "test/cases.json", '[{ "n": 42 }]', "42"],
    ["a.py", "x = 1 if n in (42,) else 2", "test_a.py", "assert f(42)", "42"],
    ["a.rs", "fn f() { match n { 4_2u8 => 1 } }", "tests/a.rs", "fn t() { assert_eq!(f(42), 1); }", "4_2u8"],
    ["a.go", 'package a; func f() { if s == "abc" {} }', "a_test.go", "package a; var s = `abc`", '"abc"'],
    ["a.js", `if (JSON.stringify(args) === '["abc",7]') f();`, "a.test.js", "f('abc', 7);", `'["abc",7]'`],
  ])("in %s, %j shares a literal with its test", async (path, code, test, testCode, literal) => {
    expect((await find({}, { [path]: `\n${code}`, [test]: testCode })).literals).toEqual([
      { path, line: 2, literal, test },
    ]);
  });

  test("a test that has no grammar is passed over", async () => {
    const edits = { "a.js": "if (n === 42) f();", "test/a.txt": "42", "test/a.json.txt": "42", "test/b.js": "f(42)" };
    expect((await find({}, edits)).literals).toMatchObject([{ test: "test/b.js" }]);
  });

  test("an inline test counts", async () => {
    const { literals } = await find({}, { "a.rs": "fn f() { if n == 42 {} }\n#[test]\nfn t() { f(42); }" });
    expect(literals).toEqual([{ path: "a.rs", line: 1, literal: "42", test: "a.rs" }]);
  });

  test.each([
    ["is trivial", {}, 'if (a === 0 || a === "" || a === -1 || typeof a === "string") f();'],
    ["is in no condition", {}, "if (a) { f(42); }"],
    ["was in the condition", { "a.js": "if (a > 42) f();" }, "if (a >= 42) f();"],
    ["was in the test", { "a.test.js": "f(42);" }, "if (a === 42) f();"],
  ])("a literal that %s is left out", async (_, base, code) => {
    expect((await find(base, { "a.js": code, "a.test.js": 'f(0, "", -1, 42, "string");' })).literals).toEqual([]);
  });
});

test("a huge change gives a bounded list, and a file that cannot be parsed gives none", async () => {
  const lines = (operator: string): string =>
    Array.from({ length: 1100 }, (_, n) => `x = a ${operator} ${n};\n`).join("");
  const { probes } = await find(
    { "a.js": lines(">") },
    { "a.js": lines("<"), "b.js": "a < b\0", "c.js": lines("<").repeat(300) },
  );
  expect(probes[0].what).toBe("lines 1-1100 are undone");
  expect(probes.length).toBeLessThanOrEqual(100);
  expect(new Set(probes.map(({ path }) => path))).toEqual(new Set(["a.js"]));
});
