// The small changes that a probe can make to one node of code.

import { calleeOf } from "../../syntax/names.ts";
import { fieldOf, namedChildren, type Splice, type Syntax, unwrap } from "../../syntax/source.ts";

/**
 * What a probe is worth, best first. A part that is taken out unnoticed is a part that no test needs. A reversal is
 * noticed by nearly any test that reaches it, and so is the loss of a whole new function.
 */
export const WORTH = { undo: 0, removal: 1, boundary: 2, reversal: 3, undoDeclaration: 4 } as const;

export interface Mutation extends Splice {
  /** Completes "No check notices when …". */
  what: string;
  worth: number;
}

const BOUNDARIES = bothWays(["<", "<="], [">", ">="]);
const REVERSALS = bothWays(
  ["==", "!="],
  ["===", "!=="],
  ["&&", "||"],
  ["and", "or"],
  ["+", "-"],
  ["is", "is not"],
  ["in", "not in"],
);
const CONSTANTS = bothWays(["true", "false"], ["True", "False"]);
const OPERATION = /^(?:binary_expression|boolean_operator|comparison_operator)$/;
const BRANCH = /^(?:if_statement|if_expression|elif_clause|ternary_expression)$/;
const LONGEST_QUOTE = 50;

export function mutationsOf(node: Syntax, isPython: boolean): Mutation[] {
  const { parent } = node;
  if (!parent) return [];
  if (!node.named) return OPERATION.test(parent.type) ? operatorMutations(node, parent) : [];
  if (node.field === "condition" && BRANCH.test(parent.type)) return conditionMutations(node, isPython);
  if (isReturned(node)) {
    const other = CONSTANTS.get(node.text) ?? (/^\d{1,9}$/.test(node.text) ? String(Number(node.text) + 1) : undefined);
    if (other)
      return [change(node, other, `${quote(other)} is returned in place of ${quote(node.text)}`, WORTH.boundary)];
  }
  const inner = unwrap(node);
  const isStep =
    calleeOf(inner) !== "" ||
    /^(?:augmented_)?assignment_(?:expression|statement)$|^augmented_assignment$|^compound_assignment_expr$/.test(
      inner.type,
    );
  const isStatement = /^(?:statement_)?block$/.test(parent.type) && (isPython || node.type.endsWith("statement"));
  return isStep && isStatement
    ? [change(node, isPython ? "pass" : ";", `${quote(node.text)} is left out`, WORTH.removal)]
    : [];
}

function operatorMutations(operator: Syntax, operation: Syntax): Mutation[] {
  const { type } = operator;
  const [left, right] = [fieldOf(operation, "left"), fieldOf(operation, "right")];
  const swap = (other: string | undefined, worth: number): Mutation[] =>
    other ? [change(operator, other, `${quote(type)} becomes ${quote(other)} in ${quote(operation.text)}`, worth)] : [];
  const keep = (kept: Syntax, dropped: Syntax): Mutation =>
    change(operation, kept.text, `${quote(dropped.text)} is dropped from ${quote(operation.text)}`, WORTH.removal);
  const joinsText = type === "+" && /["'`]/.test(operation.text);
  const onlyInPython = type === "in" && operation.type !== "comparison_operator";
  return [
    ...(left && right && /^(?:&&|\|\||\?\?|and|or)$/.test(type) ? [keep(left, right), keep(right, left)] : []),
    ...swap(BOUNDARIES.get(type), WORTH.boundary),
    ...(joinsText || onlyInPython ? [] : swap(REVERSALS.get(type), WORTH.reversal)),
  ];
}

function conditionMutations(condition: Syntax, isPython: boolean): Mutation[] {
  // Rust's `if let` binds names, and is no expression.
  if (condition.type.startsWith("let_")) return [];
  const node = (condition.type === "parenthesized_expression" && namedChildren(condition)[0]) || condition;
  // The condition stays, since Go refuses a variable that nothing uses.
  const [never, not] = isPython ? ["False and", "not "] : ["false &&", "!"];
  return [
    change(node, `${never} (${node.text})`, `${quote(node.text)} is never true`, WORTH.removal),
    change(node, `${not}(${node.text})`, `${quote(node.text)} is negated`, WORTH.reversal),
  ];
}

/** By `return`, or as the last expression of a Rust block. */
function isReturned(node: Syntax): boolean {
  const holder = node.parent?.type === "expression_list" ? node.parent.parent : node.parent;
  return /^return_/.test(holder?.type ?? "") || (holder?.type === "block" && node.type.endsWith("_literal"));
}

function change({ start, end }: Syntax, text: string, what: string, worth: number): Mutation {
  return { start, end, text, what, worth };
}

function quote(code: string): string {
  const line = code.slice(0, 1000).replace(/\s+/g, " ").replaceAll("`", "'");
  return `\`${line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE - 1)}…` : line}\``;
}

function bothWays(...pairs: [string, string][]): Map<string, string> {
  return new Map([...pairs, ...pairs.map(([a, b]): [string, string] => [b, a])]);
}
