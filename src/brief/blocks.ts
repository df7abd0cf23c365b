// Splits a brief into Markdown blocks, a window at a time.

import type { Nodes } from "mdast";
import { fromMarkdown, type Options } from "mdast-util-from-markdown";
import { partsOf, refuseOversized, workMeter } from "./size.ts";
import type { Source, Span } from "./source.ts";

export type Block = Span &
  (
    | { kind: "heading"; depth: number; words: Span }
    | { kind: "fence"; language: string; code: string }
    | { kind: "item"; blocks: Block[] }
    | { kind: "paragraph" | "quote" | "html" | "indented" | "rule" }
  );

/** The parser's time grows with the square of what it is given, so it gets about this many parts at once. */
const WINDOW = 200;
/** Long lines that are parsed again with each window widen it, by a part for each this many characters. */
const CHARACTERS_PER_PART = 100;

/** Inline markup is left as it was written. It is also where the parser's worst cases are. */
const INLINE = "attention autolink characterEscape characterReference codeText definition hardBreakEscape htmlText";
const LINKS = "labelStartImage labelStartLink labelEnd";
const BLOCKS_ONLY: Options = { extensions: [{ disable: { null: `${INLINE} ${LINKS}`.split(" ") } }] };

/** The blocks from `start` on. A list gives its items. */
export function readBlocks(source: Source, start: number): Block[] {
  const { text } = source;
  const parts = partsOf(source, start);
  const meter = workMeter(source);
  const blocks: Block[] = [];
  for (let from = start, first = 0, size = WINDOW; from < text.length; ) {
    first = parts.indexOf(from, first);
    const end = parts[first + size] ?? text.length;
    const tree = fromMarkdown(text.slice(from, end), BLOCKS_ONLY);
    const found = convert(tree, text, from);
    for (const block of found.filter(isNested)) refuseOversized(source, block);
    const parsed = Math.min(size, parts.length - first);
    // A long block that holds no others is no harder for a list that follows it.
    const flat = found[0] && !isNested(found[0]) ? countBefore(parts, first, found[0].end) : 0;
    meter(from, flat, 0);
    meter(from, Math.max(0, parsed - flat), depthOf(tree));
    // The last block may go on past the window, so the next window starts with it.
    const unfinished = end < text.length ? found.pop() : undefined;
    for (const block of found) blocks.push(block);
    if (!unfinished || found.length > 0) size = WINDOW;
    else size = isNested(unfinished) ? size * 2 : reachOf(text, unfinished, parts, first + size) - first;
    from = unfinished ? Math.max(from, lineStart(text, unfinished.start)) : end;
  }
  return blocks;
}

/**
 * The index of a part soon after a block that goes on to part `from` at least. A block that holds no others ends where
 * its first line and its latest say, so only those, and a blank line if one came since, are parsed with each window.
 */
function reachOf(text: string, block: Block, parts: number[], from: number): number {
  const lineAt = (offset: number): string => text.slice(lineStart(text, offset), text.indexOf("\n", offset) + 1);
  const opening = lineAt(block.start);
  for (let at = from; at < parts.length; ) {
    const before = text.slice(0, parts[at]);
    const latest = lineAt(before.trimEnd().length - 1);
    const lead = opening + latest + (before.endsWith(latest) ? "" : "\n");
    const end = at + WINDOW + Math.floor(lead.length / CHARACTERS_PER_PART);
    if (fromMarkdown(lead + text.slice(parts[at], parts[end]), BLOCKS_ONLY).children.length > 1) return end;
    at = end;
  }
  return parts.length;
}

function countBefore(parts: number[], first: number, offset: number): number {
  let at = first;
  while ((parts[at] ?? offset) < offset) at++;
  return at - first;
}

function lineStart(text: string, offset: number): number {
  return text.lastIndexOf("\n", offset) + 1;
}

function isNested({ kind }: Block): boolean {
  return kind === "item" || kind === "quote";
}

function depthOf(node: Nodes): number {
  const inside = "children" in node ? node.children.reduce((most, child) => Math.max(most, depthOf(child)), 0) : 0;
  return inside + Number(node.type === "listItem" || node.type === "blockquote");
}

/** The block itself or, for a list item, all that it holds at any depth. */
export function leavesOf(block: Block): Block[] {
  return block.kind === "item" ? block.blocks.flatMap(leavesOf) : [block];
}

function convert(node: Nodes, text: string, base: number): Block[] {
  const span = spanOf(node, base);
  const inside = (children: Nodes[]): Block[] => children.flatMap((child) => convert(child, text, base));
  switch (node.type) {
    case "root":
    case "list":
      return inside(node.children);
    case "listItem":
      return [{ ...span, kind: "item", blocks: inside(node.children) }];
    case "heading": {
      const [first, last] = [node.children[0], node.children.at(-1)];
      const words = first && last ? { start: spanOf(first, base).start, end: spanOf(last, base).end } : undefined;
      return [{ ...span, kind: "heading", depth: node.depth, words: words ?? { start: span.end, end: span.end } }];
    }
    case "code":
      return /^(```|~~~)/.test(text.slice(span.start, span.start + 3))
        ? [{ ...span, kind: "fence", language: node.lang ?? "", code: node.value }]
        : [{ ...span, kind: "indented" }];
    case "blockquote":
      return [{ ...span, kind: "quote" }];
    case "html":
      return [{ ...span, kind: "html" }];
    case "thematicBreak":
      return [{ ...span, kind: "rule" }];
    default:
      return [{ ...span, kind: "paragraph" }];
  }
}

function spanOf({ position }: Nodes, base: number): Span {
  return { start: base + (position?.start.offset ?? 0), end: base + (position?.end.offset ?? 0) };
}
