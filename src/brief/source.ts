// The text of a brief with its name: slices of it, and refusals that point at a line.

import { Failure } from "../core/errors.ts";

/** Offsets into the brief. `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

/** A span to leave out of a slice, or to replace. */
export interface Cut extends Span {
  replacement?: string;
}

export class Source {
  readonly text: string;
  readonly name: string;
  /** The folder of the user's checkout in which checks would run, if it is known. */
  readonly root: string | null;

  constructor(text: string, name: string, root: string | null = null) {
    this.root = root;
    this.text = text;
    this.name = name;
  }

  slice({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  /** The span without the cuts, which are in order. A cut leaves no gap wider than those that were beside it. */
  without(span: Span, cuts: Cut[]): string {
    const kept: string[] = [];
    let gap = "";
    let from = span.start;
    for (const { start, end, replacement } of [...cuts, { start: span.end, end: span.end }]) {
      const piece = this.text.slice(from, start);
      const words = piece.trim();
      const leading = piece.slice(0, piece.length - piece.trimStart().length);
      if (width(leading) >= width(gap)) gap = leading;
      if (words) {
        kept.push(kept.length > 0 ? gap : "", words);
        gap = piece.slice(leading.length + words.length);
      }
      if (replacement) {
        kept.push(kept.length > 0 ? gap : "", replacement);
        gap = "";
      }
      from = Math.max(from, end);
    }
    return kept.join("");
  }

  /** `message` says what happened, then the fix. */
  refusal(offset: number, message: string): Failure {
    return new Failure("BAD_BRIEF", `${this.name}:${this.text.slice(0, offset).split("\n").length}: ${message}`);
  }
}

/** Ranks white space from narrow to wide: within a line, between lines, between paragraphs. */
function width(space: string): number {
  return space.split("\n", 3).length;
}
