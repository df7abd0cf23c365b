// Finds the goal headings of a brief, and gives each block to its goal or to the context.

import { MAX_GOALS } from "../core/plan/outline.ts";
import { type Block, leafBlocks } from "./blocks.ts";
import { maskNonWords, titleOf } from "./inline.ts";
import type { Source, Span } from "./source.ts";

export interface GoalHeading {
  title: string;
  /** As written: "2" in "Task 2: …". It need not be the goal's position. */
  number: string | null;
  depth: number;
}

export interface Section {
  /** Null for context. */
  goal: GoalHeading | null;
  blocks: Block[];
}

/** It may follow an emoji or an outline number, and be bold up to the colon or throughout. */
const GOAL = /^[^\p{L}\ue000]{0,16}?([*_]{0,3})(?:goal|task)\s?#?(G?\d[\d.]{0,9}[a-z]?)?([*_]{0,3})\s?[:：]/iu;
const GOAL_WITHOUT_COLON = /^[*_]{0,3}(?:goal|task) ?\d+(?:\.? ?$|[.)] | [-–—] )/i;
const BOLD_LINE = /^(\*\*|__)(?:(?!\1).)+\1(?=[ \t]*(?:\n|$))/;
const CHECK = /\bcheck[*_]{0,3}:[\s*_]*\ue000/i;

/** The first section is context, even if it is empty. */
export function readSections(source: Source, written: Block[]): Section[] {
  const isGoal = (block: Block): boolean => goalOf(source, block) !== null;
  const repaired = written.map((block) => repairHeading(source, block));
  const blocks = repaired.some(isGoal) ? repaired : promoteBoldLines(source, repaired);
  let section: Section = { goal: null, blocks: [] };
  const sections = [section];
  let goals = 0;
  for (const block of blocks) {
    const goal = goalOf(source, block);
    if (goal && ++goals > MAX_GOALS) {
      throw source.refusal(block.start, `the brief has more than ${MAX_GOALS} goals. Split it into several briefs.`);
    }
    if (goal || (block.kind === "heading" && section.goal && block.depth <= section.goal.depth)) {
      section = { goal, blocks: [] };
      sections.push(section);
    }
    if (!goal) section.blocks.push(block);
    const nested = block.kind === "item" && leafBlocks(block).find(isGoal);
    if (nested) throw source.refusal(nested.start, "this goal heading is inside a list item. Start its line with #.");
  }
  const colonless = blocks.find((block) => GOAL_WITHOUT_COLON.test(headingWords(source, block)));
  if (colonless && goals > 0) {
    throw source.refusal(colonless.start, 'this heading is not a goal without a colon. Write it as "Goal 1: Title".');
  }
  return sections;
}

function headingWords(source: Source, block: Block): string {
  return block.kind === "heading" ? maskNonWords(source.slice(block.words)) : "";
}

function goalOf(source: Source, block: Block): GoalHeading | null {
  const masked = headingWords(source, block);
  const match = GOAL.exec(masked);
  if (!match || block.kind !== "heading") return null;
  if (CHECK.test(masked)) {
    throw source.refusal(block.start, "this goal's heading holds a check. Move the check to a line below the heading.");
  }
  const [label, opened = "", number = null, closed] = match;
  const rest = source.slice(block.words).slice(label.length);
  const stillOpen = closed ? "" : opened;
  const title = titleOf(rest.startsWith(stillOpen) ? rest.slice(stillOpen.length) : stillOpen + rest.trimStart());
  return { title, number, depth: block.depth };
}

/** A `---` meant as a rule turns the lines above it into a heading. Those that hold a label were not meant as one. */
function repairHeading(source: Source, block: Block): Block {
  if (block.kind !== "heading" || block.words.start !== block.start) return block;
  const masked = headingWords(source, block);
  const labelled = CHECK.test(masked) || /^[ \t*_]*after[*_]{0,3}:/im.test(masked);
  return labelled && !GOAL.test(masked) ? { kind: "paragraph", ...block.words } : block;
}

/** In a brief with no true goal heading, a line such as `**Goal 1: Parse**` is one, a level below the last heading. */
function promoteBoldLines(source: Source, blocks: Block[]): Block[] {
  let depth = 1;
  return blocks.flatMap((block): Block[] => {
    if (block.kind === "heading") depth = block.depth;
    const line = block.kind === "paragraph" && BOLD_LINE.exec(source.slice(block))?.[0];
    if (!line || !GOAL.test(line)) return [block];
    const words: Span = { start: block.start, end: block.start + line.length };
    return [
      { kind: "heading", depth: depth + 1, words, ...words },
      { kind: "paragraph", start: words.end, end: block.end },
    ];
  });
}
