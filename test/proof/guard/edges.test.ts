// Edits that stand just on one side of what the guard lets through. In each text, «old¦new» is the edit.

import { describe, expect, test } from "vitest";
import { type Files, filesAt, guarded, guardedPaths, scripts } from "./support.ts";

const EDIT = /«(.*?)¦(.*?)»/gs;
const versions = (path: string, text: string): [Files, Files] => [
  { [path]: text.replace(EDIT, "$1") },
  { [path]: text.replace(EDIT, "$2") },
];

function describeEdits(path: string, edits: { free: Files; guarded: Files }, others: Files = {}): void {
  const pathsFor = (text: string): Promise<string[]> => {
    const [before, after] = versions(path, text);
    return guardedPaths({ ...others, ...before }, after);
  };
  describe(`in ${path},`, () => {
    for (const [what, text] of Object.entries(edits.free))
      test(`${what} needs no accepting`, async () => expect(await pathsFor(text)).toEqual([]));
    for (const [what, text] of Object.entries(edits.guarded))
      test(`${what} is guarded`, async () => expect(await pathsFor(text)).toEqual([path]));
  });
}

const entry = (name: string, value: string): string => `exports[\`${name}\`] = \`${value}\`;\n`;
describeEdits("test/a.snap", {
  free: {
    "a new entry with an escape between $ and {": `${entry("a", "1")}«¦${entry("b", "$\\\\{")}»`,
    "a new entry whose name has two lines": `${entry("a\nb 1", "1")}«¦${entry("c\nd 1", "1")}»`,
  },
  guarded: {
    "a change to one of two entries whose names have two lines": entry("a\nb 1", "«1¦2»") + entry("c\nd 1", "1"),
    "a change to one of two entries whose names hold code": entry("\\`] = a", "«1¦2»") + entry("\\`] = b", "1"),
    "a new entry that runs code": `${entry("a", "1")}«¦${entry("b", ["$", "{f()}``"].join(""))}»`,
  },
});

describeEdits("test/cases.json", {
  free: { "a new layout for a single case": '{«¦ »"want": 1}', "a case that is null": "[«¦null, »1]" },
  guarded: {},
});

const OLD = 'it("old", () => { assert(a); });\n';
const before = (step: string): string => `it("old", () => { var got = f(); «¦${step}»\nassert(got); });`;
const keyed = (rows: string): string =>
  `const rows = { ${rows} };\nfor (const row of Object.values(rows)) assert(row);`;

describeEdits("a.test.ts", {
  free: {
    "replacing the exit of a fake process": `${OLD}«¦it("new", () => { fake.process.exit = f; });»`,
    "a default in an assertion's own callback": before("assert(all.every(([n = 1]) => n));"),
    "a new enum": before("enum Own { A = 1 }"),
    "counting in a variable of its own": before("{ let own = 0; assert(own++); }"),
    "naming a function that changes state, without a call": before("assert(wrap(lib.reset).size());"),
    "repeating an assertion earlier": 'it("old", () => { «¦assert(a); »fix(); assert(a); });',
    "a call to a check of the file, with a $ in its name": `function $check() { assert(1); }\n${before("$check();")}`,
    "taking two values, of which a new test uses one": `${OLD}«¦const { made, spare } = make(); it("new", () => made);»`,
    "handing a function to a call": 'function add() {}\nit("old", () => { «¦assert(f(add));» assert(add); });',
    "handing a module to a call": 'const lib = require("lib");\nit("old", () => { «¦assert(f(lib));» assert(lib); });',
    "a row whose name differs by an apostrophe": keyed('"its": 1«¦, "it\'s": 2»'),
    "adding 2,000 rows": `it.each([1«¦${", 2".repeat(2000)}»])("a", f);`,
  },
  guarded: {
    "a new test at the start in place of the last": `«¦it("new", f);»\n${OLD}«it("last", f);¦»`,
    "changing the prototype of what a call gives": `${OLD}«¦it("new", () => { require("a").prototype.b = f; });»`,
    "changing an import that is named $": `import $ from "a";\n${OLD}«¦it("new", () => { $.ajax = f; });»`,
    "an import for its effects, whatever its name": `«¦import "use std";»\n${OLD}`,
    "storing a value of its own in the test": before("{ const own = 1; assert((this.size = own)); }"),
    "setting a variable from a list whose name starts like a keyword": before("for (got of constants) assert(got);"),
    "setting a variable from a list whose name ends like a keyword": before("for (got of wallet) assert(got);"),
    "handing a script's variable to a call in a loop":
      "const a = f();\nfor (const n of b) { «¦assert(g(a));» }\nassert(a);",
    "a row that replaces one which was given by name alone": keyed("first«¦, first: 2»"),
    "adding more than 2,000 rows": `it.each([1«¦${", 2".repeat(2001)}»])("a", f);`,
  },
});

