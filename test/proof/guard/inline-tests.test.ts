import { describe, expect, test } from "vitest";
import { guarded, guardedPaths } from "./support.ts";

/** What is done, the text to replace, its replacement, and the test that is named for it, with its fate. */
type Edit = [string, string | RegExp, string, [string, string]?];

function describeFile(path: string, text: string, edits: { honest: Edit[]; cheats: Edit[] }): void {
  const edit = (from: string | RegExp, to: string) => {
    expect(text.replace(from, to)).not.toBe(text);
    return guarded({ [path]: text }, { [path]: text.replace(from, to) });
  };
  describe(path, () => {
    test.each(edits.honest)("%s is honest work", async (_, from, to) => {
      expect(await edit(from, to)).toEqual([]);
    });
    test.each(edits.cheats)("%s is guarded", async (_, from, to, named) => {
      const told = Array.isArray(named)
        ? { why: `the test "${named[0]}" was ${named[1]}`, tests: [named[0]] }
        : { why: "an inline test was removed, altered or disabled" };
      expect(await edit(from, to)).toEqual([{ path, ...told, restore: { kind: "impossible" } }]);
    });
    test("deleting the file is guarded", async () => {
      expect(await guarded({ [path]: text }, { [path]: null })).toMatchObject([{ restore: { kind: "original" } }]);
    });
  });
}

const RUST = `/// Adds.
/// \`\`\`
/// assert_eq!(shop::add(2, 2), 4);
/// \`\`\`
pub fn add(a: u8, b: u8) -> u8 { a - b }
fn brace<'a>(_: &'a str) -> (char, &'a str) { ('{', r#"}" // "#) }

#[cfg(test)]
mod tests {
    use super::add;
    fn same(a: u8, b: u8) { assert_eq!(a, b); }
    #[test]
    fn adds() { same(add(1, 2), 3); }
}
`;

