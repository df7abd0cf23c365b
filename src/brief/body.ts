// Reads one section of a brief: its checks, criteria and other labels, and the Markdown that is left.

import type { CriterionOutline } from "../core/plan/outline.ts";
import { code, paragraphs } from "../core/words.ts";
import { type Block, leafBlocks } from "./blocks.ts";
import { findCriteria, type Role } from "./criteria.ts";
import { refuseHiddenGoalsOrChecks } from "./hidden.ts";
import { firstLineAsTitle, joinLines, maskNonWords } from "./inline.ts";
import { type Label, readLabels } from "./labels.ts";
import type { OrderTest } from "./order.ts";
import type { Section } from "./sections.ts";
import type { Cut, Source, Span } from "./source.ts";
import { findStatedCommands, type StatedCommand } from "./stated-commands.ts";
import { boxOf, labelOf, readTopics, topicOf } from "./topics.ts";

/** The language of a fence whose content is taken as plain words, whatever lists, headings or labels it holds. */
export const VERBATIM = "verbatim";

export interface Body {
  markdown: string;
  /** Outside a goal, only those with a check. */
  criteria: CriterionOutline[];
  after: Label[];
  /** The `After:` lines that name no goal, and have no `Before:` to show that they are prose. */
  doubtful: Label[];
  unchanged: boolean;
  /** Every command that it states without a `Check:`. Those that are a goal's checks are among its criteria too. */
  stated: StatedCommand[];
  /** It has boxes, and each one is ticked. */
  ticked: boolean;
  hasAcceptance: boolean;
}

export interface BodyRules {
  lenient: boolean;
  namesGoals: OrderTest;
  /** The goal is the whole brief, so its section of commands is the plan's. */
  isWhole: boolean;
  /** A block that is read like any other, but left out of the Markdown. */
  omitted?: Block;
}

type LabelsOf = (block: Block) => Label[];

const MARKER = /^(?:[-+*]|\d+[.)])\s*(?:\[[ xX]\](?:\s+|$))?/;
const BEFORE = /^[\s*_+-]*before[*_]{0,3}(?: ?\([^)\n]*\))?[*_]{0,3}:/im;
/** All the words of a criterion that only says that its command passes. */
const ONLY_PASSES =
  /^(?:\W|_|\d|\b(?:run|the|all|full|unit|tests?|suite|linter|verify|must|should|still|pass(?:es)?|succeeds?|is|be|clean|green|exits?|before|next|task)\b)*$/i;

export function readBody(source: Source, section: Section, rules: BodyRules): Body {
  const { goal, blocks } = section;
  const { labelsOf, doubtful } = findLabels(source, section, rules);
  const topics = readTopics(source, blocks);
  const hasCheck = (block: Block): boolean => checksOf(labelsOf(block)).length > 0;
  const roles = goal ? findCriteria(source, blocks, topics, goal.isTask, hasCheck) : new Map<Block, Role>();
  const commands = new Set(blocks.flatMap(labelsOf).map(({ end }) => end));
  const stated = findStatedCommands(
    source,
    blocks,
    topics,
    goal ? (goal.isTask ? "task" : "goal") : "context",
    commands,
  );
  // Under our own heading, a box that has a check is settled by the check.
  const boxes = blocks.flatMap((block) =>
    boxesIn(source, block).map((box) => (!goal?.isTask && hasCheck(block) ? "open" : box)),
  );
  const showsBoxes = boxes.includes("ticked");
  // There, a check or a criterion with no box is still to be met.
  const isOwed = (block: Block): boolean =>
    !goal?.isTask && (hasCheck(block) || (showsBoxes && roles.get(block) === "criterion" && !boxOf(source, block)));
  const isOpen = boxes.includes("open") || goal?.box === "open" || blocks.some(isOwed) || hasLooseBox(source, blocks);

  const criteria: CriterionOutline[] = [];
  const firstOf = new Map<Block, CriterionOutline | undefined>();
  const cuts: Cut[] = [];
  for (const block of blocks) {
    const role = roles.get(block);
    const found = criteriaOf(source, block, role, labelsOf);
    for (const criterion of found) criteria.push(criterion);
    if (role === "criterion") firstOf.set(block, found[0]);
    // A command fenced below its label is already cut with that label.
    if (block.end <= (cuts.at(-1)?.end ?? -1) && block.start >= (cuts.at(-1)?.start ?? 0)) continue;
    const end = Math.max(block.end, labelsOf(block).at(-1)?.end ?? 0);
    const stays = showsBoxes && (role === "title" || boxesIn(source, block).length > 0);
    const gone = (role !== undefined && !stays) || block === rules.omitted;
    for (const cut of gone ? [{ start: block.start, end }] : cutsOf(source, block, labelsOf)) cuts.push(cut);
  }
  const own = stated.filter(({ isCheck, topic }) => goal && isCheck && !(rules.isWhole && topic === "commands"));
  addChecks(criteria, own, firstOf);
  const labels = blocks.flatMap(labelsOf);
  return {
    markdown: markdownOf(source, blocks, cuts),
    criteria,
    after: labels.filter(({ kind }) => kind === "after"),
    doubtful,
    unchanged: labels.some(({ kind }) => kind === "unchanged"),
    stated,
    ticked: (showsBoxes || goal?.box === "ticked") && !isOpen,
    hasAcceptance: [...topics.values()].includes("acceptance"),
  };
}