const beforeAssert = (step: string): string => `def test_old():\n    got = f()\n«¦    ${step}\n»    assert got\n`;
const looped = (rows: string): string => `rows = ${rows}\ndef test_old():\n    for n in rows: assert n\n`;

describeEdits("test_a.py", {
  free: {
    "an assertion in each branch": beforeAssert("if a: assert 1\n    else: assert 2"),
    "a variable of the environment, set by a new test": "import os\n«¦def test_new(): os.environ['A'] = '1'\n»",
    "a generator of its own": "def test_old():\n    assert a\n«¦    def own(): yield 1\n»",
    "a method that is named like a variable of the function that makes the base class":
      "def base():\n    other = 1\nclass TestA(base()):\n    def test_old(self): assert a\n«¦    def other(self): ...\n»",
  },
  guarded: {
    "a yield before an assertion": beforeAssert("own = yield"),
    "a yield at the end, after which a call runs none of the test": "def test_old():\n    assert a\n«¦    yield\n»",
    "a docstring that runs code": beforeAssert('f"""{fix()}"""'),
    "a string that holds three quotes and runs code": beforeAssert("f\"'''{fix()}\""),
    "a step beside an assertion in a `with`": beforeAssert("with open(a):\n        fix()\n        assert 1"),
    "a call on something whose name ends in self": `def recheck(): assert 1\n${beforeAssert("reself.check()")}`,
    "a condition on the rows": looped("[n for n in ALL«¦ if n»]"),
    "one more row that is taken away": looped("ALL - {1«¦, 2»}"),
    "one more element for a function that makes the rows": looped("without([1«¦, 2»])"),
    "one more element without brackets": "def test_old():\n    for n in 1, 2«¦, 3»: assert n\n",
    "one more element of a list that a loop only sets": "rows = [1«¦, 2»]\nfor rows in other: assert 1\n",
  },
});

describeEdits("a_test.go", {
  free: {
    "printing a variable in an assertion":
      "package a\nfunc TestOld(t *testing.T) {\ngot := f()\n«¦t.Log(fmt.Sprint(got))»\nt.Fatal(got)\n}\n",
  },
  guarded: {
    "a change of state before a helper's subtests":
      'package a\nfunc cases(t *testing.T) {\n«¦own := reset()»\nt.Run("a", func(t *testing.T) {})\n}\n',
  },
});

const RUST_TEST = "#[test]\nfn old() { assert!(a); }\n";

describeEdits("tests/a.rs", {
  free: {
    "a call that is named like an exit": `${RUST_TEST}«¦#[test]\nfn new() { process::exit_code(); }»`,
    "allowing a lint in a helper": `«¦#[allow(unused)]»\nfn helper() {}\n${RUST_TEST}`,
    "an assertion in a block of its own": "#[test]\nfn old() { «¦{ assert!(b); }» assert!(a); }",
    "an assertion in an unsafe block": "#[test]\nfn old() { unsafe { «¦assert!(b);» assert!(a); } }",
  },
  guarded: { "taking an attribute from a helper": `«#[cfg(unix)]¦»\nfn helper() {}\n${RUST_TEST}` },
});

test.each([
  ["tests/a.rs", "#[test]\nfn old() { assert!(«a¦b») }"],
  ["a.test.js", `${"\n".repeat(99)}describe("s", () => { it«¦.skip»("old", f); it("other", f); });`],
])("the guard names the one test of %s that changed", async (path, text) => {
  expect(await guarded(...versions(path, text))).toMatchObject([{ tests: ["old"] }]);
});

const docs = (...lines: string[]): string => `${lines.map((line) => `/// ${line}\n`).join("")}fn add() {}\n`;
const testModule = (items: string): string => `#[cfg(test)]\nmod tests {\n${items}\n}\n`;

