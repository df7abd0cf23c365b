// Entries in JSON, with or without comments. The parser's own editing reformats the lines around an edit, so it is used
// only to find places.

import { createScanner, getNodeValue, type Node, printParseErrorCode } from "jsonc-parser";
import { lineAt, parseJsonc } from "../../config/jsonc.ts";
import { type Entry, type Format, lineEndOf, sameValue, type Trace, valueAt } from "./format.ts";

export const json: Format = {
  seed: "{}\n",
  read(text, at) {
    const root = treeOf(text);
    return valueAt(root && getNodeValue(root), at);
  },
  insert(given, entry) {
    const seeded = treeOf(given)
      ? ""
      : `${given === "" || given.endsWith("\n") ? "" : "\n"}{}\n`.replaceAll("\n", lineEndOf(given));
    const text = given + seeded;
    const path = entry.item === undefined ? entry.at.slice(0, -1) : entry.at;
    let depth = path.length;
    while (!nodeAt(text, path.slice(0, depth))) depth--;
    const container = nodeAt(text, path.slice(0, depth)) as Node;
    const wanted = depth === entry.at.length ? "array" : "object";
    if (container.type !== wanted) throw new Error(`Its "${path.slice(0, depth).join(".")}" is not an ${wanted}`);

    const missing = entry.at.slice(depth);
    const leaf = entry.item !== undefined && missing.length > 0 ? [entry.value] : entry.value;
    const value = missing.slice(1).reduceRight<unknown>((inner, key) => ({ [key]: inner }), leaf);
    const inside = text.slice(container.offset + 1, endOf(container) - 1);
    const containers = [
      ...(inside.trim() === "" ? [{ at: path.slice(0, depth), was: inside }] : []),
      ...path.slice(depth).map((_, n) => ({ at: path.slice(0, depth + n + 1), was: null })),
    ];
    return { text: addTo(text, container, missing[0], value), trace: { containers, ...(seeded && { text: seeded }) } };
  },
  remove(given, entry, trace) {
    const node = entry.item === undefined ? valueOfOurs(given, entry)?.parent : valueOfOurs(given, entry);
    return node ? tidy(without(given, node), entry, trace) : given;
  },
  replace(text, entry, value, trace) {
    const node = valueOfOurs(text, entry) as Node;
    const unit = text.slice(node.offset, endOf(node)).includes("\n") ? unitOf(text) : 0;
    const body = JSON.stringify(value, null, unit).replaceAll("\n", lineEndOf(text) + indentAt(text, node.offset));
    return { text: text.slice(0, node.offset) + body + text.slice(endOf(node)), trace };
  },
};

function valueOfOurs(text: string, { at, item, value }: Entry): Node | undefined {
  const found = nodeAt(text, at);
  return item === undefined ? found : found?.children?.findLast((each) => sameValue(getNodeValue(each), value));
}

function treeOf(text: string): Node | undefined {
  const { root, error } = parseJsonc(text);
  if (error) throw new Error(`${printParseErrorCode(error.error)} on line ${lineAt(text, error.offset)}`);
  return root;
}

/** Of two members with one name the last counts, as it does for the harness. */
function nodeAt(text: string, at: string[]): Node | undefined {
  const member = (node: Node | undefined, key: string): Node | undefined =>
    node?.type === "object"
      ? node.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1]
      : undefined;
  return at.reduce(member, treeOf(text));
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

function commaAfter(text: string, node: Node): number | null {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : null;
}

function unitOf(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
}

function followsLineComment(text: string, node: Node, previous: Node | undefined): boolean {
  const scanner = createScanner(text, false);
  scanner.setPosition(previous ? endOf(previous) : (node.parent?.offset ?? 0));
  let last = "";
  for (scanner.scan(); scanner.getTokenOffset() < node.offset; scanner.scan())
    last = text.slice(scanner.getTokenOffset(), scanner.getPosition()).trim() || last;
  return last.startsWith("//");
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset - 1) + 1))?.[0] ?? "";
}

/** At the end, since Codex knows which hooks the user trusts by their place in the list. */
function addTo(text: string, container: Node, key: string | undefined, value: unknown): string {
  const eol = lineEndOf(text);
  const unit = unitOf(text);
  const close = endOf(container) - 1;
  const last = container.children?.at(-1);
  const inside = text.slice(container.offset + 1, close);
  const oneLine = last !== undefined && !inside.includes("\n");
  const outer = indentAt(text, container.offset);
  const indent =
    last && text.slice(container.offset, last.offset).includes("\n") ? indentAt(text, last.offset) : outer + unit;
  const body = `${key === undefined ? "" : `${JSON.stringify(key)}: `}${JSON.stringify(value, null, oneLine ? 0 : unit)}`;
  const added = oneLine ? ` ${body}` : `\n${body}`.replaceAll("\n", eol + indent);
  if (inside.trim() === "") return text.slice(0, container.offset + 1) + added + eol + outer + text.slice(close);

  const at = text.slice(0, close).trimEnd().length;
  if (!last) return text.slice(0, at) + added + text.slice(at);
  if (commaAfter(text, last) !== null) return `${text.slice(0, at)}${added},${text.slice(at)}`;
  return `${text.slice(0, endOf(last))},${text.slice(endOf(last), at)}${added}${text.slice(at)}`;
}

function without(text: string, node: Node): string {
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const comma = commaAfter(text, node) ?? (previous ? commaAfter(text, previous) : null);
  const erase = (from: string, start: number, end: number): string => from.slice(0, start) + from.slice(end);
  let start = text.slice(0, node.offset).trimEnd().length;
  // A line comment before it must keep its line's end, unless another follows at once.
  const lineGoesOn = !/^,?[ \t]*\r?\n/.test(text.slice(endOf(node)));
  if (lineGoesOn && followsLineComment(text, node, previous)) start = node.offset;
  if (comma === null) return erase(text, start, endOf(node));
  return comma > start
    ? erase(erase(text, comma, comma + 1), start, endOf(node))
    : erase(erase(text, start, endOf(node)), comma, comma + 1);
}

/** Takes away the containers that we made and that are empty now, and gives those that were empty their blank back. */
function tidy(given: string, { at }: Entry, { containers = [], text: seeded }: Trace): string {
  let text = given;
  for (let depth = at.length; depth >= 0; depth--) {
    const node = nodeAt(text, at.slice(0, depth));
    const known = containers.find((container) => sameValue(container.at, at.slice(0, depth)));
    if (!node?.children || !known || text.slice(node.offset + 1, endOf(node) - 1).trim() !== "") continue;
    if (known.was !== null) text = text.slice(0, node.offset + 1) + known.was + text.slice(endOf(node) - 1);
    else if (node.parent) text = without(text, node.parent);
  }
  return seeded && text.endsWith(seeded) && treeOf(text)?.children?.length === 0 ? text.slice(0, -seeded.length) : text;
}
