// Recognises the tests that share a file with the code they test.

import { fieldOf, marksOf, namedChildren, type Syntax, unwrap } from "./source.ts";

export const RUST_TEST_MARK = /#\[\s*(?:\w+::)*(?:test|rstest|test_case|quickcheck|proptest|wasm_bindgen_test)\b/;
export const RUST_FOR_TESTS = /#!?\[\s*cfg\(\s*(?:all\(\s*)?(?:doc)?test\b/;

/** Whether a statement of a source file is there only for tests. */
export function isInlineTest(statement: Syntax): boolean {
  const node = unwrap(statement);
  const name = fieldOf(node, "name")?.text ?? "";
  switch (node.type) {
    case "if_statement":
      return fieldOf(node, "condition")?.text.includes("import.meta.vitest") ?? false;
    case "class_definition":
      return /\bTestCase\b/.test(fieldOf(node, "superclasses")?.text ?? "");
    case "function_definition":
      return statement.parent?.type === "module" && name.startsWith("test_") && /\bassert\b/.test(node.text);
    case "macro_invocation":
      if (RUST_TEST_MARK.test(node.text) && !/\bpub\b/.test(node.text)) return true;
  }
  return marksOf(statement).some(({ text }) => RUST_TEST_MARK.test(text) || RUST_FOR_TESTS.test(text));
}

/** The docstring of a Python module, or of the body of a class or function. */
export function docstringOf(body: Syntax | undefined): Syntax | undefined {
  const [first] = namedChildren(body);
  return first && unwrap(first).type === "string" ? first : undefined;
}
