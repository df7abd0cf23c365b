// Writes the files of a checkout to the mirror as a tree. Only the files count: nothing in any `.git` is consulted,
// but for the commit that a submodule is at.

import { join } from "node:path";
import { isWithin, look, parentsOf } from "./files.ts";
import type { Folder } from "./folder.ts";
import { AS_BYTES, fields, type Git, ignoreRule, line, pairs, terminated } from "./git.ts";
import { type Installed, isInstall } from "./installed.ts";
import { stampOf } from "./inventory.ts";
import type { Mirror } from "./mirror.ts";
import { borrowSurvey, keepSurvey } from "./surveys.ts";
import { indexInfo } from "./trees.ts";

export interface NotTheAgents {
  copied: string[];
  installed: Installed | null;
}

/** Running Python makes these, in a project that does not ignore them too. */
const CACHES = ["__pycache__", ".pytest_cache"];

/** `indexed` is the commit that the folder's index holds, if that is known. */
export async function takeSnapshot(
  mirror: Mirror,
  folder: Folder,
  base: string,
  skip: NotTheAgents,
  indexed: string | null = null,
): Promise<string> {
  const git = await folder.openGit(mirror);
  const survey = borrowSurvey(folder);
  const created = new Map(skip.installed?.created);
  const stampAt = (path: string): string | null => {
    const stats = look(join(folder.path, path));
    return stats && stampOf(stats);
  };

  // Starting from the base each time is what drops a file that an earlier snapshot had and that is ignored now.
  if (indexed !== base || !survey) await git(["read-tree", "--reset", base]);
  const changed = await updateTracked(git);

  const added = (await listUntracked(git, base, [...skip.copied, ...outermostInstalls([...created.keys()])])).filter(
    (bytes) => {
      const path = decode(bytes);
      return !created.has(path) || created.get(path) !== stampAt(path);
    },
  );
  await update(git, ["--add", "--remove", "--replace", "--stdin"], added);

  const untouched = (skip.installed?.replaced ?? []).filter(
    ({ path, stamp, original }) => original && stamp === stampAt(path),
  );
  if (untouched.length > 0) await restore(git, untouched, base);
  const tree = line(await git(["write-tree"]));
  // The index now has these as they are, so git will no longer replace them.
  for (const path of [...changed, ...added]) survey?.settled.delete(parentsOf(decode(path)).at(-1) ?? "");
  if (survey) keepSurvey(folder, survey);
  return tree;
}

function decode(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString();
}

/** Returns the paths that differed. */
async function updateTracked(git: Git): Promise<string[]> {
  const changes = pairs(await git(["diff-files", "-z", "--name-status", "--ignore-submodules=dirty"], AS_BYTES));
  const paths = (deleted: boolean): string[] =>
    changes.filter(([status]) => (status === "D") === deleted).map(([, path]) => path);
  await update(git, ["--force-remove", "--stdin"], paths(true));
  await update(git, ["--remove", "--stdin"], paths(false));
  return changes.map(([, path]) => path);
}

/** Files that are neither in the index, ignored nor in `excluded`, those inside nested repositories too. */
async function listUntracked(git: Git, base: string, excluded: string[]): Promise<string[]> {
  // A rule given this way outranks every `.gitignore`.
  const rules = excluded.map((path) => `--exclude=${ignoreRule(path)}`);
  rules.push(...CACHES.map((name) => `--exclude=${name}/`));
  const decoys: string[] = [];
  for (;;) {
    const paths = fields(await git(["ls-files", "-z", "--others", "--exclude-standard", ...rules], AS_BYTES));
    const repositories = paths.filter((path) => path.endsWith("/"));
    if (repositories.length === 0) {
      await update(git, ["--force-remove", "--stdin"], decoys);
      return paths;
    }
    // Git stops at a nested repository, unless the index has an entry inside it.
    const more = repositories.map((path) => `${path}.steadyhand-decoy`);
    await update(
      git,
      ["--index-info"],
      more.map((path) => `100644 ${"1".repeat(base.length)}\t${path}`),
    );
    decoys.push(...more);
  }
}

/** Gives files that only setup changed the content they were placed with. Those of a submodule are not ours to give. */
async function restore(git: Git, replaced: Installed["replaced"], base: string): Promise<void> {
  const submodules = fields(await git(["ls-files", "-z", "--stage"]))
    .filter((row) => row.startsWith("160000"))
    .map((row) => row.slice(row.indexOf("\t") + 1));
  const own = replaced.filter(({ path }) => !submodules.some((submodule) => isWithin(path, submodule)));
  const input = indexInfo(
    own.map(({ path, original }) => [path, original]),
    base,
  );
  await git(["update-index", "-z", "--index-info"], { input });
}

function outermostInstalls(paths: string[]): string[] {
  const outermost: string[] = [];
  for (const path of paths.filter(isInstall).sort()) {
    if (!outermost.some((folder) => isWithin(path, folder))) outermost.push(path);
  }
  return outermost;
}

async function update(git: Git, flags: string[], rows: string[]): Promise<void> {
  if (rows.length > 0) await git(["update-index", "-z", ...flags], { ...AS_BYTES, input: terminated(rows) });
}
