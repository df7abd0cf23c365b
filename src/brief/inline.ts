// Markdown within a line: telling words from code, and making titles.

// Private-use characters, which replace code and escapes in the result of `maskNonWords`.
export const CODE_START = "\ue000";
export const CODE_END = "\ue001";
const CODE = "\ue002";
const HIDDEN = "\ue003";

const LONGEST_TITLE = 72;

/**
 * The text at the same length, with only its words left to match. A code span is covered from `CODE_START` to
 * `CODE_END`, the character after a backslash is hidden, and a comment becomes spaces.
 */
export function maskNonWords(text: string): string {
  const closer = closingRuns(text);
  const lastCommentEnd = text.lastIndexOf("-->");
  const opener = /\\[!-/:-@[-`{-~]|`+|<!--|[\ue000-\ue003]/g;
  let masked = "";
  for (let match = opener.exec(text); match; match = opener.exec(text)) {
    const [token] = match;
    let cover = token.slice(0, -1) + HIDDEN;
    if (token === "<!--") {
      if (lastCommentEnd < opener.lastIndex) continue;
      cover = " ".repeat(text.indexOf("-->", opener.lastIndex) + 3 - match.index);
    } else if (token.startsWith("`")) {
      const end = closer(token.length, opener.lastIndex);
      if (end === undefined) continue;
      cover = CODE_START + CODE.repeat(end - match.index - 2) + CODE_END;
    }
    masked += text.slice(masked.length, match.index) + cover;
    opener.lastIndex = masked.length;
  }
  return masked + text.slice(masked.length);
}

/** Finds where the next run of exactly `length` backticks ends. `from` must never go back. */
function closingRuns(text: string): (length: number, from: number) => number | undefined {
  const starts = new Map<number, number[]>();
  for (const { 0: run, index } of [...text.matchAll(/`+/g)].reverse()) {
    const same = starts.get(run.length) ?? [];
    same.push(index);
    starts.set(run.length, same);
  }
  return (length, from) => {
    const same = starts.get(length) ?? [];
    let start = same.pop();
    while (start !== undefined && start < from) start = same.pop();
    return start === undefined ? undefined : start + length;
  };
}

/** What a code span holds. */
export function codeSpanContent(span: string): string {
  const ticks = span.search(/[^`]/);
  return joinLines(span.slice(ticks, -ticks));
}

/** A heading as a title: on one line, without comments, escapes, or emphasis around all of it. */
export function titleOf(heading: string): string {
  const bare = heading.trim().replace(/^(\*{1,3}|_{1,3})((?:(?!\1).)+)\1$/s, "$2");
  const masked = maskNonWords(bare);
  const isMarkup = (at: number): boolean => masked[at] === " " || (masked[at] === "\\" && masked[at + 1] === HIDDEN);
  return joinLines(bare.replace(/\S/g, (character, at: number) => (isMarkup(at) ? "" : character)));
}

export function joinLines(text: string): string {
  return text
    .split("\n")
    .map((line) => line.trim())
    .join(" ")
    .trim();
}

/** The first line, cut at a word if it is too long for a title. */
export function firstLineAsTitle(text: string): string {
  const line = text.trim().split("\n", 1).join("").trim();
  if (line.length <= LONGEST_TITLE) return line;
  return `${line.slice(0, LONGEST_TITLE).replace(/\s+\S*$|[\ud800-\udbff]$/, "")}…`;
}
