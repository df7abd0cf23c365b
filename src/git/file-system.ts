// Finds out what a file system cannot do, as `git init` does, and says it as git's settings.

import { randomUUID } from "node:crypto";
import { chmodSync, lstatSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { lstatOrNull } from "../system/files.ts";

/** Members of the section `core`, for a repository in `folder`. */
export function probeFileSystem(folder: string): Record<string, string> {
  const name = `probe-${randomUUID()}-`;
  const at = (ending: string): string => join(folder, name + ending);
  const [file, link] = [at("a\u00e4"), at("link")];
  writeFileSync(file, "", { mode: 0o600 });
  try {
    const isExecutable = (): boolean => (lstatSync(file).mode & 0o100) !== 0;
    return {
      fileMode: String(!isExecutable() && succeeds(() => chmodSync(file, 0o700)) && isExecutable()),
      symlinks: String(succeeds(() => symlinkSync("target", link))),
      ignoreCase: String(lstatOrNull(at("A\u00e4")) !== null),
      precomposeUnicode: String(lstatOrNull(at("aa\u0308")) !== null),
    };
  } finally {
    for (const path of [file, link]) rmSync(path, { force: true });
  }
}

function succeeds(attempt: () => void): boolean {
  try {
    attempt();
    return true;
  } catch {
    return false;
  }
}
