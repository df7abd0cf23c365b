// Reads one section of a brief: its checks, criteria and other labels, and the Markdown that is left.

import type { CriterionOutline } from "../core/plan/outline.ts";
import { code } from "../core/words.ts";
import { type Block, leafBlocks } from "./blocks.ts";
import { refuseHiddenGoalsOrChecks } from "./hidden.ts";
import { firstLineAsTitle, joinLines, maskNonWords } from "./inline.ts";
import { type Label, readLabels } from "./labels.ts";
import type { Section } from "./sections.ts";
import type { Cut, Source } from "./source.ts";

/** The language of a fence whose content is taken as plain words, whatever lists, headings or labels it holds. */
export const VERBATIM = "verbatim";

export interface Body {
  markdown: string;
  /** Outside a goal, only those with a check. */
  criteria: CriterionOutline[];
  after: Label[];
  unchanged: boolean;
}

type LabelsOf = (block: Block) => Label[];

const MARKER = /^(?:[-+*]|\d+[.)])\s*(?:\[[ xX]\](?:\s+|$))?/;

/** `omitted` is a block that is read like any other, but left out of the Markdown. */
export function readBody(source: Source, { goal, blocks }: Section, omitted?: Block): Body {
  const labelsOf = findLabels(source, blocks, goal !== null);
  const criteria: CriterionOutline[] = [];
  const cuts: Cut[] = [];
  for (const block of blocks) {
    const isCriterion = goal !== null && block.kind === "item";
    const found = isCriterion ? itemCriteria(source, block, labelsOf) : checksOf(labelsOf(block)).map(bareCriterion);
    for (const criterion of found) criteria.push(criterion);
    // A command fenced below its label is already cut with that label.
    if (block.end <= (cuts.at(-1)?.end ?? -1)) continue;
    const end = Math.max(block.end, labelsOf(block).at(-1)?.end ?? 0);
    const gone = isCriterion || block === omitted;
    for (const cut of gone ? [{ start: block.start, end }] : cutsOf(source, block, labelsOf)) cuts.push(cut);
  }
  const span = { start: blocks[0]?.start ?? 0, end: blocks.at(-1)?.end ?? 0 };
  const labels = blocks.flatMap(labelsOf);
  const after = labels.filter(({ kind }) => kind === "after");
  const unchanged = labels.some(({ kind }) => kind === "unchanged");
  return { markdown: source.without(span, cuts), criteria, after, unchanged };
}

function findLabels(source: Source, blocks: Block[], inGoal: boolean): LabelsOf {
  const leaves = blocks.flatMap(leafBlocks);
  const labels = new Map<Block, Label[]>();
  for (const [index, leaf] of leaves.entries()) {
    refuseHiddenGoalsOrChecks(source, leaf);
    const next = leaves[index + 1];
    if (leaf.kind === "paragraph") labels.set(leaf, readLabels(source, leaf, next, inGoal));
    // "Health Check: the details" is a fine heading, so one counts only if a command comes with it.
    if (leaf.kind === "heading" && /check[*_]*:[\s*_]*(\ue000|$)/i.test(maskNonWords(source.slice(leaf.words)))) {
      labels.set(leaf, readLabels(source, leaf.words, next, false));
    }
  }
  // A list item's labels are cached, since each list around it asks for them again.
  return function labelsOf(block: Block): Label[] {
    if (block.kind === "item" && !labels.has(block)) labels.set(block, block.blocks.flatMap(labelsOf));
    return labels.get(block) ?? [];
  };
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
