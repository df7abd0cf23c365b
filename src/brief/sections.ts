// Finds the goal headings of a brief, and gives each block to its goal or to the context.

import { MAX_GOALS } from "../core/plan/outline.ts";
import { type Block, leafBlocks } from "./blocks.ts";
import { maskNonWords, titleOf } from "./inline.ts";
import type { Source, Span } from "./source.ts";
import { firstLineOf, topicOf } from "./topics.ts";

export interface GoalHeading {
  title: string;
  /** As written: "2" in "Task 2: …". It need not be the goal's position. */
  number: string | null;
  depth: number;
  /** It says "Task", as the plans of other tools do. */
  isTask: boolean;
  /** "optional" in "Task 4 (optional): …". */
  qualifier: string;
  /** The heading's own box, if it has one. */
  box: "ticked" | "open" | null;
}

export interface Section {
  /** Null for context. */
  goal: GoalHeading | null;
  blocks: Block[];
}

/** It may follow an emoji, a box, an outline number or its phase, and be bold up to the colon or throughout. */
const LEAD = String.raw`^(?:[^\p{L}\ue000]|\ue000\ue002{1,3}\ue001|\[x\]){0,16}?(?:(?:phase|wave|part) \w{1,3}\W{1,3})?`;
const WORD = "(?<opened>[*_]{0,3})(?:(?:code|optional|bonus|final) (?=task))?(?<word>goal|task)(?: group)?";
const NUMBER = String.raw`[\s-]?#?(?<number>[a-z]{0,3}-?\d(?:[.-]?\d){0,9}[a-z]?|(?<=\s)(?:[a-z]|[ivx]{2,4}|one|two|three|four|five|six|seven|eight|nine|ten)(?=[*_]*(?:\s?[:：(]|\.\s|\s[-–—]|$)))?`;
const QUALIFIER = String.raw`(?:\s?[([](?<qualifier>[^)\]]{1,80})[)\]])?`;
const SEPARATOR = String.raw`(?<closed>[*_]{0,3})(?<separator>\s?[:：]|[.)](?!\S)|\s?[–—]|\s-+\s|(?!\S))`;
const GOAL = new RegExp(LEAD + WORD + NUMBER + QUALIFIER + SEPARATOR, "iu");
const BOLD_LINE = /^(\*\*|__)(?:(?!\1).)+\1(?=[ \t]*(?:\n|$))/;
const CHECK = /\bcheck[*_]{0,3}:[\s*_]*\ue000/i;

