// A temporary folder, such as for an index that is needed only for a moment.

import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { remove } from "./files.ts";

export async function withScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "steadyhand-scratch-"));
  try {
    return await work(folder);
  } finally {
    await remove(folder);
  }
}
