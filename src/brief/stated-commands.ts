// Finds the commands that a plan states without a `Check:`, and tells which of them its author means to pass.

import { type Block, leafBlocks } from "./blocks.ts";
import { CODE_END, CODE_START, codeSpanContent, maskNonWords } from "./inline.ts";
import { commandsOfBlock, looksLikeCommand, purposeOf, tidyCommand } from "./shell.ts";
import type { Source } from "./source.ts";
import { firstLineOf, isStep, labelOf, type Topic, topicOf } from "./topics.ts";

export interface StatedCommand {
  command: string;
  isCheck: boolean;
  /** The block of the section that holds it, and that block's topic. */
  block: Block;
  topic: Topic | null;
}

/** "other" describes some output, and says nothing of the exit code. */
type Expectation = "pass" | "fail" | "other";

interface Mention {
  command: string;
  /** The words around it. */
  words: string;
  /** What an `Expected:` below it says. */
  expected: string | null;
  /** "label": behind `Run:` or the like. "alone": with no sentence around it. "asked": a sentence says to run it. */
  place: "label" | "alone" | "asked" | "mentioned";
  /** Its block also starts a server or changes something, so it may need that. */
  needsOthers?: boolean;
}

const NEARBY = 200;
const SHELLS = /^(?:sh|bash|shell|zsh|console|shell-session|terminal|)$/i;
const SPAN = new RegExp(`${CODE_START}[^${CODE_END}]*${CODE_END}`, "g");
const LEAD = /^[\s*_|]*(?:\[[ xX]\]\s*)?[*_]*(?:step ?\d+\w?[:.][\s*_]*)?/i;
const RUN_LABEL = /^(?:run|command|verify|verification|validate|validation|test|gate)[*_]{0,3}\s?[:：][\s*_]*$/i;
const ASKS =
  /(?:^|[.,;:—] |\b(?:and|then|when) )[*_]*(?:(?:re-?)?run|running|execute|verify|validate|confirm|ensure|ejecutar)\b|[执執运運実]行/i;