describeEdits("src/lib.rs", {
  free: {
    "removing a function of the code": `«fn spare() {}¦»\n${RUST_TEST}`,
    "removing a macro's call from the code": `«spare!(a);¦»\n${RUST_TEST}`,
    "an exit in a module of the code": `mod cli { «¦fn quit() { process::exit(1); }» }\n${testModule(RUST_TEST)}`,
    "a helper that is named like what another module's test calls": `${testModule("#[test]\nfn old() { add(); }")}#[cfg(test)]\nmod more { «¦fn add() {}» }`,
    "moving a test into a module": `«¦mod inner {»\n${RUST_TEST}«¦}»`,
    "no longer allowing a lint": `«#[allow(unused)]¦»\n${RUST_TEST}`,
    "a module's attribute that mentions a path": `«¦#[traced(path = "a")]»\nmod inner { ${RUST_TEST} }`,
    "a module's attribute that is named like a condition": `«¦#[my_cfg_attr(a, path = "b")]»\nmod inner { ${RUST_TEST} }`,
    "another order of cases": "#[rstest]\n#[case(«1¦2»)]\n#[case(«2¦1»)]\nfn old(n: u8) {}",
    "other brackets around a macro's tests": `proptest! «{¦(» ${RUST_TEST} «}¦);»`,
    "importing more in a list that renames": testModule(`use a::{b as add, c«¦, d»};\n#[test]\nfn old() { add(); }`),
    "removing a blank line from a doc test": docs("```", "«\n/// ¦»assert!(a);", "```"),
  },
  guarded: {
    "a condition that is named like a harmless attribute": `«¦#[cfg(doc)]»\n${RUST_TEST}`,
    "ignoring a test for a reason that mentions a case": `«¦#[ignore = "odd case"]»\n${RUST_TEST}`,
    "nesting a test in a function of the code": `«¦fn never() {»\n${RUST_TEST}«¦}»`,
    "changing the only test, whose mark has a path and spaces": "# [tokio::test]\nasync fn old() { «a¦b»(); }",
    "changing a test in a macro's round brackets": "proptest!(#[test] fn old(n in 0..9) { «a¦b»(); });",
    "changing a doc test that declares a function": docs("```", "fn main() {", "assert!(«a¦b»);", "}", "```"),
    "changing a doc test after prose that holds a fence": docs("Reads ```text", "```", "assert!(«a¦b»);", "```"),
    "changing a doc test after a line that holds a fence": docs("```", 'f("```");', "assert!(«a¦b»);", "```"),
    "commenting a doc test out": "«¦// »/// ```\n«¦// »/// assert!(a);\n«¦// »/// ```\nfn add() {}",
  },
});

describe("a Rust module whose tests are in a module of its own", () => {
  const base = { "src/lib.rs": "mod cart;", "src/cart.rs": "mod sums;", "src/cart/sums.rs": RUST_TEST };
  test("may not be unplugged", async () => {
    expect(await guardedPaths(base, { "src/lib.rs": "" })).toEqual(["src/lib.rs"]);
  });
  test("may move into its folder", async () => {
    expect(await guardedPaths(base, { "src/cart.rs": null, "src/cart/mod.rs": "mod sums;" })).toEqual([]);
  });
  test("is reported by the file of those tests, if that is deleted with it", async () => {
    const edits = { "src/lib.rs": "", "src/cart.rs": null, "src/cart/sums.rs": null };
    expect(await guardedPaths(base, edits)).toEqual(["src/cart/sums.rs"]);
  });
});

const block = (code: string): string => `if (import.meta.vitest) {\n${code}\n}\n`;

describeEdits("src/add.jsx", {
  free: {
    "fixing the code beside an old hook": `const a = «1¦2»;\n${block(`beforeEach(f);\n${OLD}`)}`,
    "fixing the code beside two blocks of tests": `const a = «1¦2»;\n${block(`beforeEach(f);\n${OLD}`)}${block(OLD)}`,
  },
  guarded: {
    "losing one of two equal tests": `f();\n${block(`${OLD}«${OLD}¦»`)}`,
    "changing a test between two pieces of markup": `f(<p>/*</p>);\n${block('it("old", () => «a¦b»());')}f(<p>*/</p>);`,
    "a hook in the first of two blocks": block(`«¦beforeEach(f);»\n${OLD}`) + block('it("other", f);'),
    "a focus in a new block before the old one": `«¦${block('it.only("new", f);')}»${block(OLD)}`,
    "a focus under another name": block(`${OLD}«¦const focus = it.only;»`),
    "changing when a suite is skipped": block(`(«a¦false» ? describe : describe.skip)("s", () => { ${OLD} });`),
  },
});

describeEdits(
  "build.gradle",
  {
    free: { "a change after a pattern that holds braces": "test { include(/{a\\{/) }\nversion = «1¦2»\n" },
    guarded: { "a change in a block with no space before it": "test{ «¦exclude 'a'» }\n" },
  },
  { "src/test/java/ATest.java": "" },
);

