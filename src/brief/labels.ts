// Finds the `Check:`, `After:` and `Behaviour:` labels in a paragraph, and refuses those that could be read in two ways.

import { findUnchangedLines } from "./behaviour.ts";
import type { Block } from "./blocks.ts";
import { CODE_END, CODE_START, codeSpanContent, maskNonWords } from "./inline.ts";
import { looksLikeCommand, purposeOf } from "./shell.ts";
import type { Source, Span } from "./source.ts";

/** The span covers the label and its value. */
export interface Label extends Span {
  kind: "check" | "after" | "unchanged";
  value: string;
}

export interface LabelRules {
  /** Set in a goal: whether this `After:` gives an order, and is no prose. `hasMore`: text follows its line. */
  isOrder: ((label: Label, hasMore: boolean) => boolean) | null;
  /** The brief has `Task` headings or none, so its author may not know our labels. */
  lenient: boolean;
}

const LABEL = /(?<![\p{L}\p{N}*_/])([*_]{0,3})(checks?|after)[*_]{0,3}[^\S\n]?[:：](?!:)[*_]{0,3}/giu;
/** How far to look on either side of a label for what it is part of. */
const NEARBY = 200;
const LINE_START = /(^|\n)\s*(\[[ xX]\]\s+)?$/;
const CLAUSE_START = new RegExp(`([.,;:!?()|–—→。${CODE_END}]|\\s-|<br ?/?>)[*_"'”]*\\s*$`);
const SAYS_IT_PASSES = /^[*_]* +(?:(?:must|should|still) )*(?:pass|succeed|exit)/;
const SHELL = /^(?:sh|bash|shell|zsh|console|)$/i;
const SECOND_COMMAND = new RegExp(`^(\\s*([,;&|+]|and\\b|or\\b|then\\b))*\\s*${CODE_START}`, "i");
const BROKEN_SPAN = new RegExp(`^[.,;:!?)*_|]*[^\\s.,;:!?)*_|<].*[\`${CODE_START}]`);

/** `next` is the block after this one, which may be the fenced command of its last label. */
export function readLabels(source: Source, span: Span, next: Block | undefined, rules: LabelRules): Label[] {
  const { isOrder, lenient } = rules;
  const text = source.slice(span);
  const masked = maskNonWords(text);
  const labels: Label[] = [];
  for (const match of masked.matchAll(LABEL)) {
    const [label, opened = "", word = ""] = match;
    const start = span.start + match.index;
    const end = match.index + label.length;
    const before = masked.slice(Math.max(0, match.index - NEARBY), match.index);
    const previous = labels.at(-1);

    if (word.toLowerCase() === "after") {
      const followsCheck = previous?.kind === "check" && !source.slice({ start: previous.end, end: start }).trim();
      if (!isOrder || !(followsCheck || LINE_START.test(before))) continue;
      const lineEnd = end + masked.slice(end).search(/\n|$|[*_]{0,3}\bCheck[*_]{0,3}:/);
      const value = text.slice(end, end + masked.slice(end, lineEnd).trimEnd().length).trim();
      const after: Label = { kind: "after", value, start, end: span.start + lineEnd };
      if (isOrder(after, lineEnd < masked.length || next !== undefined)) labels.push(after);
      continue;
    }
    if (previous && start < previous.end) continue;

    const rest = masked.slice(end);
    const gap = /^[\s\\*_]*/.exec(rest)?.[0] ?? "";
    const codeEnd = rest[gap.length] === CODE_START ? rest.indexOf(CODE_END) + 1 : 0;
    const fenced = gap === rest && next?.kind === "fence" ? next : undefined;
    const tail = rest.slice(codeEnd, codeEnd + NEARBY);

    if (word.toLowerCase() === "checks") {
      const listed = gap === rest && next?.kind === "paragraph" && /^`[^`]+`$/.test(source.slice(next));
      if (lenient || !(codeEnd || fenced || listed) || !(word.startsWith("C") || LINE_START.test(before))) continue;
      throw source.refusal(start, `"${word}:" is not a label. Write Check: before each command.`);
    }
    const inSentence = !opened && !LINE_START.test(before) && !CLAUSE_START.test(before);
    // As in "add a health check: it answers 200".
    if (word === "check" && inSentence) continue;

    const command =
      fenced?.code.trim() ?? (codeEnd ? codeSpanContent(text.slice(end + gap.length, end + codeEnd)) : "");
    if (!fenced && !codeEnd && isProse(rest.slice(gap.length, gap.length + NEARBY) || opening(source, next))) continue;
    // As in "Health Check: `/up`", or "Check: `parse` is exported".
    const isName = /^(?:(?:GET|POST) \S+|(?!\.\/)\S+)$/.test(command) && purposeOf(command) !== "tests";
    const goesOn =
      (/^[*_]* +\p{Ll}/u.test(tail) && !SAYS_IT_PASSES.test(tail)) ||
      (inSentence && /^(?:GET |POST |\/|http)/.test(command));
    if (lenient && (fenced ? !SHELL.test(fenced.language) : isName && goesOn)) continue;
    const fault = faultOf(command, fenced ? "" : tail);
    if (fault) throw source.refusal(start, fault);
    const ending = /^[*_]*(?:[.,;](?=\s|$))?/.exec(tail)?.[0] ?? "";
    const whole = { start, end: fenced?.end ?? span.start + end + codeEnd + ending.length };
    labels.push({ kind: "check", value: command, ...withPunctuation(source, whole, before) });
  }
  const unchanged = isOrder ? findUnchangedLines(source, span) : [];
  return [...labels, ...unchanged.map((line): Label => ({ kind: "unchanged", value: "", ...line }))].sort(
    (one, other) => one.start - other.start,
  );
}

function opening(source: Source, block: Block | undefined): string {
  return block?.kind === "paragraph" ? source.text.slice(block.start, Math.min(block.end, block.start + NEARBY)) : "";
}

/** After a `Check:` with no code: words or a list, and not a command that lacks its backticks. */
function isProse(rest: string): boolean {
  const [line = ""] = rest.split("\n", 1);
  if (!line) return false;
  const isSentence = /(?<!\S)(?:the|that|is|are|it|sure)(?![\w/-]|\.\w)/.test(line);
  return isSentence || !(looksLikeCommand(line) || /^\S+$|^\$ |^`/.test(line));
}

/** What is wrong with a check, given the masked text that follows its code span. */
function faultOf(command: string, tail: string): string | null {
  if (!command) {
    return '"Check:" has no command. Put one in backticks or a fenced block right after it, or drop the colon.';
  }
  if (command.startsWith("$ ")) return 'this check starts with the prompt "$". Leave only the command.';
  if (/[\u00a0\u202f]/.test(command.replace(/"[^"]*"|'[^']*'/g, ""))) {
    return "this check has a no-break space, which a shell takes as part of a word. Type a plain space there.";
  }
  if (SECOND_COMMAND.test(tail)) return '"Check:" is followed by two commands. Write Check: before each one.';
  if (BROKEN_SPAN.test(tail)) return "this check seems to hold backticks of its own. Put it in a fenced block.";
  return null;
}

/** Widens a span to include the brackets around a check, or the dash or comma that joined it to its sentence. */
function withPunctuation(source: Source, { start, end }: Span, before: string): Span {
  if (before.endsWith("(") && source.text[end] === ")") return { start: start - 1, end: end + 1 };
  const joint = /(?<=\S)(?: [-–—→]|[,;—]) ?$/.exec(before)?.[0] ?? "";
  return { start: start - joint.length, end };
}