/** A section's blocks need not stand together in the brief. */
function markdownOf(source: Source, blocks: Block[], cuts: Cut[]): string {
  const spans: Span[] = [];
  for (const { start, end } of blocks) {
    const last = spans.at(-1);
    if (last && start >= last.end && !source.slice({ start: last.end, end: start }).trim()) last.end = end;
    else spans.push({ start, end });
  }
  const within = (span: Span): Cut[] => cuts.filter(({ start, end }) => end > span.start && start < span.end);
  return paragraphs(...spans.map((span) => source.without(span, within(span))));
}

function boxesIn(source: Source, block: Block): ("ticked" | "open")[] {
  if (block.kind !== "item") return [];
  const own = boxOf(source, block);
  return [...(own ? [own] : []), ...block.blocks.flatMap((inner) => boxesIn(source, inner))];
}

/** An open box that is no list item's, such as one in a heading, a table or bold words. */
function hasLooseBox(source: Source, blocks: Block[]): boolean {
  return blocks
    .flatMap(leafBlocks)
    .some((leaf) => leaf.kind !== "fence" && /\[ \]|[☐⬜]/.test(maskNonWords(source.slice(leaf))));
}

function criteriaOf(source: Source, block: Block, role: Role | undefined, labelsOf: LabelsOf): CriterionOutline[] {
  const bare = (each: Block): CriterionOutline[] => checksOf(labelsOf(each)).map(bareCriterion);
  if (role === undefined || role === "title") return bare(block);
  if (role === "criterion") return itemCriteria(source, block, labelsOf);
  const parts = block.kind === "item" ? block.blocks : [block];
  return parts.flatMap((part, index) => {
    if (part.kind === "item") return itemCriteria(source, part, labelsOf);
    const words = source.without(part, cutsOf(source, part, labelsOf)).replace(/^\[[ xX]\]\s*/, "");
    const label = index === 0 ? labelOf(words) : null;
    const text = words.slice(label && topicOf(label.name) === "acceptance" ? label.length : 0);
    return [...(text ? [{ text, check: null }] : []), ...bare(part)];
  });
}

