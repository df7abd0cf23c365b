// JSON with comments, as the config files and persona.json are written.

import { type Node, type ParseError, parseTree } from "jsonc-parser";

export interface Jsonc {
  /** Undefined for a text that holds only comments. */
  root: Node | undefined;
  /** The first fault of syntax. */
  error: ParseError | undefined;
  /** The first key that its object has had before. */
  repeated: Node | undefined;
}

export function parseJsonc(text: string): Jsonc {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  return { root, error: errors[0], repeated: root && repeatedKey(root) };
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}

function repeatedKey(node: Node): Node | undefined {
  const seen = new Set<unknown>();
  for (const child of node.children ?? []) {
    const key = child.type === "property" ? child.children?.[0] : undefined;
    const repeated = key && seen.has(key.value) ? key : repeatedKey(child);
    if (repeated) return repeated;
    seen.add(key?.value);
  }
  return undefined;
}
