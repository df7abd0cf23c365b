// Splits a brief into Markdown blocks, in time that grows only with its length.

import type { Nodes } from "mdast";
import { fromMarkdown, type Options } from "mdast-util-from-markdown";
import type { Source, Span } from "./source.ts";

export type Block = Span &
  (
    | { kind: "heading"; depth: number; words: Span }
    | { kind: "fence"; language: string; code: string }
    | { kind: "item"; blocks: Block[] }
    | { kind: "paragraph" | "quote" | "html" | "indented" | "rule" }
  );

/** The parser's time grows with the square of what it is given, so it gets about this many characters at once. */
const WINDOW = 2000;
/** A list item or quote has to be parsed whole. */
const MOST_NESTED_LINES = 1000;
const TOO_DEEP = /^(?:[ \t]*(?:>|[-+*](?=[ \t])|\d{1,9}[.)](?=[ \t]))){100}/m;

/** Inline markup is left as it was written. It is also where the parser's worst cases are. */
const INLINE = "attention autolink characterEscape characterReference codeText definition hardBreakEscape htmlText";
const LINKS = "labelStartImage labelStartLink labelEnd";
const BLOCKS_ONLY: Options = { extensions: [{ disable: { null: `${INLINE} ${LINKS}`.split(" ") } }] };

/** The blocks from `start` on. A list gives its items. */
export function readBlocks(source: Source, start: number): Block[] {
  const { text } = source;
  const tooDeep = text.search(TOO_DEEP);
  if (tooDeep >= 0) throw source.refusal(tooDeep, "this line is nested 100 lists or quotes deep. Flatten it.");
  const blocks: Block[] = [];
  for (let from = start, size = WINDOW; from < text.length; ) {
    const end = text.indexOf("\n", from + size) + 1 || text.length;
    const found = convert(fromMarkdown(text.slice(from, end), BLOCKS_ONLY), text, from);
    for (const block of found) refuseOversized(source, block);
    // The last block may go on past the window, so the next window starts with it.
    const unfinished = end < text.length ? found.pop() : undefined;
    for (const block of found) blocks.push(block);
    size = unfinished && found.length === 0 ? (end - from) * 2 : WINDOW;
    from = unfinished ? Math.max(from, text.lastIndexOf("\n", unfinished.start) + 1) : end;
  }
  return blocks;
}

/** The block itself or, for a list item, all that it holds at any depth. */
export function leavesOf(block: Block): Block[] {
  return block.kind === "item" ? block.blocks.flatMap(leavesOf) : [block];
}

function refuseOversized(source: Source, block: Block): void {
  if (block.kind !== "item" && block.kind !== "quote") return;
  if (source.slice(block).split("\n").length <= MOST_NESTED_LINES) return;
  throw source.refusal(
    block.start,
    `this list item or quote is over ${MOST_NESTED_LINES} lines long. Move the long part into a fenced block of its own.`,
  );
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
