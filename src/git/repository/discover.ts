// Finds an ordinary repository without starting git, which would take a quick command a third of its time.

import { lstatSync, readFileSync, realpathSync, type Stats } from "node:fs";
import { dirname, join } from "node:path";

/** A work tree that is elsewhere or missing, or a format of which git may want to say something. */
const UNUSUAL = /worktree|\[\s*(include|extensions)|\bbare\b(?!\s*=\s*false\s*$)|formatversion(?!\s*=\s*0\s*$)/im;

/** The work tree's root and its git directory, as git would name them. Null wherever git has to be asked. */
export function discoverWithoutGit(cwd: string): { path: string; gitDir: string } | null {
  const look = (path: string): Stats | undefined => lstatSync(path, { throwIfNoEntry: false });
  if (process.env.GIT_CEILING_DIRECTORIES) return null;
  try {
    const start = realpathSync.native(cwd);
    const device = look(start)?.dev;
    for (let path = start; path !== "/" && look(path)?.dev === device; path = dirname(path)) {
      const gitDir = join(path, ".git");
      const found = look(gitDir);
      if (!found && look(join(path, "HEAD"))) return null; // it may be a git directory itself
      if (!found) continue;
      const plain =
        found.isDirectory() &&
        [found, look(path)].every((stats) => stats?.uid === process.geteuid?.()) &&
        ["objects", "refs"].every((name) => look(join(gitDir, name))?.isDirectory()) &&
        !look(join(gitDir, "commondir")) &&
        /^(ref: refs\/|[0-9a-f]{40}\n)/.test(readFileSync(join(gitDir, "HEAD"), "utf8")) &&
        !UNUSUAL.test(readFileSync(join(gitDir, "config"), "utf8"));
      return plain ? { path, gitDir } : null;
    }
  } catch {} // git says what is wrong
  return null;
}
