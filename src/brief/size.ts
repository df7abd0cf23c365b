// Measures a brief by the work that it gives the Markdown parser, and refuses one that would keep it busy for long.
//
// That work is in the parts, not the characters: a part is a line, or a marker of a list item or quote at its start.

import { thousands } from "../core/words.ts";
import type { Source, Span } from "./source.ts";

/** Room for a whole megabyte of a log with lines of 7 bytes, or of a list with items of 14. */
const MOST_PARTS = 150_000;
const MOST_MARKERS_ON_A_LINE = 99;
/** A list item or quote has to be parsed whole. */
const MOST_NESTED_LINES = 1000;
/** In flat parts. It is enough for the longest brief with lists three deep throughout. */
const MOST_WORK = 2.4 * MOST_PARTS;
/** A part takes as long again for each this many lists or quotes that it stands in. */
const DEPTH_THAT_DOUBLES = 3;

const MARKER = /[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)])(?![^ \t\n]))/y;

/** For each part from `start` on, where its line starts. */
export function partsOf(source: Source, start: number): number[] {
  const { text } = source;
  const parts: number[] = [];
  for (let line = start; line < text.length; line = text.indexOf("\n", line) + 1 || text.length) {
    const first = parts.push(line);
    for (MARKER.lastIndex = line; MARKER.test(text); ) {
      if (parts.push(line) - first <= MOST_MARKERS_ON_A_LINE) continue;
      throw source.refusal(line, `this line is nested ${MOST_MARKERS_ON_A_LINE + 1} lists or quotes deep. Flatten it.`);
    }
    if (parts.length <= MOST_PARTS) continue;
    throw source.refusal(
      line,
      `the brief has over ${thousands(MOST_PARTS)} lines, with each list item or quoted line counted twice. ` +
        "Split it, or move long material into files that it names.",
    );
  }
  return parts;
}

/** `nested` is a list item or a quote. */
export function refuseOversized(source: Source, nested: Span): void {
  if (source.slice(nested).split("\n").length <= MOST_NESTED_LINES) return;
  throw source.refusal(
    nested.start,
    `this list item or quote is over ${MOST_NESTED_LINES} lines long. Move the long part into a fenced block of its own.`,
  );
}

/** Gives a function to tell of each stretch that was parsed. It refuses the brief once they add up to too much. */
export function workMeter(source: Source): (start: number, parts: number, depth: number) => void {
  let work = 0;
  return (start, parts, depth) => {
    work += parts * (1 + depth / DEPTH_THAT_DOUBLES);
    if (work <= MOST_WORK) return;
    throw source.refusal(
      start,
      "the brief has too much inside lists and quotes by this line. Flatten it, or split it.",
    );
  };
}
