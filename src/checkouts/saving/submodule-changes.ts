// What an owner did to submodules. A pointer lands if its commit can be had from the submodule's own repository. Files
// that were changed inside one cannot land, since they belong to that repository.

import { join } from "node:path";
import { asBytes, asText, fileAt } from "../../git/bytes.ts";
import { readIndex, setEntries, updateIndex } from "../../git/entries.ts";
import { fetchObjects } from "../../git/fetch.ts";
import { filtersFor } from "../../git/filters/filters.ts";
import { nullOn } from "../../git/git.ts";
import { entriesOfMode, SUBMODULE_MODE } from "../../git/listing.ts";
import type { Mirror } from "../../git/mirror.ts";
import type { EntryChange } from "../../git/raw-diff.ts";
import { declaredPaths, obtainSubmodule } from "../../git/submodules.ts";
import { lstatOrNull } from "../../system/files.ts";
import { stampAt } from "../inventory.ts";
import { differingFiles } from "./differing-files.ts";
import { type Omission, omit } from "./omissions.ts";
import type { Taking } from "./taking.ts";

/** Puts each submodule's pointer in the index. Returns their paths, as bytes, and the changes inside them. */
export async function settleSubmodules(
  taking: Taking,
  modified: string[],
  staged: EntryChange[],
): Promise<{ paths: string[]; omissions: Omission[] }> {
  const { mirror, root, git, base, listing, layout } = taking;
  const stagedPointers = staged.filter(({ after }) => after?.mode === SUBMODULE_MODE).map(({ path }) => path);
  if (stagedPointers.length + entriesOfMode(listing, SUBMODULE_MODE).length === 0) return { paths: [], omissions: [] };
  const declared = await declaredPaths(mirror, join(root, ".gitmodules"));
  // A repository that was staged and is not declared is no submodule, and lands as files.
  const isFolder = (path: string): boolean => lstatOrNull(fileAt(root, path))?.isDirectory() === true;
  const meant = stagedPointers.filter((path) => declared.has(asText(path)) && isFolder(path));
  const added = meant.filter((path) => lstatOrNull(fileAt(root, `${path}/.git`)));
  const moved = modified.filter((path) => listing.get(asText(path))?.mode === SUBMODULE_MODE && isFolder(path));
  // Git puts no pointer where its index has a folder.
  const replaced = added.flatMap((path) =>
    [...listing.keys()].map(asBytes).filter((file) => file.startsWith(`${path}/`)),
  );
  await updateIndex(git, ["--force-remove", "--stdin"], replaced);
  await updateIndex(git, ["--add", "--stdin"], [...added, ...moved]);

  const placed = new Map(layout?.submodules.map(({ path, commit }) => [path, commit]));
  const pointers = [...(await readIndex(git))].filter(([, { mode }]) => mode === SUBMODULE_MODE);
  const commits = new Map<string, string | null>();
  for (const [bytes, { id }] of pointers) {
    const path = asText(bytes);
    const original = listing.get(path);
    const url = declared.get(path);
    if (id === original?.id && placed.has(path)) {
      commits.set(path, placed.get(path) ?? (await ifOwnerFetched(taking, path, id)));
    } else if (id === original?.id) {
      commits.set(path, await ifObtained(mirror, id));
    } else if (url && (await obtainSubmodule(mirror, { path, commit: id }, url).catch(nullOn("SETUP_FAILED")))) {
      commits.set(path, id);
    } else {
      await setEntries(git, base, [[bytes, original ?? null]]);
      commits.set(path, original ? await ifObtained(mirror, original.id) : null);
    }
  }
  // Those inside a submodule are compared with the commit that they were placed at.
  for (const [path, commit] of placed) {
    if ([...commits.keys()].some((outer) => path.startsWith(`${outer}/`))) commits.set(path, commit);
  }
  // A pointer is read from the repository in the submodule's folder, so one that was staged without any does not land.
  const omissions = [meant.filter((path) => !added.includes(path)).map((path) => omit("submodule", path))];
  for (const [path, commit] of commits) omissions.push(await changesInside(taking, path, commit));
  return { paths: pointers.map(([path]) => path), omissions: omissions.flat() };
}

async function ifObtained({ git }: Mirror, commit: string): Promise<string | null> {
  return (await git(["cat-file", "-e", commit], { allow: [1, 128] })).code === 0 ? commit : null;
}

/** The owner may have filled a folder that was left empty, and the submodule's own files are then no change of its. */
async function ifOwnerFetched({ mirror, root }: Taking, path: string, commit: string): Promise<string | null> {
  if (!lstatOrNull(join(root, path, ".git"))) return null;
  return fetchObjects(mirror.git, join(root, path), commit).then(() => commit, nullOn("GIT_FAILED"));
}

async function changesInside(
  { mirror, folder, root, base, installed }: Taking,
  path: string,
  commit: string | null,
): Promise<Omission[]> {
  if (!lstatOrNull(join(root, path))?.isDirectory()) return [];
  const filters = await (commit ? filtersFor(mirror, commit, path) : filtersFor(mirror, base));
  const files = await differingFiles(mirror, { root: join(root, path), commit, filters, index: folder.indexOf(path) });
  const replaced = new Map(installed?.replaced.map(({ path, stamp }) => [path, stamp]));
  const isAsSetupLeftIt = (file: string): boolean =>
    (replaced.has(file) ? replaced.get(file) : installed?.created.get(file)) === stampAt(join(root, file));
  return files
    .map((file) => `${asBytes(path)}/${file}`)
    .filter((file) => !isAsSetupLeftIt(asText(file)))
    .map((file) => omit("submodule", file));
}
