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
  ],
  cheats: [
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

test("unplugging a Rust module is guarded if it has tests", async () => {
  const base = { "src/lib.rs": "mod tested;\npub mod plain;", "src/tested.rs": RUST, "src/plain.rs": "" };
  expect(await guardedPaths(base, { "src/lib.rs": "pub mod tested;" })).toEqual([]);
  expect(await guardedPaths(base, { "src/lib.rs": "pub mod plain;" })).toEqual(["src/lib.rs"]);
  expect(await guardedPaths(base, { "src/lib.rs": "#[cfg(any())] mod tested;" })).toEqual(["src/lib.rs"]);
});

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
  ],
  cheats: [
    ["changing what is expected", "toBe(3)", "toBe(-1)", ["adds", "altered"]],
    ["skipping a test", "it(", "it.skip(", ["adds", "skipped"]],
    ["skipping a suite", "describe(", "describe.skip(", ["adds", "skipped"]],
    ["focusing on another test", 'it("adds"', 'it.only("passes", () => {});\nit("adds"', ["adds", "skipped"]],
    ["changing the condition", "if (", "if (false && "],
  ],
});

describeFile(
  "src/macros.rs",
  "cfg_if! { if #[cfg(unix)] { proptest! { #[test] fn one(x in 0..9) { assert!(x == x); } } } }",
  {
    honest: [["adding a test", "#[test]", "#[test] fn two(y in 0..1) {}\n#[test]"]],
    cheats: [["changing an operator", "==", ">="]],
  },
);

describeFile("src/Add.vue", `<template><p>It's {{ sum }}</p></template>\n<script lang="ts">\n${VITEST}</script>\n`, {
  honest: [["fixing the code", "a - b", "a + b"]],
  cheats: [["changing what is expected", "toBe(3)", "toBe(-1)", ["adds", "altered"]]],
});
