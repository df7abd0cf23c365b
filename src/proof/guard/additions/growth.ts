// Decides whether test code only grew: all that was there is there still, and what was added cannot act on it.

import { diffArrays } from "diff";
import { declaredNames, type Import, importsOf } from "../../../syntax/names.ts";
import { ancestors, marksOf, type Syntax, unwrap } from "../../../syntax/source.ts";
import { testOf } from "../../../syntax/tests.ts";
import { changesWhatFollows, reachesOtherTests } from "./effects.ts";
import { Scope, STATEMENTS } from "./statements.ts";
import { COLLECTION, isTable } from "./tables.ts";

/** Rust attributes that add a case, or say nothing about how a test runs. */
const HARMLESS_ATTRIBUTE = /^#!?\[(?:(?:test_)?case|allow|expect|warn|derive|doc|rustfmt)\b/;
/** More additions than this to one list are not looked into. The time to match two lists grows with its square. */
const MOST_ADDED = 2000;

/** Both nodes must come from one reader. When unsure, the answer is no. */
export function onlyGrew(old: Syntax, now: Syntax): boolean {
  if (old.shape === now.shape) return true;
  if (now.type === "attributed")
    return (
      onlyGrewBy(marksOf(old), marksOf(now), ({ text }) => HARMLESS_ATTRIBUTE.test(text)) &&
      onlyGrew(unwrap(old), unwrap(now))
    );
  // The last statement of a Rust block needs a semicolon once another follows it.
  if (old.type === "macro_invocation" && now.type === "expression_statement") return onlyGrew(old, unwrap(now));
  if (old.type !== now.type || /string|ERROR/.test(old.type)) return false;
  if (STATEMENTS.test(old.type)) return statementsOnlyGrew(old, now);
  if (COLLECTION.test(old.type) && now.children.length > old.children.length) return rowsOnlyGrew(old, now);
  return (
    old.children.length > 0 &&
    old.children.length === now.children.length &&
    old.children.every((child, at) => onlyGrew(child, now.children[at] ?? now))
  );
}

function statementsOnlyGrew(old: Syntax, now: Syntax): boolean {
  const scope = new Scope(old, ancestors(now).at(-1) ?? now);
  const [oldImports, newImports] = [importsIn(old), importsIn(now)];
  const isPlainImport = ({ name, statement }: Import): boolean =>
    name === "*" ? /^use (?:super|crate|std)\b/.test(statement) : !scope.uses(name);
  const importsOnlyGrew =
    [...oldImports.keys()].every((statement) => newImports.has(statement)) &&
    [...newImports].every(([statement, one]) => oldImports.has(statement) || isPlainImport(one));
  const isAllowed = (added: Syntax, later: () => Syntax[]): boolean =>
    added.type === "inner_attribute_item" ? HARMLESS_ATTRIBUTE.test(added.text) : scope.allows(added, later);
  return importsOnlyGrew && onlyGrewBy(codeOf(old), codeOf(now), isAllowed);
}

function importsIn(list: Syntax): Map<string, Import> {
  const conditions = (statement: Syntax): string =>
    marksOf(statement)
      .map(({ shape }) => shape)
      .join();
  return new Map(
    list.children.flatMap(
      (node) => importsOf(node)?.map((one) => [conditions(node) + one.statement, one] as const) ?? [],
    ),
  );
}

/** Without imports, and without docstrings that hold no example. */
function codeOf(list: Syntax): Syntax[] {
  const isProse = (node: Syntax): boolean =>
    /^[ru]?(?:"""|''')/i.test(node.text) && unwrap(node).type === "string" && !node.text.includes(">>>");
  return list.children.filter((node) => !importsOf(node) && !isProse(node) && node.type !== "pass_statement");
}

function rowsOnlyGrew(old: Syntax, now: Syntax): boolean {
  const root = ancestors(now).at(-1) ?? now;
  const isKeyed = /^(?:object|dictionary)$/.test(old.type);
  const keyOf = (row: Syntax): string => (row.children[0] ?? row).text.replace(/^["']|["']$/g, "");
  const keys = new Set(old.children.map(keyOf));
  const isRow = (row: Syntax): boolean =>
    (!isKeyed || (row.type === "pair" && !keys.has(keyOf(row)))) &&
    !reachesOtherTests(row, root) &&
    !changesWhatFollows(row, () => false, new Set());
  return isTable(old) && onlyGrewBy(old.children, now.children, isRow);
}

/** Whether each old node is still there, in order, and each new one is allowed before the old ones that follow it. */
function onlyGrewBy(old: Syntax[], now: Syntax[], allows: (added: Syntax, later: () => Syntax[]) => boolean): boolean {
  if (now.length < old.length) return false;
  const keys = (nodes: Syntax[], others: Syntax[]): string[] => {
    const unchanged = new Set(others.map(({ shape }) => shape));
    return nodes.map((node) => (unchanged.has(node.shape) ? `${node.shape}` : labelOf(node)));
  };
  // So few edits leave no room for a removal.
  const parts = diffArrays(keys(old, now), keys(now, old), {
    maxEditLength: Math.min(now.length - old.length, MOST_ADDED),
  });
  if (!parts) return false;
  const areAdded = parts.flatMap(({ added, value }) => value.map(() => added));
  let next = 0;
  return now.every((node, at) =>
    areAdded[at] ? allows(node, () => old.slice(next)) : onlyGrew(old[next++] ?? node, node),
  );
}

/** What a node keeps when it grows. */
function labelOf(node: Syntax): string {
  const inner = unwrap(node);
  return `${inner.type} ${testOf(node)?.title ?? (declaredNames(node).join() || inner.children[0]?.shape)}`;
}
