// Finds the projects that Python has installed in editable mode, and so imports from the user's own folders.

import { readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import type { Environment } from "../system/processes.ts";

/** The folders from which an environment's editable installs are imported. Empty if it cannot be read. */
export function editableSources(environment: string): string[] {
  const lib = join(environment, "lib");
  const sites = namesIn(lib, /^(?:python|pypy)/).flatMap((python) =>
    ["site-packages", "dist-packages"].map((name) => join(lib, python, name)),
  );
  return sites.flatMap((site) =>
    namesIn(site, /\.(?:pth|egg-link)$|^__editable__.*\.py$/).flatMap((name) => {
      const text = textOf(join(site, name));
      // A finder written in Python names each package itself, and not the folder that holds it.
      return [
        ...(text.match(/^\/.*/gm) ?? []),
        ...(text.match(/(?<=['"])\/[^'"\n]+/g) ?? []).map((path) => dirname(path)),
      ];
    }),
  );
}

/** Those of each Python that a command may start: on PATH, of pyenv, and in the user's own site folder. */
export function allEditableSources(env: Environment): string[] {
  const home = env.HOME ?? homedir();
  const inEach = (folder: string): string[] => namesIn(folder, /./).map((name) => join(folder, name));
  const environments = [
    ...(env.PATH ?? "")
      .split(delimiter)
      .filter(isAbsolute)
      .map((folder) => dirname(folder)),
    ...inEach(join(env.PYENV_ROOT ?? join(home, ".pyenv"), "versions")),
    ...inEach(join(home, "Library/Python")),
    env.PYTHONUSERBASE ?? join(home, ".local"),
  ];
  return [...new Set([...new Set(environments)].flatMap(editableSources))];
}

function namesIn(folder: string, pattern: RegExp): string[] {
  try {
    return readdirSync(folder).filter((name) => pattern.test(name));
  } catch {
    return [];
  }
}

function textOf(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
