// Tells which of some values a commit already holds, in its files or in their paths.
//
// `git grep -F` tries its patterns one by one, which takes minutes for thousands of them on a large repository. So git
// only hands over the content, and is never given a value.

import { createHash } from "node:crypto";
import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { searchFor } from "../system/secrets/search.ts";
import { inBatches } from "./contents.ts";
import { fields, type Git } from "./git.ts";
import type { Mirror } from "./mirror.ts";

export interface CommitIn {
  mirror: Pick<Mirror, "git" | "path">;
  commit: string;
}

const LARGEST_FILE = 16 << 20;

/** A large commit takes seconds to search, so the last answer for one is kept in the mirror. */
export async function valuesInCommit({ mirror, commit }: CommitIn, values: readonly string[]): Promise<Set<string>> {
  if (values.length === 0) return new Set();
  const file = join(mirror.path, "held-values", commit);
  const question = createHash("sha256")
    .update(JSON.stringify([commit, values.toSorted()]))
    .digest("hex");
  const kept = await readFile(file, "utf8")
    .then(JSON.parse)
    .catch(() => null);
  if (kept?.question === question) return new Set(kept.held);
  const { held, isLarge } = await searchCommit(mirror.git, commit, values);
  if (isLarge) {
    await mkdir(dirname(file), { recursive: true });
    await writeFileAtomic(file, JSON.stringify({ question, held: [...held] }), { mode: 0o600 });
  }
  return held;
}

async function searchCommit(
  git: Git,
  commit: string,
  values: readonly string[],
): Promise<{ held: Set<string>; isLarge: boolean }> {
  const held = new Set<string>();
  const search = searchFor(values);
  const searchIn = (text: string): void => {
    for (const { start, end } of search(text)) held.add(copyOf(text.slice(start, end)));
  };
  const sizes = new Map<string, number>();
  for (const entry of fields(await git(["ls-tree", "-r", "-z", "--long", commit]))) {
    const tab = entry.indexOf("\t");
    const [, type, id = "", size] = entry.slice(0, tab).split(/ +/);
    searchIn(entry.slice(tab + 1));
    if (type === "blob" && Number(size) <= LARGEST_FILE) sizes.set(id, Number(size));
  }
  const batches = inBatches(sizes);
  for (const batch of batches) {
    if (values.every((value) => held.has(value))) break;
    const input = `${[...batch.keys()].join("\n")}\n`;
    searchIn((await git(["cat-file", "--batch=%(objecttype)", "--buffer"], { input })).stdout);
  }
  return { held, isLarge: batches.length > 1 };
}

/** A slice would keep the whole text that it was cut from in memory. */
function copyOf(slice: string): string {
  return Buffer.from(slice).toString();
}
