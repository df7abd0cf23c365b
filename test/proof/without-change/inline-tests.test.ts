import { describe, expect, test } from "vitest";
import { link } from "../guard/support.ts";
import { laidOver } from "./support.ts";

/** The text without its layout. */
const words = (text: string): string => text.trim().replace(/\s+/g, " ");
const merged = async (path: string, before: string, after: string): Promise<string> =>
  words((await laidOver({ [path]: before }, { [path]: after }))[path] ?? "");

describe("Rust", () => {
  const [BUG, FIX] = ["pub fn add() -> u8 { 0 }\n", "pub fn add() -> u8 { 1 }\n"];
  const tests = (body: string): string =>
    `#[cfg(test)]\nmod tests {\n  use super::*;\n  #[test]\n  fn adds() { ${body} }\n}\n`;
  const docs = (code: string): string => `/// Adds.\n/// \`\`\`\n/// ${code}\n/// \`\`\`\n`;

  test.each([
    ["a first test module", "", tests("add();")],
    ["a changed test module", tests(""), tests("add();")],
    ["a lone test", "", "#[tokio::test]\nasync fn adds() {}"],
    ["a removed test", tests(""), ""],
  ])("the old code gets %s", async (_, before, after) => {
    expect(await merged("src/lib.rs", BUG + before, FIX + after)).toBe(words(BUG + after));
  });

  test("a change to the code alone takes nothing", async () => {
    const file = (code: string) => ({ "src/lib.rs": docs("add();") + code + tests("") });
    expect(await laidOver(file(BUG), file(FIX))).toEqual({});
  });

  test("tests are found inside modules and impl blocks", async () => {
    const file = (code: string, more: string): string => `mod inner { impl A { ${code} ${more} } }`;
    const helper = "#[cfg(test)] fn sample() {}";
    expect(await merged("src/lib.rs", file(BUG, ""), file(FIX, helper))).toBe(words(file(BUG, helper)));
  });

  const ONE = "#[test] fn one() {}";
  const HELPER = "#[cfg(test)] fn sample() {}";
  test.each([
    ["after what it follows", `${BUG}fn last() {}`, `${FIX}${ONE} fn last() {}`, `${BUG}${ONE} fn last() {}`],
    ["at the end of a module that had nothing", "mod a { }", `mod a { fn new() {} ${ONE} }`, `mod a { ${ONE} }`],
    [
      "inside the new modules that hold it",
      BUG,
      `${BUG}mod a { fn new() {} mod b { ${ONE} ${HELPER} } }`,
      `${BUG}#[cfg(test)] mod a { #[cfg(test)] mod b { ${ONE} ${HELPER} } }`,
    ],
    ["nowhere, from a new impl block", BUG, `${BUG}${ONE} impl A { ${HELPER} } mod a { fn b() {} }`, BUG + ONE],
    [
      "in the module with its condition",
      "#[cfg(unix)] mod a { } #[cfg(windows)] mod a { }",
      `#[cfg(windows)] #[allow(x)] mod a { ${ONE} }`,
      `#[cfg(unix)] mod a { } #[cfg(windows)] mod a { ${ONE} }`,
    ],
    [
      "in the impl block of its trait",
      "impl X for A { } impl Y for A { }",
      `impl Y for A { ${HELPER} }`,
      `impl X for A { } impl Y for A { ${HELPER} }`,
    ],
    ["after the macro call that it follows", "a!(); b!(); c!();", `b!(); ${ONE}`, `a!(); b!(); ${ONE} c!();`],
  ])("a new test goes %s", async (_, before, after, expected) => {
    expect(await merged("src/lib.rs", before, after)).toBe(words(expected));
  });

  test("a test that was only formatted takes nothing", async () => {
    expect(await laidOver({ "src/lib.rs": BUG + ONE }, { "src/lib.rs": FIX + ONE.replace(" fn", "\nfn") })).toEqual({});
  });

  test("no import comes that would stand in for the old code, or that the old code has", async () => {
    const uses = "#[test] fn one() { add(old, sample, helper); }";
    const after = `use fixed::{add, old, sample};\n#[cfg(test)] use a::helper;\n${uses}`;
    expect(await merged("src/lib.rs", `use a::old;\n${BUG}${HELPER}`, after)).toBe(
      words(`use a::old; #[cfg(test)] use fixed::sample; ${BUG} #[cfg(test)] use a::helper; ${uses}`),
    );
  });

  const exactly = async (before: string, after: string) =>
    (await laidOver({ "src/lib.rs": before }, { "src/lib.rs": after }))["src/lib.rs"];

  test("a doctest takes the place of all the old docs of its item, wherever that stands", async () => {
    const file = (own: string, code: string) => `fn first() {}\nimpl A {\n${own.replace(/^(?=.)/gm, "  ")}  ${code}}\n`;
    expect(await exactly(file(docs("old();"), BUG), file(docs("add();"), FIX))).toBe(file(docs("add();"), BUG));
    expect(await exactly(`fn a() {}\n${BUG}`, `fn a() {}\n${docs("add();")}${FIX}`)).toBe(
      `fn a() {}\n${docs("add();")}${BUG}`,
    );
  });

  test("the crate's own doctest is laid over its old one", async () => {
    const file = (example: string, code: string) =>
      `#![no_std]\n//!\`\`\`\n//! ${example}\n//!\`\`\`\n${code}mod a {\n//! Inner.\n}\n`;
    expect(await exactly(file("old();", BUG), file("add();", FIX))).toBe(file("add();", BUG));
  });

  test("an example whose spaces changed is another, unless only its indentation did", async () => {
    const indented = docs("f(a b);").replaceAll("///", "    ///");
    expect(await exactly(docs("f(a b);") + BUG, indented + FIX)).toBeUndefined();
    expect(await exactly(docs("f(a b);") + BUG, docs("f(ab);") + FIX)).toBe(docs("f(ab);") + BUG);
  });

  test.each([
    ["src/main.rs", "src/carts.rs"],
    ["src/shop.rs", "src/shop/carts/mod.rs"],
  ])("a module for tests that %s declares is found in %s", async (parent, path) => {
    expect(await laidOver({ [parent]: "#[cfg(test)] mod carts;", [path]: BUG }, { [path]: FIX })).toEqual({
      [path]: FIX,
    });
  });

  test("a file that says it is for tests is taken whole, and its deletion too", async () => {
    const own = `//! Samples.\n#![cfg(test)]\n${FIX}`;
    expect(await laidOver({}, { "src/carts.rs": own })).toEqual({ "src/carts.rs": own });
    expect(await laidOver({ "src/carts.rs": own }, { "src/carts.rs": null })).toEqual({ "src/carts.rs": null });
    expect(await laidOver({ "src/carts.rs": BUG }, { "src/carts.rs": `// #![cfg(test)]\n${FIX}` })).toEqual({});
  });

  test.each(["src/main.rs", "src/bin/tool.rs"])("the root %s is no module, and gets a `main`", async (path) => {
    const base = { "src/lib.rs": "#[cfg(test)] mod main;", "src/bin/mod.rs": "#[cfg(test)] mod tool;" };
    const found = await laidOver(base, { [path]: FIX + ONE });
    expect([Object.keys(found), words(found[path])]).toEqual([[path], `${ONE} fn main() {}`]);
  });

  test("a root that was there keeps its own `main`", async () => {
    expect(await merged("src/main.rs", BUG, FIX + ONE)).toBe(words(BUG + ONE));
  });

  test("a file that was there, but led to by no `mod` line, gets none: that line may be the fix", async () => {
    const found = await laidOver(
      { "src/lib.rs": "", "src/a.rs": BUG },
      { "src/lib.rs": "mod a;", "src/a.rs": BUG + ONE },
    );
    expect(Object.keys(found)).toEqual(["src/a.rs"]);
  });

  test("a new module for tests is declared once, in a parent that is taken whole", async () => {
    const edits = { "src/carts/mod.rs": "#![cfg(test)]\nmod more;", "src/carts/more.rs": FIX };
    expect(await laidOver({}, edits)).toEqual(edits);
  });

  test("a folder that became a module keeps its old place", async () => {
    const found = await laidOver({ "src/a/mod.rs": BUG }, { "src/a/mod.rs": null, "src/a.rs": FIX + ONE });
    expect([Object.keys(found), words(found["src/a/mod.rs"])]).toEqual([["src/a/mod.rs"], words(BUG + ONE)]);
  });

  test("a new file in a module that became a folder is declared in that module's old place", async () => {
    const edits = { "src/a.rs": null, "src/a/mod.rs": `mod b;\n${FIX}`, "src/a/b.rs": ONE };
    const found = await laidOver({ "src/a.rs": BUG }, edits);
    expect(words(found["src/a.rs"])).toBe(words(`${BUG} #[allow(missing_docs, unused)] mod b;`));
  });

  test("a README that the crate takes for its docs is a test", async () => {
    const base = { "shop/src/lib.rs": '#![doc = include_str!("../README.md")]' };
    expect(await laidOver(base, { "shop/README.md": "new" })).toEqual({ "shop/README.md": "new" });
  });

  test("a new import that the tests use comes with them", async () => {
    const after = `use std::{collections::HashMap, fs};\n${FIX}${tests("HashMap::new();")}`;
    expect(await merged("src/lib.rs", BUG, after)).toBe(
      words(`${BUG} #[cfg(test)] use std::collections::HashMap; ${tests("HashMap::new();")}`),
    );
  });

  test("a doctest goes on the old item, or on a stand-in for a new one", async () => {
    expect(await merged("src/lib.rs", `/// Adds.\n${BUG}`, docs("add();") + FIX)).toBe(words(docs("add();") + BUG));
    expect(await merged("src/lib.rs", BUG, `${BUG}${docs("sub();")}pub fn sub() {}`)).toBe(
      words(`${BUG}${docs("sub();")}#[cfg(doctest)] struct Example2;`),
    );
  });

  test("a new file has only its tests, and the `mod` lines that lead to it", async () => {
    const edits = {
      "src/lib.rs": `pub mod math;\n${FIX}`,
      "src/math/mod.rs": `mod sum;\n${FIX}`,
      "src/math/sum.rs": FIX + tests("add();"),
    };
    const found = await laidOver({ "src/lib.rs": BUG }, edits);
    expect(words(found["src/math/sum.rs"])).toBe(words(tests("add();")));
    expect(words(found["src/math/mod.rs"])).toBe("#[allow(missing_docs, unused)] mod sum;");
    expect(words(found["src/lib.rs"])).toBe(words(`${BUG} #[allow(missing_docs, unused)] pub mod math;`));
  });

  test("a module that is compiled only for tests is taken whole, whatever its name", async () => {
    const edits = { "src/lib.rs": `${FIX}#[cfg(test)]\nmod carts;`, "src/carts.rs": "pub fn sample() {}" };
    const found = await laidOver({ "src/lib.rs": BUG }, edits);
    expect(found["src/carts.rs"]).toBe(edits["src/carts.rs"]);
    expect(words(found["src/lib.rs"])).toBe(words(`${BUG}#[cfg(test)]\nmod carts;`));
  });

  test("a public module named like a test is the program", async () => {
    const base = { "src/lib.rs": "pub mod test_runner;", "src/test_runner.rs": BUG };
    expect(await laidOver(base, { "src/test_runner.rs": FIX })).toEqual({});
  });

  test("a module that became a folder keeps its old place", async () => {
    const found = await laidOver(
      { "src/lib.rs": "mod a;", "src/a.rs": BUG },
      { "src/a.rs": null, "src/a/mod.rs": FIX + tests("") },
    );
    expect(Object.keys(found)).toEqual(["src/a.rs"]);
    expect(words(found["src/a.rs"])).toBe(words(BUG + tests("")));
  });

  test("a new crate gets its manifest and an empty root", async () => {
    const edits = { "Cargo.toml": '[package]\nname = "a"', "src/lib.rs": FIX, "tests/a.rs": "" };
    expect(await laidOver({}, edits)).toEqual({ ...edits, "src/lib.rs": "" });
  });
});

