// Refuses a brief in which a Markdown mistake would hide a goal or a check. An example is hidden on purpose: it is in
// a closed fence, a closed comment, or a quote.

import type { Block } from "./blocks.ts";
import { maskNonWords } from "./inline.ts";
import type { Source } from "./source.ts";

const GOAL_OR_CHECK =
  /^[ \t]*#+[ \t\u00a0*_]*(?:goal|task)[ \u00a0\d]*:|(?<![a-z][ -])\bcheck[*_]{0,3}:[\s*_]*[`\ue000]/im;
/** With a capital, it is a label after a word too. */
const CHECK = /\bCheck[*_]{0,3}:[\s*_]*[`\ue000]/;
const UNSPACED_HEADING = /^[^\S\n]*#{1,6}[^\S\n]*[*_]{0,3}(?:goal|task)(?:[^\S\n]|\d)*:/im;

export function refuseHiddenGoalsOrChecks(source: Source, block: Block): void {
  const text = source.slice(block);
  const refuse = (offset: number, message: string): void => {
    if (offset >= 0) throw source.refusal(block.start + offset, message);
  };
  const refuseUnclosed = (what: string, closer: string): void => {
    if (findGoalOrCheck(text) >= 0)
      refuse(0, `this ${what} is never closed, so it hides a goal or check. Add ${closer}.`);
  };
  switch (block.kind) {
    case "paragraph":
      refuse(maskNonWords(text).search(UNSPACED_HEADING), "this goal is not a heading. Put a plain space after the #.");
      break;
    case "fence":
      if (!isClosed(text)) refuseUnclosed("fenced block", "its closing fence");
      break;
    case "html":
      if (text.lastIndexOf("<!--") > text.lastIndexOf("-->")) refuseUnclosed("comment", "-->");
      if (/^\s*<pre\b/i.test(text)) break;
      refuse(
        findGoalOrCheck(maskNonWords(text)),
        "this goal or check is part of some HTML. Put a blank line before it.",
      );
      break;
    case "indented":
      refuse(
        findGoalOrCheck(text),
        "this goal or check is indented so far that it is code. Indent it less or, if it is an example, fence it.",
      );
      break;
    case "quote":
      refuse(
        text.search(/^(?![ \t]*>)(?:.*\bcheck[*_]{0,3}:[\s*_]*(?:`|$)|[ \t*_]*after[*_]{0,3}:)/im),
        "this line runs on from the quote above it. Put a blank line before it or, if it is an example, a >.",
      );
      break;
  }
}

function findGoalOrCheck(text: string): number {
  const at = text.search(GOAL_OR_CHECK);
  return at >= 0 ? at : text.search(CHECK);
}

function isClosed(fenced: string): boolean {
  const opening = /^(`+|~+)/.exec(fenced)?.[0] ?? "";
  const lastLine = fenced.slice(fenced.lastIndexOf("\n") + 1).trim();
  return fenced.includes("\n") && lastLine.startsWith(opening) && /^(`+|~+)$/.test(lastLine);
}
