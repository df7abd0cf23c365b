// Finds the line `Behaviour: unchanged`, which says that a goal's checks need only hold.

import { leafBlocks } from "./blocks.ts";
import { maskNonWords } from "./inline.ts";
import type { Section } from "./sections.ts";
import type { Source, Span } from "./source.ts";

/** It starts a line, or follows a sentence or a code span. With words after it, it is a sentence and no label. */
const LINE =
  /(?:^[^\S\n]*(?:\[[ xX]\] +)?|(?<=[.!?;\ue001][^\S\n]{1,3}))[*_]{0,3}behaviou?r[*_]{0,3}[^\S\n]?[:：][*_]{0,3}[^\S\n]*[*_]{0,3}unchanged(?![^\S\n]*[\p{L}\p{N}])[*_.\\]*(.*)$/gimu;
/** The label or its value as a code span, alone on a line. */
const AS_CODE = /^[^\S\n]*(?:`behaviou?r: *unchanged`|[*_]{0,3}behaviou?r:[*_]{0,3} *`unchanged`)\.?[^\S\n]*$/gim;

function labelsIn(text: string): RegExpExecArray[] {
  return [...maskNonWords(text.replace(AS_CODE, (line) => line.replaceAll("`", "*"))).matchAll(LINE)];
}

/** Refuses a line that goes on after its label, since what follows may take it back. */
export function findUnchangedLines(source: Source, span: Span): Span[] {
  return labelsIn(source.slice(span)).map(({ 0: line, 1: rest = "", index }) => {
    const start = span.start + index;
    if (rest.trim() === "") return { start, end: start + line.length };
    throw source.refusal(start, 'this line goes on after "Behaviour: unchanged". Put the rest on a line of its own.');
  });
}

export function refuseMisplacedUnchanged(source: Source, sections: Section[]): void {
  const blocks = sections.flatMap(({ blocks }) => blocks);
  const heading = blocks.find((block) => block.kind === "heading" && saysUnchanged(source.slice(block.words)));
  if (heading) throw source.refusal(heading.start, '"Behaviour: unchanged" is a heading. Write it as a plain line.');
  const outside = sections.flatMap(({ goal, blocks }) => (goal ? [] : blocks.flatMap(leafBlocks)));
  const found = outside.find((block) => block.kind === "paragraph" && saysUnchanged(source.slice(block)));
  if (found)
    throw source.refusal(
      found.start,
      '"Behaviour: unchanged" is outside any goal. Put it in each goal that it is meant for.',
    );
}

/** For an objective that is given apart from a brief. */
export function saysUnchanged(objective: string | undefined): boolean {
  return labelsIn(objective ?? "").some(([, rest = ""]) => rest.trim() === "");
}
