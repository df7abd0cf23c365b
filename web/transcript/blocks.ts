// Joins a transcript's chunks into the blocks that are shown. Each is small enough to draw within a frame. Pure.

import type { Chunk } from "../api/types.ts";

/** Prose longer than this is cut at the next blank line outside a code fence. */
const COMFORTABLE = 1500;
/** Anything longer than this is cut, at a line's end if it has one. */
const LONGEST = 24_000;

export interface Block extends Omit<Chunk, "position"> {
  key: string;
  /** What a tool printed, or the answer that a permission got. */
  output: string;
  failed?: true;
}

/** A chunk of these kinds belongs under the call or the request with its `ref`, however much has come between. */
const HEADS: Partial<Record<Chunk["kind"], Chunk["kind"]>> = { output: "tool", failed: "tool", answer: "permission" };

type Part = Pick<Chunk, "kind" | "session" | "turn" | "at" | "ref">;

function continues(last: Part, chunk: Chunk): boolean {
  // These are stored all at once, so one that follows later is another.
  if (["prompt", "message", "error"].includes(chunk.kind) && last.at !== chunk.at) return false;
  if (last.session !== chunk.session || last.turn !== chunk.turn || chunk.kind === "tool") return false;
  // An earlier release kept no `ref`, and so its output goes with the call before it.
  return last.ref === chunk.ref && (last.kind === chunk.kind || last.kind === HEADS[chunk.kind]);
}

/** Puts `part` under its call or its request. False if it has none among `all`. */
function attach(all: Block[], part: Block): boolean {
  const head = HEADS[part.kind];
  if (!head || part.ref === undefined) return false;
  const isRelated = ({ ref, session }: Block): boolean => ref === part.ref && session === part.session;
  const start = all.findLastIndex((block) => block.kind === head && isRelated(block));
  const first = all[start];
  if (!first) return false;
  if (part.kind === "failed") {
    all[start] = { ...first, failed: true };
    return true;
  }
  // Long output goes on in blocks of its own, right under the call.
  let [end, last] = [start, first];
  for (let next = all[end + 1]; next?.kind === "output" && isRelated(next); next = all[end + 1]) {
    [end, last] = [end + 1, next];
  }
  if (last.output.length < LONGEST) all[end] = { ...last, output: last.output + part.output };
  else all.splice(end + 1, 0, part);
  return true;
}

/** Puts the blocks of an earlier page in front. What belongs under one of their calls moves there. */
export function prepend(earlier: readonly Block[], later: readonly Block[]): Block[] {
  const [front, back] = [[...earlier], [] as Block[]];
  const heads = new Set<string>();
  for (const block of later) {
    const name = `${block.session} ${block.ref}`;
    if (block.kind === "tool") heads.add(name);
    if (heads.has(name) || !attach(front, block)) back.push(block);
  }
  return [...front, ...back];
}

/** Blocks that do not change keep their identity. */
export function extend(blocks: readonly Block[], chunks: readonly Chunk[]): Block[] {
  const all = [...blocks];
  for (const chunk of chunks) {
    const { position, text, ...rest } = chunk;
    const content =
      chunk.kind === "output" || chunk.kind === "answer" ? { text: "", output: text } : { text, output: "" };
    let block: Block = { ...rest, key: `${position}`, ...content };
    if (attach(all, block)) continue;
    const last = all.at(-1);
    if (last && continues(last, chunk) && last.output.length < LONGEST) {
      all.pop();
      block = { ...last, text: last.text + content.text, output: last.output + content.output };
    }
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
