// Finds a commit's submodules, however deep, and brings each one's commit into the mirror.

import { join, posix } from "node:path";
import { Failure, hasCode } from "../core/errors.ts";
import { lstatOrNull } from "../system/files.ts";
import { fetchObjects, markHistoryEnds } from "./fetch.ts";
import { bindOptions, fields, line, nullOn } from "./git.ts";
import { writeRef } from "./git-dir.ts";
import { entriesOfMode, type Listing, SUBMODULE_MODE } from "./listing.ts";
import type { Mirror } from "./mirror.ts";
import type { TreeEntry } from "./raw-diff.ts";
import { userGit } from "./repository/read.ts";
import { listTree } from "./trees.ts";

export interface Submodule {
  /** From the checkout's root. */
  path: string;
  commit: string;
}

/** All that a checkout of one commit holds. */
export interface Contents {
  /** Those of submodules too. */
  entries: Listing;
  /** Each before those inside it. */
  submodules: Submodule[];
  /** The paths of those whose folders stay empty. In finished work, the user never initialised them either. */
  absent: string[];
}

/** A submodule that the user does without is not worth a long wait, or a large download. */
const UNINITIALISED_MS = 30_000;

/** Work that is `unfinished` may have a broken `.gitmodules`, as after a conflict, and its owner needs the files to mend it. */
export async function gatherContents(mirror: Mirror, commit: string, unfinished: boolean = false): Promise<Contents> {
  const tolerate = unfinished ? nullOn("SETUP_FAILED") : undefined;
  const own = await listTree(mirror.git, commit);
  if (entriesOfMode(own, SUBMODULE_MODE).length === 0) return { entries: own, submodules: [], absent: [] };
  const contents = { entries: new Map<string, TreeEntry>(), submodules: [] as Submodule[], absent: [] as string[] };
  const gather = async (prefix: string, at: string, parentUrl: string | null): Promise<void> => {
    const entries = await listTree(mirror.git, at);
    const file = entriesOfMode(entries, SUBMODULE_MODE).length > 0 && entries.get(".gitmodules");
    const urls = file
      ? await declaredUrls(mirror, ["--blob", file.id], parentUrl).catch(tolerate)
      : new Map<string, string>();
    for (const [path, entry] of entries) {
      contents.entries.set(prefix + path, entry);
      if (entry.mode !== SUBMODULE_MODE) continue;
      // With no URL to be read, the user's copy or an earlier fetch may still have the commit.
      const url = urls ? urls.get(path) : join(mirror.repo.path, prefix, path);
      if (url === undefined) continue; // a repository committed by accident, which git too leaves as an empty folder
      const submodule = { path: prefix + path, commit: entry.id };
      if (!(await obtainSubmodule(mirror, submodule, url).catch(tolerate))) {
        contents.absent.push(submodule.path);
        continue;
      }
      contents.submodules.push(submodule);
      await gather(`${submodule.path}/`, entry.id, url);
    }
  };
  await gather("", commit, null);
  return contents;
}

/** The fetches that have failed for this holder, each a commit and a URL. Another URL may still have the commit. */
const givenUp = new WeakMap<Mirror, Set<string>>();

/**
 * From the user's own copy if that has the commit, else from the URL. If it cannot be had, that is false for a submodule
 * that the user does without too, and SETUP_FAILED for any other.
 */
export async function obtainSubmodule(mirror: Mirror, { path, commit }: Submodule, url: string): Promise<boolean> {
  const ref = `refs/submodules/${commit}`;
  if (lstatOrNull(join(mirror.path, ref))) return true;
  const copy = join(mirror.repo.path, path);
  const initialised = lstatOrNull(join(copy, ".git")) !== null;
  // The repository that stands in for a clone on another machine has no files, and so no submodule's folder.
  const optional = !initialised && (lstatOrNull(copy) !== null || mirror.origin !== null);
  const failed = givenUp.get(mirror) ?? new Set<string>();
  givenUp.set(mirror, failed);
  const attempt = `${commit} ${url}`;
  if (optional && failed.has(attempt)) return false;
  const git = optional ? bindOptions(mirror.git, { timeoutMs: UNINITIALISED_MS }) : mirror.git;
  let reason = "";
  for (const source of initialised ? [copy, url] : [url]) {
    try {
      if (source === copy) await markHistoryEnds(mirror.git, mirror.path, userGit(copy, mirror.holder), commit);
      await fetchObjects(git, source, commit);
      await writeRef(mirror.path, ref, commit);
      return true;
    } catch (error) {
      if (!hasCode(error, "GIT_FAILED")) throw error;
      reason = error.message;
    }
  }
  failed.add(attempt);
  if (optional) return false;
  throw new Failure(
    "SETUP_FAILED",
    `The submodule ${path} cannot be had at ${commit}. Point it at a commit that its repository has, or run ` +
      `\`git submodule update --init --recursive\` in ${mirror.repo.path}.\n${reason}`,
  );
}

/** The URL of each path that a `.gitmodules` on disk declares. One that cannot be read declares none. */
export async function declaredPaths(mirror: Mirror, file: string): Promise<Map<string, string>> {
  return (await declaredUrls(mirror, ["--file", file], null).catch(nullOn("SETUP_FAILED"))) ?? new Map();
}

/** `source` names the `.gitmodules` for `git config`. `parentUrl` is null for the outermost repository. */
async function declaredUrls(mirror: Mirror, source: string[], parentUrl: string | null): Promise<Map<string, string>> {
  const base = parentUrl ?? (await originOf(mirror));
  const listed = await mirror.git(["config", "-z", "--list", ...source], { allow: [128] });
  if (listed.code !== 0) throw new Failure("SETUP_FAILED", `.gitmodules cannot be read. Correct it.\n${listed.stderr}`);
  const settings = new Map(fields(listed).map((field) => field.split("\n", 2) as [string, string | undefined]));
  const urls = new Map<string, string>();
  for (const [key, path] of settings) {
    const url = key.endsWith(".path") && settings.get(key.replace(/path$/, "url"));
    if (path && url) urls.set(path, resolveUrl(url, base));
  }
  return urls;
}

async function originOf({ repo, holder }: Mirror): Promise<string> {
  return line(await userGit(repo.path, holder)(["config", "remote.origin.url"], { allow: [1] })) || repo.path;
}

/** `base` is a path, `scheme://host/path` or `host:path`. */
function resolveUrl(url: string, base: string): string {
  if (!/^\.\.?\//.test(url)) return url;
  const host = /^(\w+:\/\/[^/]*|[^/]+:)/.exec(base)?.[0] ?? "";
  return host + posix.join(base.slice(host.length), url);
}
