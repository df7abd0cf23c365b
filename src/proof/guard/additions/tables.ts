// Tells a table of cases, which may gain rows, from a list that is a test's input or expected result.

import { calleeOf, declaredNames, isName } from "../../../syntax/names.ts";
import { ancestors, descendants, fieldOf, type Syntax } from "../../../syntax/source.ts";
import { checksSomething } from "../../../syntax/tests.ts";

export const COLLECTION = /^(?:array|object|list|tuple|set|dictionary|literal_value|array_expression)$/;
export const NAMED_FOR_CASES = /cases|tests|table|vectors|examples|scenarios/i;

const TAKES_ROWS = /\.(?:each|for|parametrize|expand)$/;
const HOLDS_ROWS = /^["']?(?:valid|invalid|tests|cases|test_?[cC]ases|params)["']?$/;
const WRAPPER = /^(?:(?:as|satisfies|parenthesized|reference)_expression|composite_literal|expression_list)$/;
const ITERATES =
  /^(?:Object\.(?:entries|values|keys)|enumerate|sorted)$|\.(?:items|values|entries|iter|into_iter|enumerate)$/;
const LOOP = /^for_(?:in_statement|statement|expression)$/;

/** Whether each element is handed to a test or an assertion, one at a time. */
export function isTable(collection: Syntax): boolean {
  const value = outermost(collection);
  if (isIterated(value)) return true;
  const holder = value.parent;
  if (!holder || (value.field !== "value" && value.field !== "right")) return false;
  if (holder.type === "pair" || holder.type === "keyword_argument") {
    const isExpected = ancestors(holder).some((node) => /^(?:\w+\.)*(?:assert|expect)/.test(calleeOf(node)));
    return HOLDS_ROWS.test(holder.children[0]?.text ?? "") && !isExpected;
  }
  const declaration = [holder, ...ancestors(holder).slice(0, 2)].find((node) => declaredNames(node).length > 0);
  const [name] = declaration ? declaredNames(declaration) : [];
  const scope = ancestors(holder).find(({ type, parent }) => !parent || type.endsWith("block"));
  if (!name || !scope) return false;
  const uses = descendants(scope, (node) => node === holder).filter(
    (node) => node.text === name && (isName(node) || node.field === "attribute"),
  );
  // A table that this file does not use is for another file.
  if (uses.length === 0) return !scope.parent && NAMED_FOR_CASES.test(name);
  return uses.every((use) => isIterated(outermost(use.field === "attribute" ? (use.parent ?? use) : use)));
}

/** The expression that yields the same rows: with casts, `.items()` and the like. */
function outermost(node: Syntax): Syntax {
  const { parent } = node;
  if (!parent) return node;
  if (WRAPPER.test(parent.type)) return outermost(parent);
  return parent.parent && ITERATES.test(calleeOf(parent.parent)) ? outermost(parent.parent) : node;
}

function isIterated(rows: Syntax): boolean {
  const holder = rows.parent?.type === "range_clause" ? rows.parent.parent : rows.parent;
  if (!holder) return false;
  if (LOOP.test(holder.type)) return rows.field !== "left" && checksSomething(fieldOf(holder, "body") ?? rows);
  const call = holder.parent;
  if (!call) return false;
  if (holder.field === "function") return calleeOf(call).endsWith(".forEach") && checksSomething(call);
  // The first argument of `parametrize` names the columns.
  return TAKES_ROWS.test(calleeOf(call)) && (holder.type === "arguments" || holder.children[0] !== rows);
}
