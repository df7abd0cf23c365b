// Reads the brief that a command was given.

import { createReadStream } from "node:fs";
import type { Brief } from "../app/plans/create-plan.ts";
import { decodeBrief, MAX_BRIEF_BYTES } from "../brief/decode.ts";
import { Failure, messageOf } from "../core/errors.ts";

const CAUSES: Record<string, string> = { ENOENT: "there is no such file", EISDIR: "it is a folder" };

export async function readBrief(file: string | undefined, message?: string): Promise<Brief> {
  if (message !== undefined && file === undefined)
    return { text: decodeBrief(Buffer.from(message), "-m"), source: "-m" };
  if (message !== undefined || file === undefined) {
    throw new Failure("BAD_USAGE", 'Give one brief: a file, - for stdin, or -m "what you want".');
  }
  const source = file === "-" ? "stdin" : file;
  const chunks: Buffer[] = [];
  try {
    let size = 0;
    for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_BRIEF_BYTES) break;
    }
  } catch (error) {
    const why = CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw new Failure(
      "BAD_BRIEF",
      `${file}: cannot be read (${why}). Name a Markdown file, or use -m "what you want".`,
    );
  }
  return { text: decodeBrief(Buffer.concat(chunks), source), source };
}