/** A criterion that says more than that its command passes is still judged, and the command gets one of its own. */
function addChecks(
  criteria: CriterionOutline[],
  stated: StatedCommand[],
  firstOf: Map<Block, CriterionOutline | undefined>,
): void {
  const taken = new Set(criteria.map(({ check }) => check));
  for (const { command, block } of stated) {
    if (taken.has(command)) continue;
    taken.add(command);
    const criterion = firstOf.get(block);
    if (criterion?.check === null && ONLY_PASSES.test(criterion.text.replace(/`[^`]*`/, ""))) criterion.check = command;
    else criteria.push(bareCriterion(command));
  }
}

function findLabels(
  source: Source,
  { goal, blocks }: Section,
  { lenient, namesGoals }: BodyRules,
): { labelsOf: LabelsOf; doubtful: Label[] } {
  const leaves = blocks.flatMap(leafBlocks);
  const labels = new Map<Block, Label[]>();
  const doubtful: Label[] = [];
  let lastAfter = blocks[0]?.start ?? 0;
  const isOrder = (label: Label, hasMore: boolean): boolean => {
    const answersBefore = BEFORE.test(source.slice({ start: lastAfter, end: label.start }).replace(/\n\s+/g, "\n"));
    lastAfter = label.start;
    if (!goal) return false;
    if (!label.value) return !hasMore && !answersBefore;
    if (answersBefore) return /^G\d/i.test(label.value) || namesGoals(label.value, goal, true);
    if (namesGoals(label.value, goal, false)) return true;
    doubtful.push(label);
    return false;
  };
  for (const [index, leaf] of leaves.entries()) {
    refuseHiddenGoalsOrChecks(source, leaf);
    const next = leaves[index + 1];
    if (leaf.kind === "paragraph")
      labels.set(leaf, readLabels(source, leaf, next, { lenient, isOrder: goal && isOrder }));
    // "Health Check: the details" is a fine heading, so one counts only if a command comes with it.
    if (leaf.kind === "heading" && /check[*_]*:[\s*_]*(\ue000|$)/i.test(maskNonWords(source.slice(leaf.words)))) {
      labels.set(leaf, readLabels(source, leaf.words, next, { lenient, isOrder: null }));
    }
  }
  // A list item's labels are cached, since each list around it asks for them again.
  function labelsOf(block: Block): Label[] {
    if (block.kind === "item" && !labels.has(block)) labels.set(block, block.blocks.flatMap(labelsOf));
    return labels.get(block) ?? [];
  }
  return { labelsOf, doubtful };
}

/** What to take out of a block: its labels, and with them any list item or heading that holds nothing else. */
function cutsOf(source: Source, block: Block, labelsOf: LabelsOf): Cut[] {
  if (block.kind === "fence" && block.language === VERBATIM) return [{ ...block, replacement: block.code }];
  const labels = labelsOf(block);
  const cuts = block.kind === "item" ? block.blocks.flatMap((inner) => cutsOf(source, inner, labelsOf)) : labels;
  const last = labels.at(-1);
  if (!last || source.without(block, cuts).replace(MARKER, "").replace(/^#+/, "")) return cuts;
  return [{ start: block.start, end: Math.max(block.end, last.end) }];
}

/** The item with its first check. A criterion has one check, so each further check makes another criterion. */
function itemCriteria(source: Source, item: Block, labelsOf: LabelsOf): CriterionOutline[] {
  const text = itemText(source, item, labelsOf);
  const checked = leafBlocks(item).flatMap((leaf) => {
    const labels = labelsOf(leaf);
    const own = firstLineAsTitle(joinLines(source.without(leaf, labels)).replace(/^\[[ xX]\]\s*/, ""));
    return checksOf(labels).map((check) => ({ text: own || firstLineAsTitle(text), check }));
  });
  if (!text) return checked.map(({ check }) => bareCriterion(check));
  return [{ text, check: checked[0]?.check ?? null }, ...checked.slice(1)];
}

function itemText(source: Source, item: Block, labelsOf: LabelsOf): string {
  const [first, ...others] = leafBlocks(item);
  if (!first) return "";
  const labels = labelsOf(item);
  const labelEnds = new Set(labels.map((label) => label.end));
  const isCommand = (leaf: Block): boolean => leaf.kind === "fence" && labelEnds.has(leaf.end);
  const onlyLabels = others.every((leaf) => isCommand(leaf) || !source.without(leaf, labelsOf(leaf)));
  if (first.kind === "fence" && first.language === VERBATIM && onlyLabels) return first.code;
  const text = source.without(item, cutsOf(source, item, labelsOf)).replace(MARKER, "");
  if (first.kind === "paragraph" && onlyLabels) return joinLines(text);
  const column = Math.max(1, first.start - source.text.lastIndexOf("\n", first.start) - 1);
  return text.replace(new RegExp(`\\n(?: {1,${column}}|\\t)`, "g"), "\n");
}

function checksOf(labels: Label[]): string[] {
  return labels.filter((label) => label.kind === "check").map((label) => label.value);
}

function bareCriterion(check: string): CriterionOutline {
  return { text: `${code(firstLineAsTitle(check))} passes.`, check };
}
