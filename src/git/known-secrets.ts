// Keeps the user's secrets out of every commit: a file that gains one stays in the tree as the base has it.

import { asText } from "./bytes.ts";
import { streamBlobs } from "./contents.ts";
import { listEntryChanges, withEntries } from "./entries.ts";
import type { Mirror } from "./mirror.ts";
import { type Omission, omit } from "./omissions.ts";

/** For each blob, the first line that holds each secret. */
type Finds = Map<string, Map<string, number>>;

const NEWLINE = 10;

export async function withoutSecrets(
  mirror: Mirror,
  base: string,
  tree: string,
  secrets: readonly string[],
): Promise<{ tree: string; omissions: Omission[] }> {
  if (secrets.length === 0) return { tree, omissions: [] };
  const changes = await listEntryChanges(mirror.git, base, tree);
  const now = await search(
    mirror,
    changes.flatMap(({ after }) => after?.id ?? []),
    secrets,
  );
  const suspects = changes.filter(({ after }) => after && now.has(after.id));
  const earlier = await search(
    mirror,
    suspects.flatMap(({ before }) => before?.id ?? []),
    secrets,
  );
  const leaks = suspects.flatMap((change) => {
    const had = earlier.get(change.before?.id ?? "");
    const lines = [...(now.get(change.after?.id ?? "") ?? [])]
      .filter(([secret]) => !had?.has(secret))
      .map(([, line]) => line);
    return lines.length > 0 ? { change, lines: [...new Set(lines)].sort((a, b) => a - b) } : [];
  });
  return {
    tree: await withEntries(
      mirror.git,
      tree,
      leaks.map(({ change }) => [change.path, change.before]),
    ),
    omissions: leaks.flatMap(({ change: { path }, lines }) =>
      lines.map((line) => omit("secret", path, `${asText(path)}:${line}`)),
    ),
  };
}

async function search(mirror: Mirror, ids: string[], secrets: readonly string[]): Promise<Finds> {
  const values = secrets.map((secret) => [secret, Buffer.from(secret)] as const);
  // A secret may lie across two chunks, so each chunk is searched with the end of the one before.
  const overlap = Math.max(...values.map(([, bytes]) => bytes.length)) - 1;
  const finds: Finds = new Map();
  let reading: { id: string; carried: Buffer; line: number } = { id: "", carried: Buffer.alloc(0), line: 1 };
  await streamBlobs(mirror, ids, (id, chunk) => {
    if (reading.id !== id) reading = { id, carried: Buffer.alloc(0), line: 1 };
    const text = Buffer.concat([reading.carried, chunk]);
    for (const [secret, bytes] of values) {
      const at = finds.get(id)?.has(secret) ? -1 : text.indexOf(bytes);
      if (at >= 0) finds.set(id, (finds.get(id) ?? new Map()).set(secret, reading.line + lineBreaks(text, at)));
    }
    const cut = Math.max(0, text.length - overlap);
    reading = { id, carried: text.subarray(cut), line: reading.line + lineBreaks(text, cut) };
  });
  return finds;
}

function lineBreaks(text: Buffer, end: number): number {
  let breaks = 0;
  for (let at = text.indexOf(NEWLINE); at >= 0 && at < end; at = text.indexOf(NEWLINE, at + 1)) breaks++;
  return breaks;
}
