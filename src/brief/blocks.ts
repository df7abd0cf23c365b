// Splits a brief into Markdown blocks, each with its place in the text.

import type { Node } from "commonmark";
import { parseBlocks } from "./markdown.ts";
import type { Source, Span } from "./source.ts";

export type Block = Span &
  (
    | { kind: "heading"; depth: number; words: Span }
    | { kind: "fence"; language: string; code: string }
    | { kind: "item"; blocks: Block[] }
    | { kind: "paragraph" | "quote" | "html" | "indented" | "rule" }
  );

/** Limits parsing time: a list item's lines are read once for each list around it. */
const MOST_NESTED_LINES = 1000;

/** The blocks from `start` on. A list gives its items. */
export function readBlocks(source: Source, start: number): Block[] {
  const { text } = source;
  const lines = [start];
  for (let end = text.indexOf("\n", start); end >= 0; end = text.indexOf("\n", end + 1)) lines.push(end + 1);
  return blocksIn(parseBlocks(source, lines), source, lines);
}

/** The block itself or, for a list item, all that it holds at any depth. */
export function leafBlocks(block: Block): Block[] {
  const leaves: Block[] = [];
  const visit = (each: Block): void => void (each.kind === "item" ? each.blocks.forEach(visit) : leaves.push(each));
  visit(block);
  return leaves;
}

function blocksIn(parent: Node, source: Source, lines: number[], blocks: Block[] = []): Block[] {
  for (let node = parent.firstChild; node; node = node.next) {
    if (node.type === "list") blocksIn(node, source, lines, blocks);
    else blocks.push(blockOf(node, source, lines));
  }
  return blocks;
}

function blockOf(node: Node, source: Source, lines: number[]): Block {
  const { text } = source;
  const [[first, column], [last]] = node.sourcepos;
  const start = (lines[first - 1] ?? 0) + column - 1;
  const end = (lines[last] ?? text.length + 1) - 1;
  if ((node.type === "item" || node.type === "block_quote") && last - first >= MOST_NESTED_LINES) {
    throw source.refusal(
      start,
      `this list item or quote is over ${MOST_NESTED_LINES} lines long. Move the long part into a fenced block of its own.`,
    );
  }
  switch (node.type) {
    case "item":
      return { start, end, kind: "item", blocks: blocksIn(node, source, lines) };
    case "heading":
      return { start, end, kind: "heading", depth: node.level, words: wordsOf(source, { start, end }) };
    case "code_block": {
      if (node.info === null) return { start: start - indentBefore(text, start), end, kind: "indented" };
      const language = node.info.split(/[ \t]/, 1).join("");
      return { start, end, kind: "fence", language, code: codeSpanContent(node, source.slice({ start, end })) };
    }
    case "block_quote":
      return { start, end, kind: "quote" };
    case "html_block":
      return { start, end, kind: "html" };
    case "thematic_break":
      return { start, end, kind: "rule" };
    default:
      return { start, end, kind: "paragraph" };
  }
}

/** In a list item the parser empties a line of spaces, so those past the fence's own column are put back. */
function codeSpanContent({ literal, sourcepos: [[, column]] }: Node, fenced: string): string {
  const written = fenced.split("\n").slice(1);
  const lines = (literal ?? "").split("\n").slice(0, -1);
  return lines.map((line, index) => line || written[index]?.slice(column - 1)).join("\n");
}

/** A heading without its underline, or without the `#` signs around it. */
function wordsOf(source: Source, heading: Span): Span {
  const text = source.slice(heading);
  const underline = text.lastIndexOf("\n");
  const opening = underline < 0 ? (/^#+[ \t]*/.exec(text)?.[0].length ?? 0) : 0;
  const line = underline < 0 ? text.replace(/[ \t]#+[ \t]*$/, "") : text.slice(0, underline);
  const end = line.search(/[^ \t][ \t]*$/) + 1;
  return { start: heading.start + opening, end: heading.start + Math.max(opening, end) };
}

/** The tab or four spaces that make a line code. */
function indentBefore(text: string, offset: number): number {
  return /(?:\t| {1,4})$/.exec(text.slice(Math.max(0, offset - 4), offset))?.[0].length ?? 0;
}
