// Finds the line `Behaviour: unchanged`, which says that a goal's checks need only hold.

import { leafBlocks } from "./blocks.ts";
import { maskNonWords } from "./inline.ts";
import type { Section } from "./sections.ts";
import type { Source, Span } from "./source.ts";

/** With words after it, as in "Behaviour: unchanged for valid input", it is a sentence and no label. */
const LINE =
  /^[^\S\n]*(?:\[[ xX]\] +)?[*_]{0,3}behaviou?r[*_]{0,3}[^\S\n]?[:：][*_]{0,3}[^\S\n]*[*_]{0,3}unchanged(?![^\S\n]*[\p{L}\p{N}])[*_.\\]*(.*)$/gimu;

/** Refuses a line that goes on after its label, since what follows may take it back. */
export function findUnchangedLines(source: Source, span: Span): Span[] {
  return [...maskNonWords(source.slice(span)).matchAll(LINE)].map(({ 0: line, 1: rest = "", index }) => {
    const start = span.start + index;
    if (rest.trim() === "") return { start, end: start + line.length };
    throw source.refusal(start, 'this line goes on after "Behaviour: unchanged". Put the rest on a line of its own.');
  });
}

export function refuseUnchangedOutsideGoals(source: Source, sections: Section[]): void {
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
  return [...maskNonWords(objective ?? "").matchAll(LINE)].some(([, rest = ""]) => rest.trim() === "");
}
