// Tells whether a Python environment has a project installed in editable mode, and so imports it from that folder.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The folders that the environment's editable installs import from. Empty if it cannot be read. */
export function editableSources(environment: string): string[] {
  const lib = join(environment, "lib");
  return namesIn(lib, /^(?:python|pypy)/).flatMap((python) => {
    const packages = join(lib, python, "site-packages");
    return namesIn(packages, /\.(?:pth|egg-link)$|^__editable__.*\.py$/).flatMap(
      (name) => textOf(join(packages, name)).match(/^\/.*|(?<=['"])\/[^'"\n]+/gm) ?? [],
    );
  });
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
