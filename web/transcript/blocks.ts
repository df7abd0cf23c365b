// Joins a transcript's chunks into the blocks that are shown. Each is small enough to draw within a frame. Pure.

import type { Chunk } from "../api/types.ts";

/** Prose longer than this is cut at the next blank line outside a code fence. */
const COMFORTABLE = 1500;
/** Anything longer than this is cut, at a line's end if it has one. */
const LONGEST = 24_000;

export interface Block extends Omit<Chunk, "position"> {
  key: string;
  /** What a tool printed. */
  output: string;
}

function continues(last: Pick<Chunk, "kind" | "session" | "turn" | "at">, chunk: Chunk): boolean {
  // A prompt is stored all at once, so one that follows it later is that of another turn.
  if (chunk.kind === "prompt" && last.at !== chunk.at) return false;
  if (last.session !== chunk.session || last.turn !== chunk.turn || chunk.kind === "tool") return false;
  return last.kind === chunk.kind || (last.kind === "tool" && chunk.kind === "output");
}

/** Blocks that do not change keep their identity. */
export function extend(blocks: readonly Block[], chunks: readonly Chunk[]): Block[] {
  const all = [...blocks];
  for (const chunk of chunks) {
    const { position, ...rest } = chunk;
    const last = all.at(-1);
    const joins = last && continues(last, chunk) && last.output.length < LONGEST;
    if (joins) all.pop();
    let block: Block = joins ? { ...last } : { ...rest, key: `${position}`, text: "", output: "" };
    if (chunk.kind === "output") block.output += chunk.text;
    else block.text += chunk.text;
    for (let part = 1, cut = cutOf(block); cut; part++, cut = cutOf(block)) {
      all.push({ ...block, text: cut.head });
      block = { ...block, key: `${position}.${part}`, text: cut.tail };
    }
    all.push(block);
  }
  return all;
}

function cutOf({ kind, text }: Block): { head: string; tail: string } | null {
  if (text.length <= (kind === "text" ? COMFORTABLE : LONGEST) || kind === "tool") return null;
  let fence: string | null = null;
  let at = 0;
  let blank = false;
  for (const line of text.slice(0, LONGEST).split("\n")) {
    // An indented line belongs to what is above it.
    if (kind === "text" && blank && !fence && at > COMFORTABLE && /^\S/.test(line)) {
      return { head: text.slice(0, at), tail: text.slice(at) };
    }
    const mark = /^ {0,3}(`{3,20}|~{3,20})/.exec(line)?.[1];
    if (mark && (!fence || mark.startsWith(fence))) fence = fence ? null : mark;
    blank = line.trim() === "";
    at += line.length + 1;
  }
  if (text.length <= LONGEST) return null;
  const lineEnd = text.lastIndexOf("\n", LONGEST) + 1;
  const end = lineEnd > LONGEST / 2 ? lineEnd : LONGEST - (/[\udc00-\udfff]/.test(text.charAt(LONGEST)) ? 1 : 0);
  return { head: text.slice(0, end), tail: (fence && kind === "text" ? `${fence}\n` : "") + text.slice(end) };
}

/** How many chunks at the start of a page may belong to a block that began on the page before. */
export function looseStart(chunks: readonly Chunk[]): number {
  const start = chunks.findIndex((chunk, index) => {
    const before = chunks[index - 1];
    return chunk.kind === "tool" || (before !== undefined && !continues(before, chunk));
  });
  return Math.max(start, 0);
}
