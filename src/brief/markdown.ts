// The CommonMark parser, set up to find only blocks, and kept from the few inputs that it is slow on.

import { type Node, type NodeType, Parser } from "commonmark";
import { withoutInnerFences } from "./nested-fences.ts";
import type { Source } from "./source.ts";

/** Limits nesting, since the parser tries each line against every open list and quote. */
const MOST_LEVELS = 99;
/** The parser's patterns for a fence and a heading take time that grows with the square of such a run. */
const LONGEST_RUN = 1000;

/** What we use of the parser beyond its declared types. */
interface Steps {
  currentLine: string;
  lineNumber: number;
  inlineParser: { parse(block: Node): void; parseReference(text: string): number };
  addChild(type: NodeType, offset: number): Node;
}

/** Parses the text from the first of `lines` on, which are the offsets at which its lines start. */
export function parseBlocks(source: Source, lines: number[]): Node {
  const text = source.text.slice(lines[0]);
  const ticks = text.indexOf("`".repeat(LONGEST_RUN + 1));
  if (ticks >= 0) throw source.refusal((lines[0] ?? 0) + ticks, tooLong("line", "backticks"));

  const parser = new Parser() as Parser & Steps;
  // Inline markup and link definitions are left as they were written.
  parser.inlineParser = { parse: () => {}, parseReference: () => 0 };
  const addChild = parser.addChild.bind(parser);
  const levels = new Map<Node | null, number>();
  parser.addChild = (type, offset) => {
    const node = addChild(type, offset);
    const refuse = (message: string): never => {
      throw source.refusal(lines[parser.lineNumber - 1] ?? 0, message);
    };
    const level = (levels.get(node.parent) ?? 0) + Number(type === "item" || type === "block_quote");
    if (level > MOST_LEVELS) refuse(`this line is nested ${level} lists or quotes deep. Flatten it.`);
    if (level > 0) levels.set(node, level);
    if (type === "heading" && parser.currentLine.match(/[ \t]+/g)?.some(({ length }) => length > LONGEST_RUN))
      refuse(tooLong("heading", "spaces"));
    return node;
  };
  return parser.parse(withoutInnerFences(text));
}

function tooLong(what: string, characters: string): string {
  return `this ${what} has over ${LONGEST_RUN} ${characters} in a row. Use fewer.`;
}
