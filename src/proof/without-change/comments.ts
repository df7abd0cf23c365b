// Tells a change to a source file that only touches comments, and so cannot change what the program does.

import { loadParser, type Node } from "../../syntax/parser.ts";
import { applySplices, codeIn, grammarOf } from "../../syntax/source.ts";

/** Comments that a shell, compiler, type checker, bundler or linter obeys. */
const OBEYED =
  /^#!|^\/\/(?:go:|export |line | \+build|\/ *<)|@\w|#__\w+__|\bcoding[:=]|^\W*(?:type|pyright|mypy|cython|pragma|pylint|ruff|fmt):|\b(?:noqa|nolint|eslint|(?:biome|prettier)-ignore|(?:istanbul|c8|v8) ignore|webpack[A-Z]\w+)\b/;
/** Rust's macros read these, as for a command's help. */
const RUST_DOCS = /^\/(?:\/[/!]|\*[*!])/;
const STRINGS = ["string", "template_string", "string_literal", "raw_string_literal"];
/** The comment above it is C code. */
const CGO = /^import "C"/m;

/** `before` is null for a new file, which must then hold no code. Throws `Unparsable`. */
export async function differsOnlyInComments(path: string, before: string | null, after: string): Promise<boolean> {
  const grammar = grammarOf(path);
  if (!grammar || CGO.test(after)) return false;
  const parse = await loadParser(grammar);
  const isProse = ({ text }: Node): boolean => !OBEYED.test(text) && !(grammar === "rust" && RUST_DOCS.test(text));
  const codeOf = (text: string): string =>
    parse(codeIn(path, text), (root) => {
      const comments = root.descendantsOfType(["comment", "line_comment", "block_comment"]).filter(isProse);
      const cuts = comments.map(({ startIndex: start, endIndex: end }) => ({ start, end, text: "" }));
      const lines = applySplices(text, cuts)
        .split("\n")
        .map((line) => line.trimEnd());
      // Within a string, blank lines and the space at a line's end count.
      return [...lines.filter(Boolean), ...root.descendantsOfType(STRINGS).map((node) => node.text)].join("\n");
    });
  if (before !== null) return codeOf(before) === codeOf(after);
  // Even an empty `__init__.py` makes a package.
  return !path.endsWith("__init__.py") && /^(?:package \w+)?$/.test(codeOf(after));
}
