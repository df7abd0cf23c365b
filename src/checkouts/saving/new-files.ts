// Decides which of a checkout's new files land: those that no rule ignores, and those that the owner added to git all
// the same. Packages, worktrees, `copy` files and what setup made do not.

import { readFileSync } from "node:fs";
import { asBytes, asText, fileAt, lookBelow } from "../../git/bytes.ts";
import { updateIndex } from "../../git/entries.ts";
import { AS_BYTES, fields, type Git, type GitResult } from "../../git/git.ts";
import { foldersOf } from "../../git/listing.ts";
import type { EntryChange } from "../../git/raw-diff.ts";
import { isWithin, lstatOrNull, parentsOf } from "../../system/files.ts";
import { isInstall } from "../installed.ts";
import { stampAt } from "../inventory.ts";
import { type Omission, omit } from "./omissions.ts";
import { CACHE_FOLDERS, packageFinder, packageFolderByName } from "./packages.ts";
import type { Taking } from "./taking.ts";

/** All paths are bytes. */
export interface NewFiles {
  landing: string[];
  omissions: Omission[];
  worktrees: string[];
}

/** A few files under `node_modules` may be a test's fixture. More than this is an install, which can be made again. */
const MOST_PACKAGE_FILES_KEPT = 200;
const CLAUDE_WORKTREE = /^(?:.*\/)?\.claude\/worktrees\/[^/]+(?=\/)/;

/**
 * `staged` is what the owner did in its own git. The index is to have the base, without what the owner removed.
 * `others` is the answer of `listOthers` for that index, if the caller has it.
 */
export async function sortNewFiles(taking: Taking, staged: EntryChange[], others: GitResult | null): Promise<NewFiles> {
  const { root, listing, installed, layout, placed } = taking;
  const { files, worktrees, unreadable } = await listUntracked(taking, others);
  const untracked = new Set(files);
  const added = staged.filter(({ before }) => !before);
  // Git takes no path that leads through a link.
  const isFile = (path: string): boolean => lookBelow(root, path)?.isDirectory() === false;
  const told = new Set(added.map(({ path }) => path).filter(isFile));
  const candidates = [...new Set([...files, ...told])];
  const created = installed?.created ?? new Map<string, string>();
  const copies = new Map(layout?.copies);
  const installs = { has: (folder: string): boolean => created.has(folder) && isInstall(folder) };
  const packageFolderOf = packageFinder(candidates, installs, () => foldersOf(listing));

  const landing: string[] = [];
  const omissions = unreadable.map((path): Omission => ({ reason: "unreadable", path }));
  const packages = new Map<string, string[]>();
  for (const path of candidates) {
    const text = asText(path);
    const worktree = CLAUDE_WORKTREE.exec(path)?.[0] ?? parentsOf(path).find((folder) => worktrees.has(folder));
    // A link to packages that are installed elsewhere is no folder, so the usual ignore rule misses it.
    const linksToPackages =
      packageFolderByName(`${path}/`) === path && lstatOrNull(fileAt(root, path))?.isSymbolicLink();
    const packageFolder = linksToPackages ? path : packageFolderOf(path);
    const madeBySetup = created.has(text) && created.get(text) === stampAt(fileAt(root, path));
    // All below a path that `copy` names counts as copied where there is no layout to say more.
    const isCopy = layout ? copies.has(text) : placed.copied.some((copied) => isWithin(text, copied));
    if (worktree) {
      worktrees.add(worktree);
    } else if (isCopy) {
      if (copies.get(text) !== stampAt(fileAt(root, path))) omissions.push(omit("copied", path));
      else if (told.has(path)) omissions.push({ reason: "copied", path });
    } else if (packageFolder && !(told.has(path) && packageFolderByName(path))) {
      const group = packages.get(packageFolder) ?? [];
      if (madeBySetup) continue;
      group.push(path);
      packages.set(packageFolder, group);
    } else if (untracked.has(path) && madeBySetup) {
      // It is not ignored, so any `git add -A` stages it, and that says nothing of what the owner meant.
      if (told.has(path)) omissions.push({ reason: "setup", path });
    } else {
      landing.push(path);
    }
  }
  for (const [path, group] of packages) {
    omissions.push({ reason: "packages", path, files: group.length > MOST_PACKAGE_FILES_KEPT ? [] : group });
  }
  return { landing, omissions, worktrees: [...worktrees] };
}

/** What git finds outside its index and does not ignore. It names a nested repository, and not the files in it. */
export function listOthers(git: Git): Promise<GitResult> {
  // A rule given this way outranks every `.gitignore`.
  const caches = CACHE_FOLDERS.map((name) => `--exclude=${name}/`);
  return git(["ls-files", "-z", "--others", "--exclude-standard", ...caches], AS_BYTES);
}

/** Files that are neither in the index nor ignored. Those of a nested repository count, and those of a worktree do not. */
export async function listUntracked(
  { git, root, base }: Pick<Taking, "git" | "root" | "base">,
  others: GitResult | null = null,
): Promise<{
  files: string[];
  worktrees: Set<string>;
  unreadable: string[];
}> {
  const decoys = new Set<string>();
  for (let listed = others ?? (await listOthers(git)); ; listed = await listOthers(git)) {
    const paths = fields(listed);
    const repositories = paths.filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1));
    const worktrees = new Set(repositories.filter((path) => isWorktree(root, path)));
    // Git stops at a nested repository, unless the index has an entry inside it.
    const closed = repositories.filter((path) => !worktrees.has(path));
    const more = closed.map((path) => `${path}/.steadyhand-decoy`).filter((decoy) => !decoys.has(decoy));
    if (more.length === 0) {
      await updateIndex(git, ["--force-remove", "--stdin"], [...decoys]);
      const denied = [...listed.stderr.matchAll(/could not open directory '(.+)\/'/g)].map(([, path = ""]) =>
        asBytes(path),
      );
      // One that is still closed has a name that git allows in no index, such as `.GIT`.
      return { files: paths.filter((path) => !path.endsWith("/")), worktrees, unreadable: [...denied, ...closed] };
    }
    const rows = more.map((path) => `100644 ${"1".repeat(base.length)}\t${path}`);
    await updateIndex(git, ["--index-info"], rows);
    for (const decoy of more) decoys.add(decoy);
  }
}

function isWorktree(root: string, path: string): boolean {
  const link = fileAt(root, `${path}/.git`);
  return (
    CLAUDE_WORKTREE.test(`${path}/`) ||
    (lstatOrNull(link)?.isFile() === true && /\/worktrees\/[^/]+$/.test(readFileSync(link, "utf8")))
  );
}