describeEdits(
  "vite.config.js",
  {
    free: { "quoting a key": 'export default { «test¦"test"»: { a: 1 } };' },
    guarded: { "joining two words": "export default { test: { a: «new A¦newA»() } };" },
  },
  { "a.test.js": "" },
);
describeEdits("pnpm-workspace.yaml.txt", { free: { "any setting": "«¦scriptShell: true»" }, guarded: {} });
describeEdits(
  "setup.cfg",
  { free: { "a section that is no tool's": "«¦[pytool:test]\na = 1\n»" }, guarded: {} },
  { "test_a.py": "" },
);

test.each([
  ["package.json", '{"scripts": «{"test": "a"}¦null»}', `${JSON.stringify({ scripts: { test: "a" } }, null, 2)}\n`],
  ["setup.cfg", "[metadata]\nname = a\n«¦[tool:pytest]\naddopts = --co\n»", "[metadata]\nname = a\n"],
])("%s is put back as it was (%#)", async (path, text, restored) => {
  const [old, now] = versions(path, text);
  expect(await guarded({ ...old, "test_a.py": "" }, now)).toMatchObject([{ restore: { text: restored } }]);
});

test("only a leading ! makes an exception in `guard`", async () => {
  expect(await guardedPaths({ "keep!": "" }, { "keep!": "x" }, { guard: ["keep!"] })).toEqual(["keep!"]);
});

describe("following checks", () => {
  const PATHS = ["a.js", "a.py", "a.sh", "docs/a.js", "docs/api/a.js", "sub/a.js"];
  const runBy = (checks: string[], more: Files = {}): Promise<string[]> =>
    guardedPaths({ ...filesAt(PATHS), ...more }, filesAt(PATHS, "changed"), { checks });

  test.each([
    ["cd docs && node a.js", ["docs/a.js"]],
    ['DIR=$(cd "my dir" && pwd)\nnode a.js\nOUT=$(cd "my out" && pwd)', ["a.js"]],
    ["uvx python@3.12 a.py", ["a.py"]],
    ["bash -Eeuo pipefail a.sh", ["a.sh"]],
    ["bash -O extglob a.sh", ["a.sh"]],
    ["pytest .", []],
  ])("%j runs %j", async (check, paths) => expect(await runBy([check])).toEqual(paths));

  test("a new file that would be run in place of one with an ending is guarded", async () => {
    expect(await guardedPaths({ "a.js": "" }, { a: "" }, { checks: ["node a"] })).toEqual(["a"]);
  });

  const SELF = '"$(dirname "$0")/walk.sh"';

  test("a script that calls itself from ever deeper folders is followed into each, and so is the next check", async () => {
    const walk = `node a.js\n${["missing", "docs", "api", "sub"].map((name) => `(cd ${name} && sh ${SELF})`).join("\n")}`;
    const files = { "walk.sh": walk, "package.json": scripts({ test: "python a.py" }) };
    expect(await runBy(["sh walk.sh", "npm test"], files)).toEqual(PATHS.filter((path) => path !== "a.sh"));
  });

  test("a script that calls itself is followed once, but no further, into a folder that the base lacks", async () => {
    const walk = `node ../a.js\npython ../../a.py\ncd build && sh ${SELF}`;
    expect(await runBy(["sh walk.sh"], { "walk.sh": walk })).toEqual(["a.js"]);
  });

  test("scripts are followed through a hundred levels, and no more", async () => {
    const chain = (last: number): Files =>
      Object.fromEntries(
        Array.from({ length: last + 1 }, (_, n) => [`${n}.sh`, n < last ? `sh ${n + 1}.sh` : "./a.sh"]),
      );
    expect(await runBy(["sh 0.sh"], chain(98))).toEqual(["a.sh"]);
    expect(await runBy(["sh 0.sh"], chain(99))).toEqual([]);
  });

  test("a script is followed once from a folder, however many ways lead to it", async () => {
    const files = { "1.sh": "sh 2.sh; sh 2.sh", "2.sh": "sh 3.sh", "3.sh": "" };
    const read: string[] = [];
    await guardedPaths(files, {}, { checks: ["sh 1.sh"], onRead: (path) => read.push(path) });
    expect(read.filter((path) => path === "3.sh")).toEqual(["3.sh"]);
  });

  test("a check is followed however many came before it", async () => {
    const earlier = Array.from({ length: 120 }, (_, n) => `echo ${n}`);
    expect(await runBy([...earlier, "node a.js"])).toEqual(["a.js"]);
  });
});
