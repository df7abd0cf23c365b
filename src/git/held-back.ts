// Holds a tree that was read from the user's own checkout to the rules of any other snapshot.

import type { LeftOut } from "../core/plan.ts";
import { listEntryChanges, withEntries } from "./entries.ts";
import { filteredPaths, filtersFor } from "./filters.ts";
import { withoutSecrets } from "./known-secrets.ts";
import type { Mirror } from "./mirror.ts";
import { keepOmissions, omit } from "./omissions.ts";

const SOURCE = "attached";

/** What is left out stays in the user's checkout, so no copy is kept. */
export async function holdBack(
  mirror: Mirror,
  base: string,
  given: string,
  secrets: readonly string[],
): Promise<{ tree: string; source: string; leftOut: LeftOut[] }> {
  const { inUse, usable, attributes } = await filtersFor(mirror, given);
  const byFilter = inUse ? await filteredPaths(mirror, given, attributes) : new Map<string, string[]>();
  const unfiltered = new Set([...byFilter].flatMap(([name, paths]) => (usable.includes(name) ? [] : paths)));
  const frozen = (await listEntryChanges(mirror.git, base, given)).filter(({ path }) => unfiltered.has(path));
  const allowed = await withEntries(
    mirror.git,
    given,
    frozen.map(({ path, before }) => [path, before]),
  );
  const { tree, omissions } = await withoutSecrets(mirror, base, allowed, secrets);
  omissions.push(...frozen.map(({ path }) => omit("filter", path)));
  return {
    tree,
    source: SOURCE,
    leftOut: await keepOmissions(mirror.repo.path, omissions, { source: SOURCE, kept: null }),
  };
}
