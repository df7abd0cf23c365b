// Fits text to a terminal's width, which would otherwise break its lines inside words and commands.

import { stripVTControlCharacters } from "node:util";

/** Loaded at its first use: its patterns are slow to set up, and only output to a terminal needs them. */
const widthOf: typeof import("fast-string-width").default = (text) => require("fast-string-width").default(text);

/** What the rest of a line hangs under: a ledger entry's time and goal, a list's marker, or a quote's. */
const LEAD = /^(?:[\d :-]{8,26} (?:G\d+ {1,2}| {4})| *(?:[-*·✓✗!?>] |\d+\. )?)/;
/** A word, with any code span in it whole, and the spaces before it. */
const PIECE = / *(?:``.+?``|`[^`]+`|[^ ])+/g;
/** A word, or one character of a script that has no spaces. */
const WORD = / *(?:[\u2e80-\u9fff][\u3000-\u303f\uff00-\uff1f]*|[^ \u2e80-\u9fff]+)/g;

/** Tables and fenced blocks stay as they are. */
export function wrap(text: string, width: number): string {
  let fence = "";
  const lines = text.split("\n").map((line) => {
    const [, ticks = "", rest = ""] = /^[ >]*(`{3,})([^`]*)$/.exec(line) ?? [];
    if (!fence) fence = ticks;
    else if (ticks.startsWith(fence) && !rest.trim()) fence = "";
    return fence || line.startsWith("|") || widthOf(line) <= width ? line : wrapLine(line, width);
  });
  return lines.join("\n");
}

/** A command moves to the next line whole. One that is longer than a line breaks between its words. */
function wrapLine(line: string, width: number): string {
  const lead = LEAD.exec(stripVTControlCharacters(line))?.[0] ?? "";
  const hanging = lead.length > width / 2 ? "  " : lead.replace(/[^>]/g, " ");
  const pieces = (line.match(PIECE) ?? []).flatMap((piece) => {
    const isWhole = widthOf(piece.trim()) <= width - (piece.includes("`") ? 0 : hanging.length);
    return isWhole ? piece : (piece.match(WORD) ?? []);
  });
  const lines = [""];
  let used = 0;
  for (const piece of pieces) {
    if (used <= lead.length || used + widthOf(piece) <= width) {
      lines[lines.length - 1] += piece;
      used += widthOf(piece);
      continue;
    }
    const word = piece.trimStart();
    const indent = hanging.slice(0, Math.max(0, width - widthOf(word)));
    lines.push(indent + word);
    used = indent.length + widthOf(word);
  }
  return lines.join("\n");
}

/** One line without colours, cut after a word if it is too long. */
export function shorten(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  let kept = "";
  for (const character of text) {
    if (widthOf(kept + character) > width - 1) break;
    kept += character;
  }
  const whole = text[kept.length] === " " ? kept : kept.replace(/ \S{1,20}$/, "");
  return width < 2 ? "" : `${whole.trimEnd()}…`;
}

export { widthOf };
