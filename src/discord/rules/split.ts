// Cuts a text into pieces that each fit one Discord message and can be read alone.

const LONGEST_POST = 2000;

/** A message is `reopen + text + close`. The `text` of all pieces, joined, is what was split. */
export interface Piece {
  reopen: string;
  text: string;
  close: string;
}

/** Discord starts or ends a code block at any three backticks, wherever on a line they stand. */
const FENCE = /```/g;
const LANGUAGE = /^`{0,2}([\w+#.-]{0,32})\r?\n/;
const SEGMENTER = new Intl.Segmenter();
const CLOSE = "\n```";

interface Fence {
  start: number;
  /** After the line's end, if it opens a block and only a language, or nothing, follows it. */
  end: number;
  /** What opens the block again, or "" if this fence closes one. */
  reopen: string;
}

/**
 * `limit` counts UTF-16 units, of which a character has at least one, and must be 100 or more. A line end is passed
 * over if cutting there would leave a piece shorter than `least`.
 */
export function splitText(text: string, limit: number = LONGEST_POST, least = 1): Piece[] {
  const fences = fencesIn(text);
  const openAt = (at: number): string => fences.findLast(({ start }) => start < at)?.reopen ?? "";
  const closeAt = (at: number): string => (openAt(at) ? CLOSE.slice(text[at - 1] === "\n" ? 1 : 0) : "");
  const leavesEmptyBlock = (at: number): boolean =>
    fences.some(({ start, end, reopen }) => (reopen ? end === at : start === at));
  const pieces: Piece[] = [];
  for (let from = 0; from < text.length; ) {
    const reopen = openAt(from);
    const furthest = from + limit - reopen.length;
    const fits = (at: number): boolean =>
      at + closeAt(at).length <= furthest && !fences.some(({ start, end }) => start < at && at < end);
    // Two units past the end, since what follows a place decides whether a character ends there.
    const characters = SEGMENTER.segment(text.slice(from, furthest + 2));
    const endsCharacter = (at: number): boolean => characters.containing(at - from)?.index === at - from;
    const last = (earliest: number, suits: (at: number) => boolean): number | undefined => {
      for (let at = furthest; at >= from + earliest; at--) if (suits(at) && fits(at)) return at;
      return undefined;
    };
    const to = fits(text.length)
      ? text.length
      : (last(least, (at) => text[at - 1] === "\n" && !leavesEmptyBlock(at)) ??
        last(limit / 2, (at) => text[at - 1] === " " && endsCharacter(at)) ??
        last(1, endsCharacter) ??
        // One character with so many marks that no message holds it.
        (last(1, (at) => (text.codePointAt(at - 1) ?? 0) <= 0xffff) as number));
    pieces.push({ reopen, text: text.slice(from, to), close: closeAt(to) });
    from = to;
  }
  return pieces;
}

/** The messages to send. Discord refuses one that is blank. */
export function splitMessage(text: string): string[] {
  return splitText(text).flatMap((piece) => (piece.text.trim() ? messageOf(piece) : []));
}

/** As much of the text's start as fits one message. */
export function fitMessage(text: string, limit: number = LONGEST_POST): string {
  const [first, ...rest] = splitText(text.trim().slice(0, 2 * limit), limit - 2, limit / 2).map(messageOf);
  return first && rest.length > 0 ? `${first.trimEnd()}\n…` : (first ?? "");
}

function messageOf({ reopen, text, close }: Piece): string {
  return reopen + text + close;
}

function fencesIn(text: string): Fence[] {
  return [...text.matchAll(FENCE)].map(({ index: start }, nth) => {
    if (nth % 2 === 1) return { start, end: start + 3, reopen: "" };
    const [line = "", language = ""] = LANGUAGE.exec(text.slice(start + 3, start + 40)) ?? [];
    return { start, end: start + 3 + line.length, reopen: `\`\`\`${language}\n` };
  });
}
