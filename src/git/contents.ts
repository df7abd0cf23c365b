// Reads the content of files in the mirror, however large they are, in bounded memory.

import { createReadStream } from "node:fs";
import { findObject, LONGEST_POINTER, pointersIn } from "./filters/lfs.ts";
import { AS_BYTES } from "./git.ts";
import type { Mirror } from "./mirror.ts";

/** In bytes. Smaller files are read many at a time, up to this much. */
const BATCH = 16 << 20;

/** The size of each blob, by its id. */
export async function blobSizes({ git }: Mirror, ids: string[]): Promise<Map<string, number>> {
  if (ids.length === 0) return new Map();
  const { stdout } = await git(["cat-file", "--batch-check"], { input: `${ids.join("\n")}\n` });
  return new Map([...stdout.matchAll(/^(\w+) blob (\d+)$/gm)].map(([, id = "", size]) => [id, Number(size)]));
}

/** The content of each blob as bytes, all in memory at once. */
export async function readSmallBlobs({ git }: Mirror, sizes: Map<string, number>): Promise<Map<string, string>> {
  if (sizes.size === 0) return new Map();
  const { stdout } = await git(["cat-file", "--batch="], { ...AS_BYTES, input: `${[...sizes.keys()].join("\n")}\n` });
  let end = -1;
  return new Map(
    [...sizes].map(([id, size]) => {
      // Each blob stands between an empty header line and a line break.
      const start = end + 2;
      end = start + size;
      return [id, stdout.slice(start, end)];
    }),
  );
}

/** The same blobs, in groups that each fit in memory. */
export function inBatches(sizes: Map<string, number>): Map<string, number>[] {
  const batches: Map<string, number>[] = [];
  let remaining = 0;
  for (const [id, size] of sizes) {
    if (size >= remaining) {
      batches.push(new Map());
      remaining = BATCH;
    }
    batches.at(-1)?.set(id, size);
    remaining -= size;
  }
  return batches;
}

/** Gives `take` each blob's content, in one piece or several. For an LFS pointer, that is the content of its object. */
export async function streamBlobs(
  mirror: Mirror,
  ids: string[],
  take: (id: string, chunk: Buffer) => void,
): Promise<void> {
  const sizes = await blobSizes(mirror, ids);
  for (const [id, size] of sizes) {
    if (size <= BATCH) continue;
    await mirror.git(["cat-file", "blob", id], { onOutput: (chunk) => take(id, chunk) });
    sizes.delete(id);
  }
  for (const batch of inBatches(sizes)) {
    for (const [id, content] of await readSmallBlobs(mirror, batch)) {
      const [pointer] = content.length < LONGEST_POINTER ? pointersIn(content) : [];
      const object = pointer && (await findObject(mirror, pointer));
      if (object) for await (const chunk of createReadStream(object, { highWaterMark: 1 << 20 })) take(id, chunk);
      else take(id, Buffer.from(content, "latin1"));
    }
  }
}