const NAMES_TESTS =
  /\b(?:tests?|suite|lint\w*|build|check\w*|verif\w+|validat\w+|gate|pass\w*)\b[^:]{0,30}[:(][\s*_]*$/i;
const WRITES = /^(?:add|create|write|document|update|replace|change|remove|mention|append)\b/i;
const EXPECTED = /^[\s*_>-]*(?:expected|expect)(?: \w+)?[*_]{0,3}\s?[:：][*_]{0,3}/i;
const HOLDS_BACK =
  /\b(?:do not|don't|never|no need to|cannot|can't) (?:\w+ )?(?:run|use)|\binstead of|\bmay (?:show|fail)|\bfewer errors|\bif (?:feasible|available|possible|needed)|\boptionally|\(optional|\bmanual/i;
const PASSES =
  /\bpass(?:es|ed|ing)?\b|\bgreen\b|\bsucce|\bexits?(?: code| with)? (?:0|zero)\b|\bclean(?:ly)?\b|\bok\b|\bno (?:\w+ ){0,2}(?:errors|failures|issues)|通[过過]/i;
const PASSES_AS_A_TEST = /\bpass(?:es|ed|ing)?\b|\bgreen\b|\bexits?(?: code| with)? (?:0|zero)\b|通[过過]/i;
const FAILS =
  /\bfail(?:s|ed|ing)?\b|\bred\b|\bnot (?:yet )?(?:pass|compile)|\bnon-?zero\b|\bexits?(?: code| with)? [1-9]|失[败敗]|不通[过過]|\bfall(?:an?|ar|en)\b/i;
const REPORTS_ERROR = /\bfailures?\b|errors?\b|\bnot (?:found|defined)|\bundefined\b|\bcannot find/i;
const DENIED = /\b(?:no|zero|0|without|not|never|none|nothing|any)\b(?: [\w-]+){0,3} (?:fail\w*|errors?)\b/gi;

/**
 * Under a `Task` heading, a sentence can give a check too. Elsewhere it takes a section about
 * validation, or a `Run:`. A fence that ends at one of `labelEnds` belongs to a `Check:`.
 */
export function findStatedCommands(
  source: Source,
  blocks: Block[],
  topics: Map<Block, Topic>,
  where: "task" | "goal" | "context",
  labelEnds: Set<number>,
): StatedCommand[] {
  const leaves = blocks.flatMap((block) => leafBlocks(block).map((leaf) => ({ leaf, block })));
  const found: (StatedCommand & { fails: boolean })[] = [];
  let step = "";
  for (const [index, { leaf, block }] of leaves.entries()) {
    if (leaf.kind === "fence" && labelEnds.has(leaf.end)) continue;
    const isTitle = leaf.kind === "heading" || isStep(source, leaf);
    if (isTitle) step = maskNonWords(firstLineOf(source, leaf));
    const [previous, next] = [leaves[index - 1]?.leaf, leaves[index + 1]?.leaf];
    const topic = topicWithin(source, block) ?? topics.get(block) ?? null;
    const mentions =
      leaf.kind === "paragraph" ? inParagraph(source, leaf, next) : inCodeBlock(source, leaf, previous, next, topic);
    for (const mention of mentions) {
      mention.command = withoutRoot(mention.command, source.root);
      const expectation = expectationOf(mention, step);
      const isCheck = isMeantToPass(mention, expectation, topic, where);
      if (isCheck || looksLikeCommand(mention.command) || mention.place === "label")
        found.push({ command: mention.command, isCheck, block, topic, fails: expectation === "fail" });
    }
  }
  // A task may end with a test that fails, for the next one to mend.
  const failsLast = new Map(
    found.filter((each) => each.isCheck || each.fails).map((each) => [each.command, each.fails]),
  );
  return found.map(({ fails: _, ...each }) => ({ ...each, isCheck: each.isCheck && !failsLast.get(each.command) }));
}

/** A plan that was written in the user's checkout often names it. Its author means whichever checkout has the work. */
function withoutRoot(command: string, root: string | null): string {
  if (root === null) return command;
  return command.replace(`cd ${root} && `, "").replace(`cd ${root}/ && `, "").replaceAll(` ${root}/`, " ./");
}

/** The topic of an item such as `- **Validation:**`, for what is nested in it. */
function topicWithin(source: Source, block: Block): Topic | null {
  if (block.kind !== "item" || block.blocks.length < 2) return null;
  const topic = topicOf(labelOf(firstLineOf(source, block))?.name ?? "");
  return topic && ["commands", "testing", "manual", "acceptance"].includes(topic) ? topic : null;
}

function isMeantToPass(
  { command, words, expected, place, needsOthers }: Mention,
  expectation: Expectation | null,
  topic: Topic | null,
  where: "task" | "goal" | "context",
): boolean {
  const purpose = purposeOf(command);
  if (purpose === "unfit" || expectation === "fail" || topic === "manual" || HOLDS_BACK.test(words)) return false;
  const standsOut = place === "label" || place === "alone";
  if (purpose === "unknown") {
    if (needsOthers || !standsOut) return false;
    if (topic === "commands") return expectation !== "other";
    // A step "succeeds" too, so it takes the words of a test.
    return where !== "context" && place === "label" && PASSES_AS_A_TEST.test(expected ?? words);
  }
  if (topic === "commands") return true;
  if (place === "mentioned") return topic === "acceptance" && /\b(?:runs|is run)\b/.test(words);
  if (topic === "testing" || topic === "acceptance" || where === "task") return true;
  return where === "goal" && place === "label" && expectation === "pass";
}

function expectationOf({ words, expected }: Mention, step: string): Expectation | null {
  if (expected === null) {
    const said = withoutAsides(words);
    if (FAILS.test(said)) return "fail";
    if (PASSES.test(words)) return "pass";
    return FAILS.test(withoutAsides(step)) && !PASSES.test(step) ? "fail" : null;
  }
  if (/^[\s*_`]*(?:all (?:tests )?)?pass\b(?![^.]*\b(?:but|except)\b)/i.test(expected)) return "pass";
  const said = withoutAsides(expected.split(/\.\s/, 1).join(""));
  if (FAILS.test(said) || REPORTS_ERROR.test(said)) return "fail";
  if (PASSES.test(expected)) return "pass";
  return FAILS.test(withoutAsides(step)) ? "fail" : "other";
}

/** Without "no failures" and "if it fails, …". */
function withoutAsides(words: string): string {
  return words.replace(/\b(?:if|fix)\b[^.;]*/gi, "").replace(DENIED, "");
}

function inParagraph(source: Source, paragraph: Block, next: Block | undefined): Mention[] {
  const text = source.slice(paragraph);
  const mentions: Mention[] = [];
  let awaiting = 0;
  let offset = 0;
  for (const masked of maskNonWords(text).split("\n")) {
    const line = text.slice(offset, offset + masked.length);
    offset += masked.length + 1;
    if (EXPECTED.test(line.slice(0, NEARBY))) {
      for (const mention of mentions.slice(awaiting)) mention.expected ??= line.slice(0, NEARBY).replace(EXPECTED, "");
      awaiting = mentions.length;
    } else for (const mention of inLine(line, masked)) mentions.push(mention);
  }
  const below = mentions.length > awaiting ? expectedIn(source, next) : null;
  for (const mention of mentions.slice(awaiting)) mention.expected ??= below;
  return mentions;
}

function inLine(line: string, masked: string): Mention[] {
  const from = LEAD.exec(masked.slice(0, NEARBY))?.[0].length ?? 0;
  if (!masked.includes(CODE_START)) return withoutBackticks(line.slice(from, from + NEARBY));
  return [...masked.matchAll(SPAN)].flatMap(({ 0: span, index }): Mention[] => {
    const command = tidyCommand(codeSpanContent(line.slice(index, index + span.length)));
    const before = masked.slice(Math.max(from, index - NEARBY), index);
    const after = masked.slice(index + span.length, index + span.length + NEARBY);
    const isName = !command.includes(" ") && /[./]/.test(command) && !command.startsWith("./");
    if (isName || !/^[\w.![(]/.test(command) || /\bCheck[*_]*:[\s*_]*$/.test(before)) return [];
    const place = placeOf(before, after);
    if (!looksLikeCommand(command) && !/^(?:run|command)\b/i.test(before) && (place !== "alone" || /\w/.test(after)))
      return [];
    const expected = /\bexpected[*_]*:(.*)/i.exec(after)?.[1] ?? null;
    return [{ command, words: `${before} ${after}`, expected, place }];
  });
}

function placeOf(before: string, after: string): Mention["place"] {
  if (RUN_LABEL.test(before)) return "label";
  if (!/\w/.test(before) || (NAMES_TESTS.test(before) && !WRITES.test(before) && !/\w/.test(after))) return "alone";
  if (WRITES.test(before) && !/(?:[.,;—]|\band|\bthen) (?:run|verify)\b/i.test(before)) return "mentioned";
  const label = labelOf(before);
  const isLabelled = label !== null && RUN_LABEL.test(before.slice(0, label.length));
  return isLabelled || ASKS.test(before) || PASSES.test(after.slice(0, 40)) || PASSES.test(before)
    ? "asked"
    : "mentioned";
}

/** `Run: npm test`, or such a command alone on its line. Words that follow a command cannot be told from it. */
function withoutBackticks(line: string): Mention[] {
  const length = labelOf(line)?.length ?? 0;
  const isLabelled = RUN_LABEL.test(line.slice(0, length)) || (length > 0 && /^run\b/i.test(line));
  const command = tidyCommand(line.slice(isLabelled ? length : 0));
  const isPlain = /^(?:\S+)(?: run)?(?: \S+)?(?: (?:-\S+|\S*[./]\S+))*$/.test(command) && !/\w[.,:]$/.test(command);
  if (!isPlain || !looksLikeCommand(command) || !["tests", "asserts"].includes(purposeOf(command))) return [];
  if (!isLabelled && /^(?:test|diff) [^-]/.test(command)) return [];
  return [{ command, words: "", expected: null, place: isLabelled ? "label" : "alone" }];
}

function inCodeBlock(
  source: Source,
  block: Block,
  previous: Block | undefined,
  next: Block | undefined,
  topic: Topic | null,
): Mention[] {
  const isShell =
    block.kind === "fence" ? SHELLS.test(block.language) : block.kind === "indented" && topic === "commands";
  if (!isShell) return [];
  const above = previous?.kind === "paragraph" || previous?.kind === "heading" ? source.slice(previous) : "";
  const lead = maskNonWords(above.slice(above.lastIndexOf("\n") + 1).slice(0, NEARBY))
    .replace(/^#+/, "")
    .replace(LEAD, "");
  if (EXPECTED.test(lead)) return [];
  const code = block.kind === "fence" ? block.code : source.slice(block);
  const commands = commandsOfBlock(code);
  if (!commands) {
    const first = code.split("\n").find((line) => looksLikeCommand(line.trim()));
    return first ? [{ command: `${first.trim()} …`, words: "", expected: null, place: "mentioned" }] : [];
  }
  const expected = expectedIn(source, next);
  const isAsked =
    expected !== null || topic === "testing" || ASKS.test(lead) || /\b(?:tests?|verif|validat)/i.test(lead);
  const isContent = WRITES.test(lead) && expected === null && !ASKS.test(lead);
  const place = RUN_LABEL.test(lead)
    ? "label"
    : topic === "commands"
      ? "alone"
      : isAsked && !isContent
        ? "asked"
        : "mentioned";
  const needsOthers = commands.some(({ command }) => purposeOf(command) === "unfit");
  const isUntyped = block.kind === "fence" && block.language === "" && place !== "label" && place !== "alone";
  return commands
    .filter(({ command }) => !isUntyped || looksLikeCommand(command))
    .map(({ command, comment }) => {
      const own = /\b(?:expected:?|should) (.*)/i.exec(comment)?.[1];
      return {
        command,
        words: `${lead} ${comment}`.slice(0, 2 * NEARBY),
        expected: own ?? expected,
        place,
        needsOthers,
      };
    });
}

function expectedIn(source: Source, block: Block | undefined): string | null {
  const line = block?.kind === "paragraph" ? firstLineOf(source, block) : "";
  return EXPECTED.test(line) ? line.replace(EXPECTED, "") : null;
}
