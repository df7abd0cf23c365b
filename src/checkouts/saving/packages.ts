// Recognises the folders of installed packages, which do not land even where no rule ignores them.

import { asText } from "../../git/bytes.ts";
import { ignoreRule } from "../../git/git.ts";
import { parentsOf } from "../../system/files.ts";

/** A checkout's own git ignores these, so one of their files is staged there only by `git add -f`. */
const PACKAGE_FOLDERS = ["node_modules", "bower_components", ".pnpm-store", ".venv"];
/** Running Python makes these. Nobody means them to land, so nobody is told that they do not. */
export const CACHE_FOLDERS = ["__pycache__", ".pytest_cache"];
/** What a Python or conda environment, or a cache such as Cargo's `target`, has at its top. */
const MARKER = /^(.+)\/(?:pyvenv\.cfg|conda-meta\/history|CACHEDIR\.TAG)$/;
const IN_PACKAGE_FOLDER = new RegExp(`^(?:.*?/)??(?:${PACKAGE_FOLDERS.join("|").replaceAll(".", "\\.")})(?=/)`);

/** The outermost folder above `path` that its name shows to hold packages. */
export function packageFolderByName(path: string): string | null {
  return IN_PACKAGE_FOLDER.exec(path)?.[0] ?? null;
}

/**
 * Gives the function that finds the folder of packages above one of `paths`, which are new and are bytes. `installs`
 * are those that setup made. A folder in `tracked` is the repository's own, whatever it is called.
 */
export function packageFinder(
  paths: string[],
  installs: Pick<ReadonlySet<string>, "has">,
  tracked: () => ReadonlySet<string>,
): (path: string) => string | null {
  const marked = new Set(paths.flatMap((path) => MARKER.exec(path)?.[1] ?? []));
  const holdsPackages = (folder: string): boolean =>
    hasPackageName(folder) || marked.has(folder) || installs.has(asText(folder));
  return (path) => parentsOf(path).find((folder) => holdsPackages(folder) && !tracked().has(asText(folder))) ?? null;
}

function hasPackageName(folder: string): boolean {
  return PACKAGE_FOLDERS.includes(folder.slice(folder.lastIndexOf("/") + 1));
}

/** For a checkout's own git. `folders` are those that its commit has. */
export function packageIgnoreRules(folders: ReadonlySet<string>): string[] {
  const vendored = [...folders].filter(hasPackageName);
  return [
    ...[...PACKAGE_FOLDERS, ...CACHE_FOLDERS].map((name) => `${name}/`),
    ...vendored.map((folder) => `!${ignoreRule(folder)}/`),
  ];
}