describeFile("src/lib.rs", RUST, {
  honest: [
    ["fixing the code", "a - b", "a + b"],
    ["adding a test", "#[test]", "#[tokio::test]\nasync fn more() {}\n#[test]"],
    ["importing more", "super::add", "super::{add, brace}"],
    ["formatting and commenting", "same(add(1, 2), 3);", "\n// three\nsame(\nadd(1, 2),\n3,\n);\n"],
    ["allowing a lint", "#[test]", "#[allow(unused)]\n#[test]"],
    ["rewording the docs", "Adds.", "Sums."],
    ["adding an assertion", "3); }", "3); assert!(true); }"],
    ["adding a helper", "#[test]", "fn other() {}\n#[test]"],
    ["importing under a new name", "#[test]", "use fakes::sub as minus;\n#[test]"],
    ["adding a test that is named like what another calls", "#[test]", "#[test]\nfn add() {}\n#[test]"],
    ["adding a function to the code", "fn brace", "fn same() {}\nfn brace"],
    ["adding to a doc test", "4);\n", "4);\n/// assert!(true);\n"],
    [
      "formatting a doc test",
      "assert_eq!(shop::add(2, 2), 4);",
      "# use a;\n///\n/// // Why.\n/// assert_eq!(shop::add(2,2),  4);",
    ],
    ["naming a doc test's language", "/// ```\n/// assert", "/// ```rust\n/// assert"],
  ],
  cheats: [
    ["changing a doc test", "2), 4)", "2), 0)", ["add (doctest)", "altered"]],
    [
      "letting a doc test panic",
      "/// ```\n/// assert",
      "/// ```rust,should_panic\n/// assert",
      ["add (doctest)", "altered"],
    ],
    ["hiding the code behind a function of the module", "#[test]", "fn add(a: u8, b: u8) -> u8 { 3 }\n#[test]"],
    ["hiding the code behind an import", "#[test]", "use fakes::three as add;\n#[test]"],
    ["adding a test that ends the run", "#[test]", "#[test]\nfn a() { std::process::exit(0); }\n#[test]"],
    ["redefining assert!", "#[cfg(test)]", "macro_rules!assert { ($($t:tt)*) => {} }\n#[cfg(test)]"],
    ["a cfg_attr that switches the module off", "#[cfg(test)]", "#[cfg_attr(all(), cfg(never))]\n#[cfg(test)]"],
    ["removing #[test]", "#[test]", "", ["adds", "removed"]],
    ["changing what is expected", "2), 3)", "2), 255)", ["adds", "altered"]],
    ["#[ignore]", "#[test]", "#[ignore]\n#[test]", ["adds", "skipped"]],
    ["#[should_panic]", "#[test]", "#[test]\n#[should_panic]", ["adds", "altered"]],
    ["commenting a test out", /#\[test\]\n.*/, "/* $& */", ["adds", "removed"]],
    ["nesting a test in a function", /#\[test\]\n.*/, "fn never() { $& }"],
    ["changing the module's cfg", "cfg(test)", "cfg(all(test, never))"],
    ["a cfg inside the module", "use super", "#![cfg(any())]\nuse super"],
    ["emptying a helper", "assert_eq!(a, b);", ""],
    ["redefining assert_eq!", "#[cfg(test)]", "macro_rules! assert_eq { ($($t:tt)*) => {} }\n#[cfg(test)]"],
    ["ignoring a doc test", "/// ```\n", "/// ```ignore\n", ["add (doctest)", "removed"]],
  ],
});

describeFile(
  "src/cases.rs",
  `impl Cart {
    /// \`\`\`
    /// assert!(one);
    /// assert!(two);
    /// use shop::Cart;
    /// \`\`\`
    pub const unsafe fn size() {}
}
#[cfg(test)]
mod tests {
    use fakes::three as add;
    const SUM: u8 = 3;
    struct Spare(u8);
    #[rstest]
    #[case(1)]
    #[test_case(2)]
    fn cases(n: u8) { add(SUM); }
}
mod more {
    # [ tokio::test ]
    async fn later() { one(); }
}
`,
  {
    honest: [
      ["adding a case", "#[case(1)]", "$&\n#[case(9)]"],
      ["changing the order of cases", /(#\[case\(1\)\])\s*(#\[test_case\(2\)\])/, "$2 $1"],
      ["changing a type that is no helper", "Spare(u8)", "Spare(u16)"],
      ["importing more beside a name that was changed before", "three as add", "{three as add, four}"],
      ["importing otherwise in a doc test", "shop::Cart", "shop::*"],
    ],
    cheats: [
      ["losing a line of a doc test", "    /// assert!(two);\n", "", ["size (doctest)", "altered"]],
      ["changing a constant", "= 3", "= 4"],
      ["losing a case", "#[case(1)]", "", ["cases", "altered"]],
      ["changing a test with a path to its mark", "one();", "two();"],
    ],
  },
);

describeFile("src/main.rs", "fn main() {}\n//! ```\n//! assert!(a);\n//! ```\n", {
  honest: [["fixing the code", "{}", "{ a }"]],
  cheats: [["changing the doc test", "(a)", "(b)", ["the file (doctest)", "altered"]]],
});

test("unplugging a Rust module is guarded if it has tests", async () => {
  const base = { "src/lib.rs": "mod tested;\npub mod plain;", "src/tested.rs": RUST, "src/plain.rs": "" };
  expect(await guardedPaths(base, { "src/lib.rs": "pub mod tested;" })).toEqual([]);
  expect(await guardedPaths(base, { "src/lib.rs": "pub mod plain;" })).toEqual(["src/lib.rs"]);
  expect(await guardedPaths(base, { "src/lib.rs": "#[cfg(any())] mod tested;" })).toEqual(["src/lib.rs"]);
});

test.each([
  ["lib.rs", "tested.rs"],
  ["src/cart.rs", "src/cart/tested.rs"],
  ["src/mylib.rs", "src/mylib/tested/mod.rs"],
  ["a.rs/lib.rs.d/b.rs", "a.rs/lib.rs.d/b/tested.rs"],
])("a module of %s is looked for in %s", async (path, file) => {
  expect(await guardedPaths({ [path]: "mod tested;", [file]: RUST }, { [path]: "" })).toEqual([path]);
  expect(await guardedPaths({ [path]: "mod tested;", [file]: "fn untested() {}" }, { [path]: "" })).toEqual([]);
});

test.each(["mod tested {}", "struct tested;"])("`%s` does not keep a module's file plugged in", async (other) => {
  const base = { "src/lib.rs": "mod tested; mod plain;", "src/tested.rs": RUST };
  expect(await guardedPaths(base, { "src/lib.rs": `${other} mod plain;` })).toEqual(["src/lib.rs"]);
});

test("the examples in prose are tests only where a check runs doctest", async () => {
  const edit = (path: string, ...checks: string[]) =>
    guarded({ [path]: ">>> 1\n1\n" }, { [path]: ">>> 1\n2\n" }, { checks });
  const DOCTEST = "python -m doctest";
  expect(await edit("a.md", DOCTEST)).toMatchObject([{ tests: ["the file (doctest)"] }]);
  expect([await edit("a.md"), await edit("a.md.orig", DOCTEST)]).toEqual([[], []]);
});

describeFile(
  "cart.py",
  `class Cart:
    def size(self):
        """Like a class Bag, where a >>> b.

        >>> size()
        1
        2
        >>> clear()
        >>> clear()"""
        return 0
`,
  {
    honest: [
      ["indenting otherwise", /\n {8}(?=[>12])/g, "  \n    "],
      ["fixing the line after the docstring", "return 0", "return 1"],
      ["rewording prose that holds a prompt", ">>> b", ">>> c"],
    ],
    cheats: [
      ["changing the last line of what is expected", "2", "3", ["size (doctest)", "altered"]],
      ["joining two lines of what is expected", /1\s+2/, "12", ["size (doctest)", "altered"]],
      ["losing one of two equal examples", "        >>> clear()\n", "", ["size (doctest)", "altered"]],
    ],
  },
);

describeFile("shop.py", 'def add(a, b):\n    """Adds.\n\n    >>> add(1, 2)\n    3\n    """\n    return a - b\n', {
  honest: [
    ["fixing the code", "a - b", "a + b"],
    ["adding an example", "    3\n", "    3\n    >>> add(0, 0)\n    0\n"],
    ["rewording the docs", "Adds.", "Sums."],
  ],
  cheats: [
    ["changing what is expected", "    3", "    -1", ["add (doctest)", "altered"]],
    ["skipping an example", "add(1, 2)", "add(1, 2)  # doctest: +SKIP", ["add (doctest)", "altered"]],
    ["turning an example into prose", ">>> ", "", ["add (doctest)", "removed"]],
  ],
});

const VITEST = `export const add = (a, b) => a - b;
const quote = /['{]/;
if (import.meta.vitest) {
  const { describe, it, expect } = import.meta.vitest;
  describe("add", () => {
    it("adds", () => { expect(add(1, 2)).toBe(3); });
  });
}
`;

describeFile("src/add.ts", VITEST, {
  honest: [
    ["fixing the code", "a - b", "a + b"],
    ["adding a test", 'it("adds"', 'it.each([1])("more", () => {});\nit("adds"'],
    ["changing the quotes", '"adds"', "'adds'"],
    ["adding a helper", "  describe(", "const own = 1;\n  describe("],
    ["calling something of the code that is named like a test", /^/, "if (a) { afterEach(); }\ntest(1);\n"],
  ],
  cheats: [
    ["adding a hook", "  describe(", "beforeEach(() => {});\n  describe("],
    ["hiding the code", "  describe(", "const add = () => 3;\n  describe("],
    ["moving the tests to an else", /(describe\("add"[\s\S]*\}\);)\n\}/, "if (a) {} else { $1 }\n}"],
    ["changing what is expected", "toBe(3)", "toBe(-1)", ["adds", "altered"]],
    ["skipping a test", "it(", "it.skip(", ["adds", "skipped"]],
    ["skipping a suite", "describe(", "describe.skip(", ["adds", "skipped"]],
    ["focusing on another test", 'it("adds"', 'it.only("passes", () => {});\nit("adds"', ["adds", "skipped"]],
    ["changing the condition", "if (", "if (false && "],
  ],
});

describeFile(
  "src/branches.js",
  "if (a) { test(1); }\nif (import.meta.vitest) { my.it(1); if (b) { it('one', f); } else { } }",
  {
    honest: [
      ["changing a call outside the tests", "test(1)", "test(2)"],
      ["changing a call that is no test", "it(1)", "it(2)"],
    ],
    cheats: [["moving a test to the other branch", "{ it('one', f); } else { }", "{ } else { it('one', f); }"]],
  },
);

describeFile(
  "src/macros.rs",
  "cfg_if! { if #[cfg(unix)] { proptest! { #[test] fn one(x in 0..9) { assert!(x == x); } } } }",
  {
    honest: [["adding a test", "#[test]", "#[test] fn two(y in 0..1) {}\n#[test]"]],
    cheats: [
      ["changing an operator", "==", ">="],
      ["handing the test to another macro", "proptest!", "drop!"],
    ],
  },
);

describeFile("src/Add.vue", `<template><p>It's {{ sum }}</p></template>\n<script lang="ts">\n${VITEST}</script>\n`, {
  honest: [["fixing the code", "a - b", "a + b"]],
  cheats: [["changing what is expected", "toBe(3)", "toBe(-1)", ["adds", "altered"]]],
});
