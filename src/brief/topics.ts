// What each part of a section is about, going by the headings and labels that its author gave it.

import type { Block } from "./blocks.ts";
import type { Source } from "./source.ts";

/**
 * "commands" lists the commands that validate the work; "testing" is about tests, and may name some. "steps" and
 * "details" say how to do the work, and "background" is what a task has beside these.
 */
export type Topic = "acceptance" | "commands" | "testing" | "manual" | "steps" | "files" | "details" | "background";

const TOPICS: [Topic, RegExp][] = [
  [
    "acceptance",
    /^(?:(?:task \S+ )?(?:acceptance|success|completion|exit|done) criteri(?:a|on)(?: (?:for |of )?task \S+)?|acceptance|definition of done|done when)$/,
  ],
  ["manual", /\bmanual(?:ly)?\b|^post completion|^out of scope|^edge cases/],
  ["commands", /^(?:\w+ )?(?:validation|verification|verify|test|testing|check|quality|ci)(?: \w+){0,2} commands?$/],
  [
    "testing",
    /^(?:(?:final|automated|how to|running|run|run the|unit|integration) )?(?:validation|validate|verification|verify|testing|tests?|checks?|(?:quality )?gates?|commands)(?: (?:and )?(?:plan|steps|strategy|loop|gates?|checklist|validation|verification|testing))?$/,
  ],
  ["steps", /^(?:(?:implementation )?steps|implementation(?: approach| plan)?|subtasks)$/],
  [
    "files",
    /^(?:(?:new|relevant|affected|key) )?files?(?: (?:to|likely|involved|touched|changed|affected|modified)\b.*)?$/,
  ],
  ["details", /^(?:metadata|dependencies|depends on)$/],
  [
    "background",
    /^(?:(?:\w+ )?(?:notes?|references?|context|details)|background|description|interfaces|reference documentation|prerequisites|risks|non goals)$/,
  ],
];

const LONGEST_LABEL = 80;
const MARKER = /^\s*(?:(?:[-+*]|\d+[.)])\s+)?(?:\[[ xX]\]\s+)?/;
const STEP = /^[*_]{0,3}step\s?\d+[\w.]{0,4}[*_]{0,3}(?:\s?[:：.)]|\s[-–—(]|\s*$)/i;

export function topicOf(label: string): Topic | null {
  if (label.length > LONGEST_LABEL) return null;
  const words = label
    .toLowerCase()
    .replace(/\((?!task)[^)]*\)/g, "")
    .replace(/^\P{L}+/u, "")
    .replace("&", "and")
    .replace(/[^\p{L}\p{N}.]+/gu, " ")
    .replace(/[ .]+$/, "");
  return TOPICS.find(([, pattern]) => pattern.test(words))?.[0] ?? null;
}

/** `**Files:** a.js`, `Files:` or `**Files**`. `length` is how much of the line it takes. */
export function labelOf(line: string): { name: string; length: number } | null {
  const start = line.slice(0, 2 * LONGEST_LABEL);
  const match = /^[*_]{0,3}([^*_:：`]{1,80})[*_]{0,3}[:：][*_]{0,3}\s*|^(?:\*\*|__)([^*_`]{1,80})(?:\*\*|__)\s*$/.exec(
    start,
  );
  return match && { name: match[1] ?? match[2] ?? "", length: match[0].length };
}

/** The first line of a block, without a list item's marker and box. */
export function firstLineOf(source: Source, block: Block): string {
  const { start, end } = block.kind === "heading" ? block.words : block;
  const [line = ""] = source.text.slice(start, Math.min(end, start + 500)).split("\n", 1);
  return block.kind === "heading" ? line : line.replace(MARKER, "");
}

export function isStep(source: Source, block: Block): boolean {
  return ["heading", "paragraph", "item"].includes(block.kind) && STEP.test(firstLineOf(source, block));
}

/** The state of an item's box. One such as `[~]`, for work in progress, is open. Null if it has none. */
export function boxOf(source: Source, block: Block): "ticked" | "open" | null {
  const box =
    block.kind === "item" &&
    /^(?:[-+*]|\d+[.)])\s+\[(\s*|[xX~/?-])\](?!\S)/.exec(source.text.slice(block.start, block.start + 30));
  return box ? (/x/i.test(box[1] ?? "") ? "ticked" : "open") : null;
}

/** A heading's topic holds until one of its own level, and a label's for the list or the fences below it. */
export function readTopics(source: Source, blocks: Block[]): Map<Block, Topic> {
  const topics = new Map<Block, Topic>();
  const headings: { depth: number; topic: Topic | null }[] = [];
  let label: { topic: Topic | null; used: boolean } | null = null;
  let inSteps = false;
  for (const block of blocks) {
    if (block.kind === "heading") {
      while ((headings.at(-1)?.depth ?? 0) >= block.depth) headings.pop();
      const [own, outer] = [topicOf(firstLineOf(source, block)), headings.at(-1)?.topic ?? null];
      const isPart = outer === "manual" || (own === "testing" && (outer === "commands" || outer === "acceptance"));
      headings.push({ depth: block.depth, topic: isPart ? outer : (own ?? outer) });
    }
    const outer = headings.at(-1)?.topic ?? null;
    const step = isStep(source, block) && outer !== "acceptance";
    inSteps ||= step;
    const endsLabel =
      block.kind === "paragraph"
        ? label?.used
        : block.kind === "item" && label?.topic === "files" && startsOtherList(source, block);
    if (block.kind === "heading" || block.kind === "rule" || step || endsLabel) label = null;
    if (label && block.kind !== "paragraph") label.used = true;

    const opening = block.kind === "paragraph" ? labelOf(firstLineOf(source, block)) : null;
    const own = opening && topicOf(opening.name);
    const closing = closingLabel(source, block);
    const next: Topic | null = closing === null ? null : topicOf(closing);
    const topic = own ?? label?.topic ?? outer ?? (inSteps ? "steps" : null);
    if (topic) topics.set(block, topic);
    // "These must hold:" below a label belongs to it.
    if (closing !== null && (next || !label || label.used)) {
      label = { topic: next === "testing" && outer === "commands" ? outer : (next ?? own), used: false };
    }
  }
  return topics;
}

/** Markdown joins a list of files and the checklist below it into one list. */
function startsOtherList(source: Source, item: Block): boolean {
  const isFile = /^(?:[*_]*\w+[*_]*:[*_]* )?(?:`|\S*[./]\w)/.test(firstLineOf(source, item));
  return !isFile && (boxOf(source, item) !== null || source.text.startsWith("\n\n", item.start - 2));
}

/** A label alone on a block's last line. Markdown makes it part of a list item that stands right above it. */
function closingLabel(source: Source, block: Block): string | null {
  if (block.kind !== "paragraph" && block.kind !== "item") return null;
  const text = source.slice(block).trimEnd();
  const from = text.lastIndexOf("\n") + 1;
  if (block.kind === "item" && (from === 0 || /\s/.test(text.charAt(from)))) return null;
  const line = text.slice(from).trim();
  const label = labelOf(line);
  return label?.length === line.length ? label.name : null;
}
