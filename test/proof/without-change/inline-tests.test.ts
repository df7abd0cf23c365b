import { describe, expect, test } from "vitest";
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
