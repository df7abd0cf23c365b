// A temporary folder with a copy of one commit, in which a check is run plainly, with no steadyhand.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import { writeFiles } from "./write-files.mjs";

/** A test of a fix may hang on the code before it. */
export const CHECK_SECONDS = 180;

/** @typedef {{ clone: string, modules: string | null, cache: string }} Project */

/** @param {Project} project */
export function openWorkspace({ clone, modules, cache }, commit) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "steadyhand-fixes-")));
  const [base, scratch] = [join(root, "base"), join(root, "scratch")];
  // Node looks upwards for packages, so every checkout below finds the one installation.
  if (modules) symlinkSync(modules, join(root, "node_modules"));
  const env = {
    PATH: [join(root, "node_modules/.bin"), dirname(process.execPath), process.env.PATH].join(delimiter),
    HOME: root,
    NODE_COMPILE_CACHE: join(cache, "node"),
    GOCACHE: join(cache, "go"),
    GOFLAGS: "-trimpath", // lets checkouts share the cache
    GOPROXY: "off",
    GOTOOLCHAIN: "local",
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => /^GO(?:ROOT|MODCACHE)$/.test(name))),
  };
  const git = (cwd, ...args) => execFileSync("git", args, { cwd, env, stdio: "pipe" });

  writeFileSync(join(root, ".gitconfig"), "[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n");
  mkdirSync(base);
  git(base, "init", "-qb", "main", "--template=");
  // With no history, nothing can look the real fix up, and copies are quick. The clone's own index is not touched.
  const index = { ...process.env, GIT_INDEX_FILE: join(root, "index") };
  execFileSync("git", ["read-tree", commit], { cwd: clone, env: index });
  execFileSync("git", ["--work-tree", base, "checkout-index", "-a"], { cwd: clone, env: index });
  git(base, "add", "-Af");
  git(base, "commit", "-qm", "Before the fix");
  git(root, "clone", "-q", base, scratch);

  return {
    root,
    base,
    env,
    git,
    /** What runners write to outside a checkout. */
    caches: modules ? [cache, modules] : [cache],
    /** Runs a command with these files laid over the commit. */
    async run(command, files, more = {}) {
      git(scratch, "checkout", "-q", ".");
      git(scratch, "clean", "-qfdx");
      writeFiles(scratch, files);
      // `exec`, so that the time limit ends the runner and not only a shell.
      const { failed, timedOut, all } = await execa("sh", ["-c", `exec ${command}`], {
        cwd: scratch,
        env: { ...env, ...more },
        extendEnv: false,
        stdin: "ignore",
        all: true,
        reject: false,
        timeout: CHECK_SECONDS * 1000,
      });
      return { passed: !failed, timedOut, output: all };
    },
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }),
  };
}
