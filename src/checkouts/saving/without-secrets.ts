// Keeps the user's secrets out of every commit: a file that gains one stays in the tree as the base has it.

import { asBytes, asText } from "../../git/bytes.ts";
import { streamBlobs } from "../../git/contents.ts";
import { withoutChanges } from "../../git/entries.ts";
import type { Mirror } from "../../git/mirror.ts";
import { type EntryChange, listEntryChanges } from "../../git/raw-diff.ts";
import { searchFor } from "../../system/secrets/search.ts";
import { type Omission, omit } from "./omissions.ts";

type Side = "before" | "after";
/** For each blob, the first line that holds each secret. */
type Finds = Map<string, Map<string, number>>;

export async function withoutSecrets(
  mirror: Mirror,
  base: string,
  tree: string,
  secrets: readonly string[],
): Promise<{ tree: string; omissions: Omission[] }> {
  if (secrets.length === 0) return { tree, omissions: [] };
  const changes = await listEntryChanges(mirror.git, base, tree);
  const now = await search(mirror, changes, "after", secrets);
  const suspects = changes.filter(({ after }) => after && now.has(after.id));
  const earlier = await search(mirror, suspects, "before", secrets);
  const leaks = suspects.flatMap((change) => {
    const had = earlier.get(change.before?.id ?? "");
    const lines = [...(now.get(change.after?.id ?? "") ?? [])]
      .filter(([secret]) => !had?.has(secret))
      .map(([, line]) => line);
    return lines.length > 0 ? { ...change, lines: [...new Set(lines)].sort((a, b) => a - b) } : [];
  });
  const omissions = leaks.flatMap(({ path, lines }) =>
    lines.map((line) => omit("secret", path, `${asText(path)}:${line}`)),
  );
  return { tree: await withoutChanges(mirror.git, tree, leaks), omissions };
}

async function search(
  mirror: Mirror,
  changes: readonly EntryChange[],
  side: Side,
  secrets: readonly string[],
): Promise<Finds> {
  const ids = changes.flatMap((change) => change[side]?.id ?? []);
  const values = secrets.map(asBytes);
  const spansIn = searchFor(values);
  // A secret may lie across two chunks, so each chunk is searched with the end of the one before.
  const overlap = Math.max(...values.map(({ length }) => length)) - 1;
  const finds: Finds = new Map();
  let reading = { id: "", tail: "", line: 1 };
  await streamBlobs(mirror, ids, (id, chunk) => {
    if (reading.id !== id) reading = { id, tail: "", line: 1 };
    const text = reading.tail + chunk.toString("latin1");
    for (const { start, end } of spansIn(text)) {
      const lines = finds.get(id) ?? new Map<string, number>();
      finds.set(id, lines);
      if (!lines.has(text.slice(start, end))) lines.set(text.slice(start, end), reading.line + lineBreaks(text, start));
    }
    const cut = Math.max(0, text.length - overlap);
    reading = { id, tail: text.slice(cut), line: reading.line + lineBreaks(text, cut) };
  });
  return finds;
}

function lineBreaks(text: string, end: number): number {
  let breaks = 0;
  for (let at = text.indexOf("\n"); at >= 0 && at < end; at = text.indexOf("\n", at + 1)) breaks++;
  return breaks;
}
