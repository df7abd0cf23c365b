// Makes a folder hold one commit's files, the `copy` files and a new `.git`, and keeps an install that is intact.

import type { Stats } from "node:fs";
import { cp, mkdir, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { copyInto } from "./copy.ts";
import { foldersAbove, look, readIfThere, remove } from "./files.ts";
import type { Folder } from "./folder.ts";
import { git, ignoreRule } from "./git.ts";
import { writeGitDir } from "./git-dir.ts";
import type { Installed, Sources } from "./installed.ts";
import { type Inventory, type Shortcut, type Survey, survey } from "./inventory.ts";
import type { Mirror } from "./mirror.ts";
import type { Author } from "./repository.ts";
import { borrowSurvey, keepSurvey } from "./surveys.ts";

export interface Placement {
  head: string;
  /** The commit whose files are placed, if not `head`. What differs shows as uncommitted changes. */
  files?: string;
  version?: string;
  author: Author;
}

const BRANCH = "work";
/** A commit is placed for its checks, and then for the next goal. */
const foldersOf = new WeakMap<Sources["entries"], Set<string>>();

/** `kept` is `installed` if all of it is still there, and null if it was damaged and is now gone. */
export async function placeFiles(
  mirror: Mirror,
  folder: Folder,
  { head, files = head, author }: Placement,
  sources: Sources,
  installed: Installed | null,
): Promise<{ kept: Installed | null; inventory: Inventory }> {
  if (!look(folder.path)?.isDirectory()) await remove(folder.path);
  await mkdir(folder.path, { recursive: true });
  await mkdir(folder.scratch, { recursive: true });
  const begun = look(dirname(folder.scratch))?.ctimeMs ?? 0;
  const [kept, cleared] = await clearAround(folder.path, sources, installed, { begun, earlier: borrowSurvey(folder) });

  // What setup did to placed files would be undone below, so those files wait outside.
  const replaced = (kept?.replaced ?? []).map(({ path, stamp }, number) => ({
    path: join(folder.path, path),
    aside: stamp === null ? null : join(folder.scratch, `aside-${number}`),
  }));
  for (const { path, aside } of replaced) if (aside) await rename(path, aside);

  const repositories = [
    { path: "", head, files },
    ...sources.submodules.map(({ path, commit }) => ({ path, head: commit, files: commit })),
  ];
  for (const repository of repositories) {
    const inFolder = await folder.openGit(mirror, repository.path);
    await inFolder(["read-tree", "--reset", "-u", repository.files], { config: ["checkout.workers=0"] });
    await writeAgentsGit(mirror, folder, repository, author, repository.path ? [] : sources.copies.roots);
  }
  await copyInto(folder.path, mirror.repo.path, sources.copies);

  for (const { path, aside } of replaced) await (aside ? rename(aside, path) : remove(path));
  // Since the first survey files were made, renamed and deleted, and none was written in place.
  const placed = await survey(folder.path, () => true, { begun, earlier: cleared, spares: () => true });
  keepSurvey(folder, { ...placed, left: kept ? onlyTracked(placed.left, sources) : placed.left });
  return { kept, inventory: placed.left };
}

function onlyTracked(inventory: Inventory, { entries }: Sources): Inventory {
  return new Map([...inventory].filter(([path]) => entries.has(path)));
}

/** Deletes all but the commit's own paths and `installed`, and that too unless it is whole. */
async function clearAround(
  root: string,
  { entries }: Sources,
  installed: Installed | null,
  since: Omit<Shortcut, "spares">,
): Promise<[Installed | null, Survey]> {
  const folders = foldersOf.get(entries) ?? foldersAbove(entries.keys());
  foldersOf.set(entries, folders);
  const belongs = (path: string, stats: Stats): boolean =>
    stats.isDirectory()
      ? folders.has(path) && (stats.mode & 0o700) === 0o700
      : entries.has(path) && (stats.mode & 0o600) === 0o600;
  const made = new Map(installed?.created);
  for (const { path, stamp } of installed?.replaced ?? []) if (stamp !== null) made.set(path, stamp);
  const shortcut = { ...since, spares: (path: string) => entries.has(path) && !made.has(path) };
  if (installed) {
    const found = await survey(
      root,
      (path, stamp, stats) => made.get(path) === stamp || belongs(path, stats),
      shortcut,
    );
    const movable = installed.replaced.every(({ path, stamp }) => stamp === null || !folders.has(path));
    if (movable && [...made].every(([path, stamp]) => found.left.get(path) === stamp)) return [installed, found];
  }
  return [null, await survey(root, (path, _stamp, stats) => belongs(path, stats), shortcut)];
}

/** A repository for the agent to use as it likes. It borrows the mirror's objects and has nowhere to push. */
async function writeAgentsGit(
  mirror: Mirror,
  folder: Folder,
  { path, head, files }: { path: string; head: string; files: string },
  author: Author,
  copied: string[],
): Promise<void> {
  const gitDir = join(folder.path, path, ".git");
  await writeGitDir(gitDir, head, BRANCH, {
    core: { bare: "false" },
    user: { name: author.name, email: author.email },
    commit: { gpgSign: "false" },
    gc: { auto: "0" },
    maintenance: { auto: "false" },
  });
  const ignored = (await readIfThere(join(mirror.path, "info/exclude"))) ?? "";
  const shallow = await readIfThere(join(mirror.path, "shallow"));
  await Promise.all([
    writeFile(join(gitDir, "objects/info/alternates"), `${join(mirror.path, "objects")}\n`),
    writeFile(join(gitDir, "refs/heads", BRANCH), `${head}\n`),
    writeFile(join(gitDir, "info/exclude"), [ignored, ...copied.map(ignoreRule), ""].join("\n")),
    shallow && writeFile(join(gitDir, "shallow"), shallow),
    // The index's own time tells git which of the times in it to distrust.
    cp(folder.indexOf(path), join(gitDir, "index"), { preserveTimestamps: true }),
  ]);
  if (files !== head)
    await git(["read-tree", "--reset", head], { cwd: join(folder.path, path), holder: mirror.holder });
}
