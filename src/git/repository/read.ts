// Reads the user's repository. Nothing here writes to it, not even to refresh its index.

import { readFileSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { sha256 } from "@noble/hashes/sha2.js";
import { Failure } from "../../core/errors.ts";
import type { Repository } from "../../core/plan/state.ts";
import { homeFolder } from "../../system/home.ts";
import { databaseUrl } from "../../system/shared-store.ts";
import { bindGit, type Git, line, nullOn } from "../git.ts";
import { identityOf, originUrl, withoutSecrets } from "../origin-url.ts";
import { discoverWithoutGit } from "./discover.ts";
import { findLocation, readLocation } from "./locations.ts";

export interface Author {
  name: string;
  email: string;
}

const FALLBACK_AUTHOR: Author = { name: "steadyhand", email: "steadyhand@localhost" };

export function userGit(path: string, holder?: string): Git {
  return bindGit({ cwd: path, asUser: true, holder });
}

export interface WorkTree {
  path: string;
  /** The one that all of the repository's work trees share. */
  gitDir: string;
}

export async function findRepository(cwd: string, home: string = homeFolder()): Promise<Repository> {
  const { path, gitDir } = await discoverRepository(cwd);
  const url = databaseUrl() && (await originUrl(userGit(path), path));
  return url ? { id: idOf(identityOf(url)), path, origin: withoutSecrets(url) } : { id: localId(home, gitDir), path };
}

/** An id is made from the path at which a repository is first seen, and stays with it. A later one there gets a number. */
function localId(home: string, gitDir: string): string {
  const first = idOf(gitDir);
  const known = findLocation(home, gitDir, first);
  if (known) return known.id;
  let id = first;
  for (let number = 2; readLocation(home, id); number++) id = `${first}-${number}`;
  return id;
}

/** For `catch`: null outside any repository. */
export const orNoRepository = nullOn("NO_REPOSITORY");

export async function discoverRepository(cwd: string): Promise<WorkTree> {
  const ordinary = discoverWithoutGit(cwd);
  if (ordinary) return ordinary;
  const found = await userGit(cwd)(["rev-parse", "--show-toplevel", "--git-common-dir"], {
    allow: [128],
    env: { GIT_CEILING_DIRECTORIES: process.env.GIT_CEILING_DIRECTORIES ?? "" },
  });
  const [path, common] = found.stdout.split("\n");
  if (found.code !== 0 || !path || !common) {
    const reason = /not a git repository/.test(found.stderr) ? "" : `\n${found.stderr}`;
    throw new Failure(
      "NO_REPOSITORY",
      `${cwd} is not in a git repository's work tree. Change to one, or make one with \`git init\`.${reason}`,
    );
  }
  return { path, gitDir: await realpath(resolve(await realpath(cwd), common)) };
}

export function idOf(address: string): string {
  const name = basename(address.replace(/\/?\.git$/, "")).match(/[a-z0-9]+/gi) ?? ["repository"];
  // Loading `node:crypto` for one digest would take a quick command a fifth of its time.
  const digest = Buffer.from(sha256(Buffer.from(address))).toString("hex");
  return `${name.join("-").toLowerCase().slice(0, 24)}-${digest.slice(0, 10)}`;
}

/** `folder` has the steadyhand.json that counts. */
export async function inspectRepository(
  path: string,
  folder: string = "",
): Promise<{ head: string; dirty: boolean; author: Author }> {
  const git = userGit(path);
  const config = join(folder, "steadyhand.json");
  requireVersion(line(await git(["version"])));
  const flags = ["--porcelain", "-z", "--untracked-files=normal", "--no-renames"];
  const [head, status, identity] = await Promise.all([
    git(["rev-parse", "--quiet", "--verify", "HEAD^{commit}"], { allow: [1] }),
    // A plan reads steadyhand.json from the work tree, so a change to it is not one that the plan misses.
    // A git filter that cannot run fails this. The baseline names that filter, so it is no reason to refuse the plan.
    git(["status", ...flags, "--", `:(exclude,literal)${config}`], { allow: [128] }),
    git(["var", "GIT_AUTHOR_IDENT"], { config: ["user.useConfigOnly=true"], allow: [128] }),
  ]);
  if (head.code !== 0) {
    throw new Failure("NO_COMMIT", `${path} has no commit to start from. Make one: git add -A && git commit`);
  }
  if (folder && line(await git(["cat-file", "-t", `${line(head)}:${folder}`], { allow: [128] })) !== "tree") {
    throw new Failure(
      "BAD_CONFIG",
      `${join(path, config)} counts here, but no file in ${folder} is committed, so a clean checkout has no such folder ` +
        `to run checks in. Commit it, or start from ${path}.`,
    );
  }
  const [, name, email] = /^(.+) <(.+)>/.exec(identity.stdout) ?? [];
  return { head: line(head), dirty: status.stdout !== "", author: name && email ? { name, email } : FALLBACK_AUTHOR };
}

export function requireVersion(version: string): void {
  const [major = 0, minor = 0] = (version.match(/\d+/g) ?? []).map(Number);
  if (major > 2 || (major === 2 && minor >= 38)) return;
  throw new Failure("GIT_UNSUPPORTED", `steadyhand needs git 2.38 or later, and found ${version}. Upgrade git.`);
}

/** Each branch with its tip. `names` spares git the others. */
export async function listBranches(git: Git, names?: string[]): Promise<Map<string, string>> {
  const patterns = names?.map((name) => `refs/heads/${name}`) ?? ["refs/heads"];
  const { stdout } = await git(["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", ...patterns]);
  return new Map([...stdout.matchAll(/^([^ \n]+) (\w+)$/gm)].map(([, name = "", tip = ""]) => [name, tip]));
}

/** True if the branch's own file says so, which spares a start of git. False also if it is packed, or kept elsewhere. */
export function isPlainlyAt(root: string, branch: string, commit: string): boolean {
  try {
    return readFileSync(join(root, ".git/refs/heads", branch), "utf8") === `${commit}\n`;
  } catch {
    return false;
  }
}

export async function isAncestor(git: Git, ancestor: string, commit: string): Promise<boolean> {
  return (await git(["merge-base", "--is-ancestor", ancestor, commit], { allow: [1] })).code === 0;
}

/** Null where HEAD is detached. */
export async function currentBranch(root: string): Promise<string | null> {
  const ref = line(await userGit(root)(["symbolic-ref", "--quiet", "HEAD"], { allow: [1] }));
  return ref.startsWith("refs/heads/") ? ref.slice("refs/heads/".length) : null;
}

/** The commit of a branch or, failing that, of a remote-tracking one such as `origin/main`. */
export async function resolveBranch(git: Git, name: string): Promise<string | null> {
  for (const folder of ["heads", "remotes"]) {
    const found = await git(["show-ref", "--verify", "--hash", `refs/${folder}/${name}`], { allow: [1, 128] });
    if (found.code === 0) return line(found);
  }
  return null;
}

/** True if both cannot exist. Branches are files, on a disk that may ignore letter case. */
export function namesClash(one: string, other: string): boolean {
  const [a, b] = [`${one.toLowerCase()}/`, `${other.toLowerCase()}/`];
  return a.startsWith(b) || b.startsWith(a);
}

/** `wanted`, or the nearest name that clashes with none of `names`. */
export function nameBeside(names: string[], wanted: string): string {
  // No number helps when a branch has the name of the folder, so the name then does without one.
  const folderTaken = names.some((name) => wanted.toLowerCase().startsWith(`${name.toLowerCase()}/`));
  const stem = folderTaken ? wanted.replaceAll("/", "-") : wanted;
  for (let number = 1; ; number++) {
    const candidate = number === 1 ? stem : `${stem}-${number}`;
    if (!names.some((name) => namesClash(name, candidate))) return candidate;
  }
}

export async function branchTip(path: string, branch: string): Promise<string | null> {
  return (await listBranches(userGit(path))).get(branch) ?? null;
}
