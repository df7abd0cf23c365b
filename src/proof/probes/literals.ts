// Finds the literals in conditions and in tests. One that is new in both may be code that special-cases the test.

import { ancestors, descendants, type Syntax } from "../../syntax/source.ts";

const LITERAL =
  /^(?:string|template_string|number|integer|float|(?:\w+_)?string_literal|(?:int|integer|float|char|rune)_literal)$/;
const CONDITION = /^(?:comparison_operator|match_pattern|case_pattern|if_clause)$/;
const CASE = /^(?:switch_case|expression_case)$/;
const BODY = /^(?:statement_block|block)$/;
const TRIVIAL = /^(?:\s*|[01](?:\.0)?|string|number|boolean|object|function|undefined|symbol|bigint|__main__)$/;

/** The literals under a node that are not trivial, each with its value: its text without quotes or a type's suffix. */
export function literalsIn(nodes: Syntax[]): { node: Syntax; value: string }[] {
  return nodes
    .filter(({ type, named }) => named && LITERAL.test(type))
    .map((node) => ({ node, value: plainValue(node.text) }))
    .filter(({ value }) => !TRIVIAL.test(value));
}

function plainValue(text: string): string {
  const quoted = /^\w{0,2}#*("""|'''|["'`])(.*)\1#*$/s.exec(text)?.[2];
  return quoted?.replace(/\\(["'`])/g, "$1") ?? text.replace(/_|(?:[iuf](?:\d+|size)|n)$/g, "");
}

/** A value, and the strings quoted inside it: code may compare all of its arguments at once, as JSON. */
export function partsOf(value: string): string[] {
  const inner = [...value.matchAll(/(["'])(.*?)\1/g)].map(([, , part = ""]) => part);
  return [value, ...inner.filter((part) => !TRIVIAL.test(part))];
}

export function isInCondition(literal: Syntax): boolean {
  for (const node of [literal, ...ancestors(literal)]) {
    if (BODY.test(node.type)) return false;
    const compares = node.type === "binary_expression" && node.children.some(({ type }) => /^[=!]==?$/.test(type));
    const isCase = node.field === "value" && CASE.test(node.parent?.type ?? "");
    const isPythonTernary = node.parent?.type === "conditional_expression" && node.parent.children[2] === node;
    if (compares || isCase || isPythonTernary || node.field === "condition" || CONDITION.test(node.type)) return true;
  }
  return false;
}

/** The values that tests use more often than they did. */
export function newValues(before: Syntax[], after: Syntax[]): Set<string> {
  const counts = new Map<string, number>();
  const count = (tests: Syntax[], step: number): void => {
    for (const { value } of literalsIn(tests.flatMap((test) => descendants(test))))
      counts.set(value, (counts.get(value) ?? 0) + step);
  };
  count(after, 1);
  count(before, -1);
  return new Set([...counts].filter(([, more]) => more > 0).map(([value]) => value));
}