test("Vitest's in-source tests are laid over the old code, even when a check names the file", async () => {
  const tests = "if (import.meta.vitest) { it('adds', () => same(add(), 1)); }";
  const after = `import { same, other } from "./same.js";\nexport const add = () => 1;\n${tests}`;
  const found = await laidOver(
    { "src/add.ts": "export const add = () => 0;\n" },
    { "src/add.ts": after },
    "npx vitest run src/add.ts",
  );
  expect(words(found["src/add.ts"])).toBe(`export const add = () => 0; import { same } from "./same.js"; ${tests}`);
});

test("a new component's tests get a script around them, and an old one keeps its markup and its code", async () => {
  const tests = "if (import.meta.vitest) { it('adds', f); }";
  const file = (markup: string, code: string) => `<p>${markup}</p>\n<script>\n${code}\n</script>\n`;
  const after = file("new", `const a = 1;\nconst b = 1;\n${tests}`);
  const script = `<script lang="ts"> ${tests} </script>`;
  expect(words((await laidOver({}, { "src/A.vue": after }))["src/A.vue"])).toBe(script);
  expect(await merged("src/A.svelte", "<p>old</p>\n", after)).toBe(`<p>old</p> ${script}`);
  expect(await merged("src/A.vue", file("old", ""), file("new", `import { f } from "f";\n${tests}`))).toBe(
    words(file("old", `import { f } from "f"; ${tests}`)),
  );
  expect(await merged("src/A.vue", file("old", "f();\nconst a = 0;\ng();"), after)).toBe(
    words(file("old", `f(); const a = 0; g(); ${tests}`)),
  );
});

