// Leaves out of a tree from the user's own checkout what any other snapshot would leave out.

import { join } from "node:path";
import type { LeftOut } from "../../core/plan/state.ts";
import { asBytes, asText, fileAt } from "../../git/bytes.ts";
import { withoutChanges } from "../../git/entries.ts";
import { filtersFor, pathsByFilter } from "../../git/filters/filters.ts";
import { AS_BYTES, fields } from "../../git/git.ts";
import { entriesOfMode, type Listing, SUBMODULE_MODE } from "../../git/listing.ts";
import type { Mirror } from "../../git/mirror.ts";
import { listEntryChanges } from "../../git/raw-diff.ts";
import { userGit } from "../../git/repository/read.ts";
import { listTree } from "../../git/trees.ts";
import { isWithin, listIfThere, lstatOrNull, parentsOf } from "../../system/files.ts";
import { keepOmissions, type Omission, omit } from "./omissions.ts";
import { withoutSecrets } from "./without-secrets.ts";

const SOURCE = "attached";

interface Rules {
  secrets: readonly string[];
  /** The paths that `copy` names. */
  copied: string[];
  /** When the goal's work began. */
  since: number;
}

/** What is left out stays in the user's checkout, so no copy is kept. */
export async function withoutOmissions(
  mirror: Mirror,
  base: string,
  given: string,
  rules: Rules,
): Promise<{ tree: string; source: string; leftOut: LeftOut[] }> {
  const { usable } = await filtersFor(mirror, given);
  const byFilter = await pathsByFilter(mirror, given);
  const unfiltered = new Set([...byFilter].flatMap(([name, paths]) => (usable.includes(name) ? [] : paths)));
  const frozen = (await listEntryChanges(mirror.git, base, given)).filter(({ path }) => unfiltered.has(path));
  const allowed = await withoutChanges(mirror.git, given, frozen);
  const { tree, omissions } = await withoutSecrets(mirror, base, allowed, rules.secrets);
  omissions.push(...frozen.map(({ path }) => omit("filter", path)));
  omissions.push(...(await writtenElsewhere(mirror.repo.path, await listTree(mirror.git, given), rules)));
  return { tree, source: SOURCE, leftOut: await keepOmissions(mirror.repo.path, omissions, SOURCE, null) };
}

/**
 * What was written since the work began where the files are not read: in a submodule, in a repository inside the
 * checkout, and in a `copy` folder, where a new file cannot be told from a private one unless it is added to git.
 */
async function writtenElsewhere(root: string, listing: Listing, { copied, since }: Rules): Promise<Omission[]> {
  const list = async (folder: string, flags: string[] = []): Promise<string[]> => {
    const args = ["ls-files", "-z", "--others", "--exclude-standard", ...flags];
    const paths = fields(await userGit(join(root, folder))(args, { ...AS_BYTES, allow: [128] }));
    return paths.map((path) => join(asBytes(folder), path));
  };
  // A deletion shows in the time of the nearest folder that is left.
  const isRecent = (path: string): boolean => {
    const stats = [...parentsOf(path), path].map((part) => lstatOrNull(fileAt(root, part))).findLast(Boolean);
    return (stats?.mtimeMs ?? 0) >= since;
  };
  const folders = copied.filter((path) => lstatOrNull(join(root, path))?.isDirectory());
  const untracked = await list("");
  const omissions = untracked
    .filter((path) => folders.some((folder) => isWithin(asText(path), folder)) && isRecent(path))
    .map((path) => omit("copied", path));
  const submodules = entriesOfMode(listing, SUBMODULE_MODE).map(([path]) => path);
  const repositories = untracked.filter((path) => path.endsWith("/")).map(asText);
  // Git does not look into the folder of a submodule that is not checked out.
  const changedIn = async (folder: string): Promise<string[]> =>
    lstatOrNull(join(root, folder, ".git"))
      ? list(folder, ["--modified"])
      : (await listIfThere(join(root, folder))).map((name) => asBytes(join(folder, name)));
  for (const folder of [...submodules, ...repositories]) {
    const written = (await changedIn(folder)).filter(isRecent);
    omissions.push(...written.map((path) => omit(submodules.includes(folder) ? "submodule" : "worktree", path)));
  }
  return omissions;
}
