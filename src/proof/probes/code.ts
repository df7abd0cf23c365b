// Tells the code that runs from the rest of a source file, and finds the hunks in which it changed.

import { diffArrays } from "diff";
import { docstringOf, isInlineTest } from "../../syntax/inline-tests.ts";
import { importsOf } from "../../syntax/names.ts";
import { ancestors, descendants, type Syntax } from "../../syntax/source.ts";

/** Lines, counted from 0, up to but not including `to`. */
export interface Lines {
  from: number;
  to: number;
}

export interface Hunk {
  before: Lines;
  after: Lines;
}

const TYPES_ONLY =
  /^(?:type_(?:annotation|arguments|parameters|alias_declaration|alias_statement|predicate_annotation)|(?:interface|ambient)_declaration|function_signature|accessibility_modifier|visibility_modifier|type|readonly|->|:|pass_statement|export|package_clause|extern_crate_declaration|inner_attribute_item)$|comment$/;
const QUIET_STATEMENT =
  /^(?:#\[(?:allow|warn|deny|doc|inline|must_use|deprecated)\b|(?:pub )?mod \w+;|export (?:type )?[{*]|__all__\b|if (?:\w+\.)?TYPE_CHECKING\b)/;
const STRING = /^string$|string_literal$/;
const BRACKETS = /^(?:array|list|tuple|set|object|arguments|argument_list|subscript(?:_expression)?)$/;
/** Past this many added and removed lines, a file is one hunk. The time to find hunks grows with its square. */
const MOST_CHANGED_LINES = 2000;

/** One version of a source file. */
export class Code {
  readonly text: string;
  readonly root: Syntax;
  readonly lines: string[];
  /** The nodes that run, in the order of the text. */
  readonly nodes: Syntax[];
  readonly #starts: number[] = [0];
  readonly #nodesByLine: Syntax[][];
  readonly #longStrings: Syntax[];

  constructor(text: string, root: Syntax) {
    [this.text, this.root, this.lines] = [text, root, text.match(/[^\n]*\n|[^\n]+/g) ?? []];
    for (const line of this.lines) this.#starts.push((this.#starts.at(-1) ?? 0) + line.length);
    this.nodes = descendants(root, doesNotRun).slice(1);
    this.#longStrings = this.nodes.filter(({ type, text }) => type.includes("string") && text.includes("\n"));
    this.#nodesByLine = this.lines.map(() => []);
    for (const node of this.nodes) this.#nodesByLine[this.lineAt(node.start)]?.push(node);
  }

  offsetOf(line: number): number {
    return this.#starts[line] ?? this.text.length;
  }

  lineAt(offset: number): number {
    let [low, high] = [0, this.lines.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.offsetOf(middle) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** The nodes that run and begin in these lines. */
  nodesIn({ from, to }: Lines): Syntax[] {
    return this.#nodesByLine.slice(from, to).flat();
  }

  /** The same for two passages that differ only in comments, layout, types, imports or tests. */
  meaningOf(lines: Lines): string {
    const [start, end] = [this.offsetOf(lines.from), this.offsetOf(lines.to)];
    // In Python, indenting a statement changes what it does.
    const depthOf = (node: Syntax): number =>
      this.root.type === "module" ? ancestors(node).filter(({ type }) => type === "block").length : 0;
    const tokens = this.nodesIn(lines).flatMap((node) => {
      if (STRING.test(node.parent?.type ?? "") || node.type.endsWith("parameters")) return [];
      if (STRING.test(node.type) || node.children.length === 0) return `${depthOf(node)}:${node.shape}`;
      const isGrouping =
        node.type === "parenthesized_expression" && /^(?:binary|unary|boolean|not)_/.test(node.parent?.type ?? "");
      return isGrouping || BRACKETS.test(node.type) ? node.type : [];
    });
    const begunEarlier = this.#longStrings.find((string) => string.start < start && string.end > start);
    return (begunEarlier ? this.text.slice(start, Math.min(end, begunEarlier.end)) : "") + tokens.join(" ");
  }
}

function doesNotRun(node: Syntax): boolean {
  const { type, parent, field } = node;
  if (!parent) return false;
  if (TYPES_ONLY.test(type) || field === "return_type") return true;
  if (/^(?:as|satisfies|non_null)_expression$/.test(parent.type)) return node !== parent.children[0];
  if (type === "?") return /^optional_parameter$|_definition$/.test(parent.type);
  if (!/^(?:program|module|source_file|block|declaration_list|attributed)$/.test(parent.type)) return false;
  const isDocstring =
    /^(?:module|block)$/.test(parent.type) && /^\w?("""|''')/.test(node.text) && docstringOf(parent) === node;
  // An item's text starts with its attributes, and only those are quiet.
  const isQuiet = type !== "attributed" && QUIET_STATEMENT.test(node.text);
  return isDocstring || isQuiet || isInlineTest(node) || importsOf(node) !== null;
}

/** Every run of changed lines, whether or not it is code. */
export function hunksBetween(before: Code, after: Code): Hunk[] {
  const parts = diffArrays(before.lines, after.lines, { maxEditLength: MOST_CHANGED_LINES });
  if (!parts) return [{ before: { from: 0, to: before.lines.length }, after: { from: 0, to: after.lines.length } }];
  const hunks: Hunk[] = [];
  let [old, now] = [0, 0];
  for (const { added, removed, count } of parts) {
    const start = { before: { from: old, to: old }, after: { from: now, to: now } };
    if (!added) old += count;
    if (!removed) now += count;
    if (!added && !removed) continue;
    const last = hunks.at(-1);
    const hunk = last?.before.to === start.before.from && last.after.to === start.after.from ? last : start;
    [hunk.before.to, hunk.after.to] = [old, now];
    if (hunk === start) hunks.push(hunk);
  }
  return hunks;
}
