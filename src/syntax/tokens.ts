// Lets code be compared whatever its layout and comments.

import type { Node } from "./parser.ts";

/** Leaves out what a formatter may change: comments, commas, semicolons, and the kind of quotes around a string. */
export function tokensOf(node: Node): string[] {
  if (/comment$|^[,;]$/.test(node.type)) return [];
  if (node.type === "string") return [`"${node.text.slice(1, -1)}"`];
  return node.childCount === 0 ? [node.text] : node.children.flatMap(tokensOf);
}

export function normalizedCode(...nodes: (Node | null)[]): string {
  return nodes.flatMap((node) => (node ? tokensOf(node) : [])).join(" ");
}
