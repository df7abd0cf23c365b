// What the tests of a merge that fails or is killed share.

import { execFileSync } from "node:child_process";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { goal } from "./returning.ts";
import { world } from "./world.ts";

export const BRANCH = "steadyhand/work";

/** A world whose plan is done, and made every kind of change. */
export async function everyKindOfChange() {
  const files = { "a.txt": "old", "z.dat": "old", "gone/deep/file": "old", tool: "", "to-file/a": "", "to-folder": "" };
  const owner = (t) =>
    t.sh(`echo new > a.txt; echo new > z.dat; chmod +x tool; ln -s a.txt link; rm -r gone to-file to-folder
      mkdir -p to-folder/deep; echo new > to-folder/deep/file; echo new > to-file`);
  const w = world({ roles: { reviewer: null }, files: { ...files, staged: "old" }, owner });
  expect((await w.run(`# Work\n${goal("First", "test -L link")}`)).code).toBe(0);
  w.write({ staged: "mine" });
  w.git("add", "staged");
  w.write({ staged: "mine, and more", "README.md": "edited", untracked: "mine" });
  return w;
}

/** Each file, link and folder with its mode, the index, the refs, and whatever a merge may leave in the git folder. */
export function checkoutOf(w, root = w.repo) {
  const git = (...args) => w.git("-C", root, ...args);
  const describe = (path) => {
    const stats = lstatSync(path);
    return [stats.mode, stats.isSymbolicLink() ? readlinkSync(path) : stats.isFile() && readFileSync(path, "utf8")];
  };
  const paths = readdirSync(root, { recursive: true }).filter((path) => !/^\.git(\/|$)/.test(path));
  const inGitFolder = readdirSync(git("rev-parse", "--absolute-git-dir"), { recursive: true });
  return {
    head: git("rev-parse", "HEAD"),
    index: git("ls-files", "--stage", "-t"),
    files: Object.fromEntries(paths.map((path) => [path, describe(join(root, path))])),
    leftovers: inGitFolder.filter((path) => /\.lock$|^steadyhand-merge/.test(path)),
  };
}

/** What git's own merge makes of the checkout, tried on a copy. */
export function mergedByGit(w) {
  const copy = join(w.root, "copy");
  execFileSync("cp", ["-a", w.repo, copy]);
  w.git("-C", copy, "status");
  w.git("-C", copy, "merge", "--ff-only", BRANCH);
  return checkoutOf(w, copy);
}
