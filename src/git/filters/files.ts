// Runs git filters on some files of a tree, under that tree's own attributes and outside any checkout.

import { join } from "node:path";
import { withScratchFolder } from "../../system/scratch-folder.ts";
import { asBytes, asText } from "../bytes.ts";
import { AS_BYTES, bindOptions, type Git, line, nullOn, terminated } from "../git.ts";
import type { Mirror } from "../mirror.ts";
import { listTree } from "../trees.ts";
import { filtersFor, isAttributesFile, pathsByFilter } from "./filters.ts";

/** Nothing but its name tells that a filter encrypts: git-crypt, transcrypt's `crypt`, git-agecrypt, sops. */
const ENCRYPTS = /crypt|sops/i;

interface Scratch {
  folder: string;
  /** Converts files as the user's git does. */
  git: Git;
  /** Writes these files of the tree, as git stores them or with their real content. */
  write(paths: string[], form: "stored" | "real"): Promise<void>;
}

/** Gives `work` a folder with the attributes of `tree`. Null if git fails there, as when a filter does. */
export async function withAttributesOf<T>(
  mirror: Mirror,
  tree: string,
  work: (scratch: Scratch) => Promise<T>,
): Promise<T | null> {
  const { converting } = await filtersFor(mirror, tree);
  return withScratchFolder(async (folder) => {
    const env = { GIT_WORK_TREE: folder, GIT_INDEX_FILE: join(folder, ".index") };
    const plain = bindOptions(mirror.git, { ...AS_BYTES, cwd: folder, env });
    const git = bindOptions(plain, converting);
    const write: Scratch["write"] = async (paths, form) => {
      const input = terminated(paths.map(asBytes));
      await (form === "real" ? git : plain)(["checkout-index", "--force", "-z", "--stdin"], { input });
    };
    await git(["read-tree", tree]);
    await write([...(await listTree(mirror.git, tree)).keys()].filter(isAttributesFile), "stored");
    return work({ folder, git, write });
  }).catch(nullOn("GIT_FAILED"));
}

/** The ordinary files of a tree that are under a filter, or under one whose name matches. */
export async function filesUnderFilters(mirror: Mirror, tree: string, names: RegExp = /./): Promise<Set<string>> {
  const [byFilter, listing] = await Promise.all([pathsByFilter(mirror, tree), listTree(mirror.git, tree)]);
  const paths = [...byFilter].flatMap(([name, group]) => (names.test(name) ? group.map(asText) : []));
  return new Set(paths.filter((path) => listing.get(path)?.mode.startsWith("100")));
}

/** The path of each file that a commit has encrypted, by the id that its plain text would have as a blob. */
export async function plainTextIds(mirror: Mirror, commit: string): Promise<Map<string, string>> {
  const filters = await filtersFor(mirror, commit);
  if (!filters.usable.some((name) => ENCRYPTS.test(name))) return new Map();
  const paths = [...(await filesUnderFilters(mirror, commit, ENCRYPTS))].filter((path) => !/^"|\n/.test(path));
  const ids = await withAttributesOf(mirror, commit, async ({ git, write }) => {
    await write(paths, "real");
    const input = paths.map((path) => `${asBytes(path)}\n`).join("");
    return line(await git(["hash-object", "--no-filters", "--stdin-paths"], { input })).split("\n");
  });
  const listing = await listTree(mirror.git, commit);
  const all = paths.map((path, index): [string, string] => [ids?.[index] ?? "", path]);
  return new Map(all.filter(([id, path]) => id !== "" && id !== listing.get(path)?.id));
}
