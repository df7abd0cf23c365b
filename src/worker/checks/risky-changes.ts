// Finds changes that do harm by landing at all, since history keeps them: a large file, what looks like a secret, the
// plain text of an encrypted file, and the loss of a rule that has git encrypt a file or keep it in LFS.

import type { GuardedChange } from "../../core/proof/state.ts";
import { code, listOf } from "../../core/words.ts";
import { asText } from "../../git/bytes.ts";
import { blobSizes, inBatches, readSmallBlobs } from "../../git/contents.ts";
import { plainTextIds } from "../../git/filters/files.ts";
import { filteredPaths, filtersFor, isAttributesFile } from "../../git/filters/filters.ts";
import type { Mirror } from "../../git/mirror.ts";
import { type EntryChange, listEntryChanges } from "../../git/raw-diff.ts";
import { listTree } from "../../git/trees.ts";

type RiskyChange = Pick<GuardedChange, "path" | "why">;

const MB = 1 << 20;
const LARGEST_FILE = 5 * MB;
const SUSPECTS_NAMED = 5;

export async function findRiskyChanges(mirror: Mirror, base: string, commit: string): Promise<RiskyChange[]> {
  if (base === commit) return [];
  const all = await listEntryChanges(mirror.git, base, commit);
  // What was only moved is in the history already.
  const known = new Set(all.map(({ before }) => before?.id));
  const changes = all.filter(({ after }) => after && !known.has(after.id));
  const sizes = await blobSizes(
    mirror,
    changes.flatMap(({ before, after }) => [before?.id ?? [], after?.id ?? []].flat()),
  );
  return [
    ...largeFiles(changes, sizes),
    ...(await suspectFiles(mirror, changes, sizes)),
    ...(await plainCopies(mirror, [base, commit], changes, sizes)),
    ...(await lostFilters(mirror, base, commit, all)),
  ];
}

function largeFiles(changes: EntryChange[], sizes: Map<string, number>): RiskyChange[] {
  return changes.flatMap(({ path, before, after }) => {
    const size = sizes.get(after?.id ?? "") ?? 0;
    if (size <= LARGEST_FILE || (sizes.get(before?.id ?? "") ?? 0) > LARGEST_FILE) return [];
    return { path: asText(path), why: `a file of ${(size / MB).toFixed(1)} MB, outside Git LFS` };
  });
}

async function suspectFiles(
  mirror: Mirror,
  changes: EntryChange[],
  sizes: Map<string, number>,
): Promise<RiskyChange[]> {
  if (changes.length === 0) return [];
  const { findSuspects } = await import("../../proof/secret-patterns.ts");
  const suspects = new Map<string, Awaited<ReturnType<typeof findSuspects>>>();
  const scan = async (ids: (string | undefined)[]): Promise<void> => {
    const wanted = new Set(ids);
    for (const batch of inBatches(new Map([...sizes].filter(([id, size]) => wanted.has(id) && size <= LARGEST_FILE)))) {
      for (const [id, content] of await readSmallBlobs(mirror, batch)) {
        if (!content.includes("\0")) suspects.set(id, await findSuspects(content));
      }
    }
  };
  await scan(changes.map(({ after }) => after?.id));
  const suspected = changes.filter(({ after }) => suspects.get(after?.id ?? "")?.length);
  await scan(suspected.map(({ before }) => before?.id));
  return suspected.flatMap(({ path, before, after }) => {
    const had = new Set(suspects.get(before?.id ?? "")?.map(({ text }) => text));
    const added = suspects.get(after?.id ?? "")?.filter(({ text }) => !had.has(text)) ?? [];
    const lines = added.slice(0, SUSPECTS_NAMED).map(({ line, kind }) => `line ${line} (${kind})`);
    return added.length > 0
      ? { path: asText(path), why: `it has what looks like a secret, in ${lines.join(", ")}` }
      : [];
  });
}

async function plainCopies(
  mirror: Mirror,
  commits: string[],
  changes: EntryChange[],
  sizes: Map<string, number>,
): Promise<RiskyChange[]> {
  const originals = new Map(
    (await Promise.all(commits.map((at) => plainTextIds(mirror, at)))).flatMap((ids) => [...ids]),
  );
  return changes.flatMap(({ path, after }) => {
    const original = after && sizes.get(after.id) ? originals.get(after.id) : undefined;
    return original ? { path: asText(path), why: `it is the plain text of ${code(original)}, which git encrypts` } : [];
  });
}

async function lostFilters(
  mirror: Mirror,
  base: string,
  commit: string,
  changes: readonly EntryChange[],
): Promise<RiskyChange[]> {
  const rules = changes.map(({ path }) => path).filter(isAttributesFile);
  const filters = await filtersFor(mirror, base);
  if (rules.length === 0 || !filters.inUse) return [];
  const [before, after, listing] = await Promise.all([
    filteredPaths(mirror, base, filters.attributes),
    filteredPaths(mirror, commit, filters.attributes),
    listTree(mirror.git, commit),
  ]);
  return [...before].flatMap(([name, paths]) => {
    const still = new Set(after.get(name));
    const lost = paths.filter((path) => !still.has(path) && listing.has(asText(path))).map(asText);
    const why = `it takes the git filter ${name} off ${listOf(lost)}`;
    return lost.length > 0 ? rules.map((path) => ({ path: asText(path), why })) : [];
  });
}