/** The first section is context, even if it is empty. */
export function readSections(source: Source, written: Block[]): Section[] {
  const isGoal = (block: Block): boolean => goalOf(source, block) !== null;
  const repaired = written.map((block) => repairHeading(source, block));
  const blocks = repaired.some(isGoal) ? repaired : promoteBoldLines(source, repaired);
  let section: Section = { goal: null, blocks: [] };
  const sections = [section];
  const numbers = new Set<string | null>();
  let goals = 0;
  let acceptanceDepth = Infinity;
  for (const block of blocks) {
    const heading = goalOf(source, block);
    if (block.kind === "heading" && block.depth <= acceptanceDepth)
      acceptanceDepth = topicOf(firstLineOf(source, block)) === "acceptance" ? block.depth : Infinity;
    // Below a heading of acceptance criteria, an earlier task's heading only says whose they are.
    const goal = heading?.number && acceptanceDepth < heading.depth && numbers.has(heading.number) ? null : heading;
    if (goal) numbers.add(goal.number);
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
  return joinPartsToTasks(source, sections);
}

/** Gives a task the sections that its author put beside it and not below it, such as its acceptance criteria. */
function joinPartsToTasks(source: Source, sections: Section[]): Section[] {
  const goals = sections.filter(({ goal }) => goal);
  let previous: Section | undefined;
  let someJoined = false;
  for (const section of sections) {
    if (section.goal) {
      previous = section;
      continue;
    }
    const kept: Block[] = [];
    let part: { depth: number; owner: Section | undefined; title: Block | null } | undefined;
    for (const block of section.blocks) {
      if (block.kind === "heading") {
        const words = firstLineOf(source, block);
        const number = /\btask\s?#?([\w.]*\w)/i.exec(words)?.[1];
        const named = number && goals.find(({ goal }) => goal?.number === number);
        if (!part || block.depth <= part.depth) {
          const topic = topicOf(words);
          // After the last of several tasks, such a section is the whole plan's, unless the others have one too.
          const isBeside: boolean = previous?.goal?.depth === block.depth && (previous !== goals.at(-1) || someJoined);
          const beside: Section | undefined = isBeside ? previous : undefined;
          if (topic === "acceptance") {
            part = { depth: block.depth, owner: named || (goals.length === 1 ? goals[0] : beside), title: block };
          } else
            part =
              beside && (topic === "steps" || topic === "files")
                ? { depth: block.depth, owner: beside, title: null }
                : undefined;
          someJoined ||= part?.owner !== undefined;
        } else if (named && part.title) {
          if (kept.at(-1) === part.title) kept.pop();
          part.owner = named;
          named.blocks.push(part.title);
          continue;
        }
      }
      (part?.owner?.blocks ?? kept).push(block);
    }
    section.blocks = kept;
  }
  return sections;
}

function headingWords(source: Source, block: Block): string {
  return block.kind === "heading" ? maskNonWords(source.slice(block.words)) : "";
}

function goalOf(source: Source, block: Block): GoalHeading | null {
  const masked = headingWords(source, block);
  const match = matchGoal(masked);
  if (!match || block.kind !== "heading") return null;
  if (CHECK.test(masked)) {
    throw source.refusal(block.start, "this goal's heading holds a check. Move the check to a line below the heading.");
  }
  const { opened = "", word = "", number = null, qualifier = "", closed } = match.groups ?? {};
  const words = source.slice(block.words);
  const [lead, rest] = [words.slice(0, match[0].length), words.slice(match[0].length)];
  const stillOpen = closed ? "" : opened;
  const title = titleOf(rest.startsWith(stillOpen) ? rest.slice(stillOpen.length) : stillOpen + rest.trimStart());
  const from = masked.indexOf(qualifier, masked.search(/[([](?![ x]\])/i));
  return {
    title,
    number,
    depth: block.depth,
    isTask: word.toLowerCase() === "task",
    qualifier: words.slice(from, from + qualifier.length),
    box: /\[x\]/i.test(lead) ? "ticked" : lead.includes("[ ]") ? "open" : null,
  };
}

/** Without a number it takes a colon, or a dash after "Task": a heading "Goal" says what a whole plan is for. */
function matchGoal(masked: string): RegExpExecArray | null {
  const match = GOAL.exec(masked);
  const { word = "", number, separator = "" } = match?.groups ?? {};
  if (number) return topicOf(masked) === "acceptance" ? null : match;
  return /[:：]/.test(separator) || (/task/i.test(word) && /[-–—]/.test(separator)) ? match : null;
}

/** A `---` meant as a rule turns the lines above it into a heading. Those that hold a label were not meant as one. */
function repairHeading(source: Source, block: Block): Block {
  if (block.kind !== "heading" || block.words.start !== block.start) return block;
  const masked = headingWords(source, block);
  const labelled = CHECK.test(masked) || /^[ \t*_]*after[*_]{0,3}:/im.test(masked);
  return labelled && !matchGoal(masked) ? { kind: "paragraph", ...block.words } : block;
}

/** In a brief with no true goal heading, a line such as `**Goal 1: Parse**` is one, a level below the last heading. */
function promoteBoldLines(source: Source, blocks: Block[]): Block[] {
  let depth = 1;
  return blocks.flatMap((block): Block[] => {
    if (block.kind === "heading") depth = block.depth;
    const line = block.kind === "paragraph" && BOLD_LINE.exec(source.slice(block))?.[0];
    if (!line || !matchGoal(line)) return [block];
    const words: Span = { start: block.start, end: block.start + line.length };
    return [
      { kind: "heading", depth: depth + 1, words, ...words },
      { kind: "paragraph", start: words.end, end: block.end },
    ];
  });
}
