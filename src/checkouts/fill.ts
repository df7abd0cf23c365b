// Makes a folder hold one commit's files, the `copy` files and a new `.git`, and keeps an install that is intact.

import { cp, mkdir, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { asText, fileAt, lookBelow } from "../git/bytes.ts";
import { readIndex, setEntries } from "../git/entries.ts";
import { type Filters, filtersFor } from "../git/filters/filters.ts";
import { bindGit, type Git, ignoreRule, type Setting } from "../git/git.ts";
import { type ConfigSections, writeGitDir } from "../git/git-dir.ts";
import { foldersOf, SUBMODULE_MODE } from "../git/listing.ts";
import type { Mirror } from "../git/mirror.ts";
import { listEntryChanges } from "../git/raw-diff.ts";
import type { Author } from "../git/repository/read.ts";
import { listTree } from "../git/trees.ts";
import { folderOf, foldersAbove, isWithin, lstatOrNull, readIfThere, remove } from "../system/files.ts";
import { clearAround } from "./clear.ts";
import { copyInto } from "./copy.ts";
import type { Folder } from "./folder.ts";
import { findUntouched, onlyAsInstalled, saveInstallSurvey } from "./install-survey.ts";
import type { Installed, Sources } from "./installed.ts";
import { type Survey, stampAt, stampIn, survey } from "./inventory.ts";
import { borrowSurvey, keepSurvey, type LastLeft } from "./inventory-cache.ts";
import { findFiltered, readLayout, writeLayout } from "./layout.ts";
import { pathsToPlace, placeAll, placePaths, rewriteIndex } from "./place-files.ts";
import { foldsCase, twinsIn } from "./saving/letter-case.ts";
import { WORK_BRANCH } from "./saving/owners-git.ts";
import { packageIgnoreRules } from "./saving/packages.ts";

export interface Filling {
  head: string;
  /** The commit whose files are placed, if not `head`. What differs shows as uncommitted changes. */
  files?: string;
  version?: string;
  /** The files are wanted to mend or to judge them, so a submodule that cannot be had is left empty. */
  isUnfinished?: boolean;
  author: Author;
  /** How long git filters may take to give the files their content. */
  filterMs?: number;
}

export interface FilledFiles {
  /** The first of `installs` that is still whole. All else that setup made is gone. */
  kept: Installed | null;
  placed: Survey;
  /** The names of the git filters that gave the files their content. */
  filters: string[];
}

export async function fillCheckout(
  mirror: Mirror,
  folder: Folder,
  { head, files = head, author, filterMs }: Filling,
  sources: Sources,
  installs: Installed[],
): Promise<FilledFiles> {
  if (!lstatOrNull(folder.path)?.isDirectory()) await remove(folder.path);
  await mkdir(folder.path, { recursive: true });
  await mkdir(folder.scratch, { recursive: true });
  const filters = await filtersFor(mirror, files);
  await dropStaleContent(folder, filters);
  const twins = foldsCase(mirror.path, "config") ? twinsIn(sources.entries).flat() : [];
  await dropTwins(folder.path, twins);
  // The time by the file system's own clock, or a little earlier: when the checkout's state was last written.
  const begun = lstatOrNull(dirname(folder.scratch))?.ctimeMs ?? 0;
  const last = borrowSurvey(folder);
  const earlier = last?.survey ?? null;
  const untouched: Survey = last?.justSeen ?? (installs[0] ? await findUntouched(folder, installs[0]) : new Map());
  // Git looks only after this, since what a program left behind could mislead it or make it wait.
  const { kept, cleared } = await clearAround(folder, sources, installs, { begun, earlier }, untouched);
  if (kept && !last?.justSeen) await saveInstallSurvey(folder, onlyAsInstalled(kept, cleared), untouched, begun);

  // What setup did to placed files would be undone below, so those files wait outside.
  const replaced = (kept?.replaced ?? []).map(({ path, stamp }, number) => ({
    path: join(folder.path, path),
    aside: stamp === null ? null : join(folder.scratch, `aside-${number}`),
  }));
  for (const { path, aside } of replaced) if (aside) await rename(path, aside);

  const copied = [...sources.copies.files.keys()].filter((path) => !sources.entries.has(path));
  const ignored = [...packageIgnoreRules(foldersOf(sources.entries)), ...copied.map(ignoreRule)];
  const repositories = [
    { path: "", head, files },
    ...sources.submodules.map(({ path, commit }) => ({ path, head: commit, files: commit })),
  ];
  const isFirstFill = stampAt(folder.indexOf()) === null;
  const isSimple = !filters.inUse && twins.length + sources.submodules.length + sources.absent.length === 0;
  const git = await folder.openGit(mirror);
  const toPlace = isSimple && last ? await findDiffering(mirror, git, files, filters, last) : null;
  for (const repository of repositories) {
    const inFolder = await folder.openGit(mirror, repository.path);
    const own = repository.path ? await filtersFor(mirror, repository.files, repository.path) : filters;
    await (toPlace ? placePaths(git, files, filters, toPlace) : placeAll(inFolder, repository.files, own, filterMs));
    await writeAgentsGit(mirror, folder, { ...repository, filters: own }, author, repository.path ? [] : ignored);
  }
  await copyInto(folder.path, mirror.repo.path, sources.copies);

  for (const { path, aside } of replaced) await (aside ? rename(aside, path) : remove(path));
  const hasOnlyGitWritten = toPlace && replaced.length === 0 && sources.copies.files.size === 0;
  const placed = await surveyAgain(folder.path, cleared, begun, hasOnlyGitWritten ? toPlace.map(asText) : null);
  keepSurvey(folder, { survey: onlyIndexed(placed, earlier, sources, twins), indexed: files, isFirstFill });
  const layout = {
    copies: copied.map((path): [string, string] => [path, stampIn(placed, path)]),
    filtered: await findFiltered(git, folder.path, filters, placed),
    submodules: [...sources.submodules, ...sources.absent.map((path) => ({ path, commit: null }))],
  };
  const isPlain = sources.copies.roots.length + layout.filtered.length + layout.submodules.length === 0;
  await writeLayout(folder, isPlain ? null : layout);
  return { kept, placed, filters: filters.usable };
}

/**
 * Brings `cleared` up to date after files were made, renamed and deleted, and none was written in place. `written`
 * names each such file outside `.git`, and is null where they are not known.
 */
async function surveyAgain(root: string, cleared: Survey, begun: number, written: string[] | null): Promise<Survey> {
  const shortcut = { begun, earlier: cleared };
  if (written) {
    const changed = foldersAbove(written);
    const again = await survey(
      root,
      () => true,
      shortcut,
      (path) => changed.has(path) || isWithin(path, ".git"),
    );
    // One is missed where the file system ignores letter case, and has put it in a folder that is spelt otherwise.
    const isAnyMissed = written.some((path) => !stampIn(again, path));
    if (!isAnyMissed) return new Map([...cleared, ...again]);
  }
  return survey(root, () => true, shortcut);
}

/** For a folder whose index this process wrote last. */
async function findDiffering(
  mirror: Mirror,
  git: Git,
  files: string,
  filters: Filters,
  { indexed, isFirstFill }: LastLeft,
): Promise<string[] | null> {
  if (isFirstFill) await rewriteIndex(git, filters);
  const isSame = indexed === files || indexed === (await mirror.treeOf(files));
  return pathsToPlace(git, isSame ? [] : await listEntryChanges(mirror.git, indexed, files));
}

/** Git leaves a file alone whose stored content is unchanged, even if a filter would now make something else of it. */
async function dropStaleContent(folder: Folder, { key }: Filters): Promise<void> {
  const keyFile = join(folder.scratch, "filters");
  if (key !== ((await readIfThere(keyFile)) ?? "")) {
    await remove(folder.indexOf());
    await writeFile(keyFile, key);
  }
  // An LFS object that was missing may be there by now. The stamp shows that the path leads to that very file.
  for (const { path, stamp, real } of (await readLayout(folder))?.filtered ?? []) {
    if (!real && stampAt(fileAt(folder.path, path)) === stamp) await remove(fileAt(folder.path, path));
  }
}

/** Of names that share one file, git would write again only those that did not get it, and so change which one has it. */
async function dropTwins(root: string, twins: string[]): Promise<void> {
  for (const path of twins) {
    if (lookBelow(root, path)?.isDirectory() === false) await remove(fileAt(root, path));
  }
}

/** The folders in which git alone can be left to put every file right. `earlier` has only such folders. */
function onlyIndexed(
  placed: Survey,
  earlier: Survey | null,
  { entries, submodules }: Sources,
  twins: string[],
): Survey {
  const withTwins = new Set(twins.map((path) => folderOf(asText(path))));
  const indexed: Survey = new Map();
  for (const [path, folder] of placed) {
    if (!folder.stamp || withTwins.has(path) || submodules.some((submodule) => isWithin(path, submodule.path)))
      continue;
    if (earlier?.get(path) === folder || folder.files.every(([file]) => entries.has(file))) indexed.set(path, folder);
  }
  return indexed;
}

/** A repository for the agent to use as it likes. It borrows the mirror's objects and has nowhere to push. */
async function writeAgentsGit(
  mirror: Mirror,
  folder: Folder,
  { path, head, files, filters }: { path: string; head: string; files: string; filters: Filters },
  author: Author,
  rules: string[],
): Promise<void> {
  const gitDir = join(folder.path, path, ".git");
  const config = {
    core: { bare: "false" },
    user: { name: author.name, email: author.email },
    commit: { gpgSign: "false" },
    gc: { auto: "0" },
    maintenance: { auto: "false" },
    ...filterSections(filters),
  };
  await writeGitDir(gitDir, head, WORK_BRANCH, config, { flush: false }); // like the files beside it
  const ignored = (await readIfThere(join(mirror.path, "info/exclude"))) ?? "";
  const attributes = await readIfThere(join(mirror.path, "info/attributes"));
  const shallow = await readIfThere(join(mirror.path, "shallow"));
  await Promise.all([
    writeFile(join(gitDir, "objects/info/alternates"), `${join(mirror.path, "objects")}\n`),
    writeFile(join(gitDir, "refs/heads", WORK_BRANCH), `${head}\n`),
    writeFile(join(gitDir, "info/exclude"), [ignored, ...rules, ""].join("\n")),
    attributes && writeFile(join(gitDir, "info/attributes"), attributes),
    shallow && writeFile(join(gitDir, "shallow"), shallow),
    // The index's own time tells git which of the times in it to distrust.
    cp(folder.indexOf(path), join(gitDir, "index"), { preserveTimestamps: true }),
  ]);
  if (files !== head) await unstage(mirror, join(folder.path, path), head);
}

/** Makes earlier work show as uncommitted. What is there only because the owner staged it stays staged. */
async function unstage(mirror: Mirror, cwd: string, head: string): Promise<void> {
  const git = bindGit({ cwd, holder: mirror.holder });
  const [all, ignored, listing] = await Promise.all([
    readIndex(git),
    readIndex(git, ["--cached", "--ignored", "--exclude-standard"]),
    listTree(mirror.git, head),
  ]);
  await git(["read-tree", "--reset", head]);
  const forced = [...all].filter(
    ([path, { mode }]) => (ignored.has(path) || mode === SUBMODULE_MODE) && !listing.has(asText(path)),
  );
  await setEntries(git, head, forced);
}

/** With the same filters, what the agent does with git keeps the files' real content. */
function filterSections({ definitions, failures, usable }: Filters): ConfigSections {
  // git-lfs writes to the checkout's own store, and reads the mirror's, which lies beside the borrowed objects.
  const sections: ConfigSections = { lfs: { storage: "lfs" } };
  // The agent's git reads the user's global settings too, where a filter that cannot run may be required.
  const unusable = failures.filter(({ name }) => !usable.includes(name));
  const off = unusable.flatMap(({ name }) =>
    Object.entries({ process: "", clean: "", smudge: "", required: "false" }).map(
      ([step, value]): Setting => [`filter.${name}.${step}`, value],
    ),
  );
  for (const [key, value] of [...definitions, ...off]) {
    const section = `filter ${JSON.stringify(key.slice("filter.".length, key.lastIndexOf(".")))}`;
    sections[section] = { ...sections[section], [key.slice(key.lastIndexOf(".") + 1)]: value };
  }
  return sections;
}
