// Recognises tests, suites and assertions in JavaScript, Python, Rust and Go.

import { RUST_TEST_MARK } from "./inline-tests.ts";
import { calleeOf, FUNCTION } from "./names.ts";
import { descendants, fieldOf, marksOf, namedChildren, type Syntax, unwrap } from "./source.ts";

export interface Test {
  kind: "test" | "suite";
  title: string;
  /** With its decorators or attributes. */
  statement: Syntax;
  body: Syntax | undefined;
}

const TEST_CALL = /^(?:[xf]?(?:it|test|specify)|t\.test|Deno\.test|\w+\.Run)(?:\.\w+)*(?:$|[(`<])/;
const SUITE_CALL = /^(?:[xf]?(?:describe|context|suite)|test\.describe)(?:\.\w+)*(?:$|[(`<])/;
const NOT_A_TEST = /^[\w.]*\.(?:before|after|use\b|extend|configure)/;
const ASSERTION =
  /^(?:\w+\.)*(?:debug_|prop_)?(?:assert|expect|should|require\.)|\.should\b|^(?:ok|(?:not)?(?:[dD]eep)?(?:[sS]trict)?[eE]qual|throws|rejects)$|^[tb]\.(?:Error|Fatal|Fail|Log|is$|not|ok|true|false|equal|strict|deep|same|match|throws|like)|^pytest\.(?:raises|warns|fail)/;

/** Null unless the node is a whole statement, or the whole body of an arrow function, that declares a test or suite. */
export function testOf(statement: Syntax): Test | null {
  if (statement.parent && unwrap(statement.parent) !== statement.parent) return null;
  const node = unwrap(statement);
  if (node.type === "call_expression") return testCall(statement, node);
  // Looking for a field takes long in a node with many children, and this is asked once for each of them.
  if (!/_(?:definition|item|declaration)$/.test(node.type)) return null;
  const [title, body] = [fieldOf(node, "name")?.text ?? "", fieldOf(node, "body")];
  const found = (kind: Test["kind"], isOne: boolean): Test | null => (isOne ? { kind, title, statement, body } : null);
  switch (node.type) {
    case "function_definition":
      return found(
        "test",
        title.startsWith("test") && !marksOf(statement).some(({ text }) => /^@[\w.]*fixture/.test(text)),
      );
    case "class_definition":
      return found(
        "suite",
        /Test/.test(title + fieldOf(node, "superclasses")?.text) || namedChildren(body).some(testOf),
      );
    case "function_item":
      return found(
        "test",
        marksOf(statement).some(({ text }) => RUST_TEST_MARK.test(text)),
      );
    case "mod_item":
      return found("suite", body !== undefined);
    case "function_declaration":
    case "method_declaration":
      return found(
        "test",
        statement.parent?.type === "source_file" && /^(?:Test(?!Main$)|Benchmark|Fuzz|Example)/.test(title),
      );
    default:
      return null;
  }
}

function testCall(statement: Syntax, call: Syntax): Test | null {
  const callee = calleeOf(call);
  const kind = SUITE_CALL.test(callee) ? "suite" : TEST_CALL.test(callee) ? "test" : null;
  const [first, ...rest] = namedChildren(fieldOf(call, "arguments"));
  if (!kind || !first || NOT_A_TEST.test(callee) || FUNCTION.test(first.type) || statement.field === "function")
    return null;
  const callback = rest.findLast(({ type }) => FUNCTION.test(type));
  if (!callback && (!first.type.includes("string") || callee.endsWith(".Run"))) return null;
  const title = first.type.includes("string") ? first.text.slice(1, -1) : first.text;
  return { kind, title, statement, body: fieldOf(callback, "body") };
}

/** Every test and suite under a node, outer ones first. */
export function testsIn(node: Syntax): Test[] {
  return descendants(node).flatMap((inner) => testOf(inner) ?? []);
}

export function isAssertion(node: Syntax): boolean {
  return node.type === "assert_statement" || ASSERTION.test(calleeOf(node));
}

/** Whether there is a test or an assertion anywhere in the node. */
export function checksSomething(node: Syntax): boolean {
  return descendants(node).some((inner) => isAssertion(inner) || testOf(inner));
}