test("a deleted file keeps its old tests, and a link is not read as code", async () => {
  const tests = "#[test] fn one() {}";
  expect(await laidOver({ "src/a.rs": tests }, { "src/a.rs": null, "src/b.rs": link(`\n${tests}`) })).toEqual({});
});

describe("Python", () => {
  const add = (docs: string, result: number): string =>
    `class A:\n    def add(self):\n${docs}        return ${result}\n`;
  const example = (result: number): string =>
    `        """Adds.\n\n        >>> A().add()\n        ${result}\n        """\n`;

  test.each([
    ["no docstring", ""],
    ["another example", example(0)],
  ])("a doctest goes on the old function, which had %s", async (_, docs) => {
    expect(await laidOver({ "a.py": add(docs, 0) }, { "a.py": add(example(1), 1) })).toEqual({
      "a.py": add(example(1), 0),
    });
  });

  test.each([
    [
      "a function on one line",
      "def f(): return 0\n",
      'def f():\n    ">>> f()"\n    return 1\n',
      'def f(): ">>> f()"; return 0\n',
    ],
    ["the module", "a = 0\n", '""">>> a"""\na = 1\n', '""">>> a"""\na = 0\n'],
    ["an empty module", "", '""">>> a"""\na = 1\n', '""">>> a"""\n'],
    ["a function that lost its own", 'def f():\n    ">>> f()"\n', "def f():\n    return 1\n", 'def f():\n    ""\n'],
    [
      "a setter, and not its getter",
      "def a(): get\n@a.setter\ndef a():\n    old\n",
      'def a(): get\n@a.setter\ndef a():\n    ">>> a"\n    new\n',
      'def a(): get\n@a.setter\ndef a():\n    ">>> a"\n    old\n',
    ],
  ])("the doctests go on %s", async (_, before, after, expected) => {
    expect(await laidOver({ "a.py": before }, { "a.py": after })).toEqual({ "a.py": expected });
  });

  test("new words after an example take nothing", async () => {
    const file = (prose: string, result: number) => ({
      "a.py": add(`        """>>> f()\n  \n        ${prose}"""\n`, result),
    });
    expect(await laidOver(file("Old.", 0), file("New.", 1))).toEqual({});
  });

  test("a new test and a new example come together", async () => {
    const tests = "def test_add():\n    assert 1\n";
    expect(await merged("a.py", add("", 0), add(example(1), 1) + tests)).toBe(words(add(example(1), 0) + tests));
  });

  test("a test that has an example of its own is laid over once", async () => {
    const tests = 'def test_add():\n    ">>> f()"\n    assert 1\n';
    expect(await merged("a.py", add("", 0), add("", 1) + tests)).toBe(words(add("", 0) + tests));
  });

  test("a package that became a module keeps its old place", async () => {
    const found = await laidOver(
      { "a/__init__.py": add("", 0) },
      { "a/__init__.py": null, "a.py": add(example(1), 1) },
    );
    expect(found).toEqual({ "a/__init__.py": add(example(1), 0) });
  });

  test("a module beside a package of its name keeps its own code", async () => {
    const base = { "a/__init__.py": add("", 0), "a.py": "" };
    expect(await laidOver(base, { "a/__init__.py": add(example(1), 1) })).toEqual({
      "a/__init__.py": add(example(1), 0),
    });
  });

  test("a new function's doctest goes on a stand-in, before the file runs its tests", async () => {
    const main = 'if __name__ == "__main__":\n    doctest.testmod()\n';
    const found = await merged("a.py", main, `def sub():\n    """\n    >>> sub()\n    """\n    return 1\n${main}`);
    expect(found).toBe(words(`def _example_1(): """ >>> sub() """ ${main}`));
  });

  test("tests in the program's own file are laid over its old code", async () => {
    const tests = "def test_add():\n    assert A().add() == 1\n";
    const found = await laidOver({ "a.py": add("", 0) }, { "a.py": add("", 1) + tests }, "pytest a.py");
    expect(words(found["a.py"])).toBe(words(add("", 0) + tests));
  });

  test("a page with examples is a test when a check runs Python's", async () => {
    const edits = { "a.py": "new", "guide.md": ">>> add()\n1\n" };
    expect(await laidOver({ "a.py": "" }, edits, "python -m doctest guide.md")).toEqual({
      "guide.md": edits["guide.md"],
    });
    expect(await laidOver({ "a.py": "" }, edits, "npm test")).toEqual({});
  });
});

test("a file that cannot be parsed stays as it was", async () => {
  expect(await laidOver({ "src/lib.rs": "" }, { "src/lib.rs": "#[test] fn a() {}\0" })).toEqual({});
});
