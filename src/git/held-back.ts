// Holds a tree that was read from the user's own checkout to the rules of any other snapshot.

import { join } from "node:path";
import type { LeftOut } from "../core/plan.ts";
import { fileAt } from "./bytes.ts";
import { listEntryChanges, withEntries } from "./entries.ts";
import { look } from "./files.ts";
import { filteredPaths, filtersFor } from "./filters.ts";
import { AS_BYTES, fields } from "./git.ts";
import { withoutSecrets } from "./known-secrets.ts";
import type { Mirror } from "./mirror.ts";
import { keepOmissions, omit } from "./omissions.ts";
import { userGit } from "./repository.ts";

const SOURCE = "attached";

interface Rules {
  secrets: readonly string[];
  /** The paths that `copy` names. */
  copied: string[];
  /** When the goal's work began. */
  since: number;
}

/** What is left out stays in the user's checkout, so no copy is kept. */
export async function holdBack(
  mirror: Mirror,
  base: string,
  given: string,
  { secrets, copied, since }: Rules,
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
  omissions.push(...(await writtenAmongCopies(mirror.repo.path, copied, since)).map((path) => omit("copied", path)));
  return {
    tree,
    source: SOURCE,
    leftOut: await keepOmissions(mirror.repo.path, omissions, { source: SOURCE, kept: null }),
  };
}

/** In the user's checkout, a new file in a `copy` folder cannot be told from a private one, unless it is added to git. */
async function writtenAmongCopies(root: string, copied: string[], since: number): Promise<string[]> {
  const folders = copied.filter((path) => look(join(root, path))?.isDirectory());
  if (folders.length === 0) return [];
  const args = ["ls-files", "-z", "--others", "--exclude-standard", "--", ...folders];
  const untracked = fields(await userGit(root)(args, { ...AS_BYTES, env: { GIT_LITERAL_PATHSPECS: "1" } }));
  return untracked.filter((path) => (look(fileAt(root, path))?.mtimeMs ?? 0) >= since);
}
