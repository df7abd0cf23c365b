// Finds a commit's submodules, however deep, and brings each one's commit into the mirror.

import { join, posix } from "node:path";
import { Failure, hasCode } from "../core/errors.ts";
import { look } from "./files.ts";
import { fields, line } from "./git.ts";
import { writeRef } from "./git-dir.ts";
import type { Mirror } from "./mirror.ts";
import { userGit } from "./repository.ts";
import { fetchObjects, markHistoryEnds } from "./transfer.ts";
import { entriesOfMode, type Listing, listTree, SUBMODULE_MODE, type TreeEntry } from "./trees.ts";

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
}

export async function gatherContents(mirror: Mirror, commit: string): Promise<Contents> {
  const own = await listTree(mirror.git, commit);
  if (entriesOfMode(own, SUBMODULE_MODE).length === 0) return { entries: own, submodules: [] };
  const contents = { entries: new Map<string, TreeEntry>(), submodules: [] as Submodule[] };
  const gather = async (prefix: string, at: string, parentUrl: string | null): Promise<void> => {
    const entries = await listTree(mirror.git, at);
    let urls: Map<string, string> | undefined;
    for (const [path, entry] of entries) {
      contents.entries.set(prefix + path, entry);
      if (entry.mode !== SUBMODULE_MODE) continue;
      urls ??= await declaredUrls(mirror, entries.get(".gitmodules"), parentUrl ?? (await originOf(mirror)));
      const url = urls.get(path);
      if (url === undefined) continue; // a repository committed by accident, which git too leaves as an empty folder
      const submodule = { path: prefix + path, commit: entry.id };
      await obtain(mirror, submodule, url);
      contents.submodules.push(submodule);
      await gather(`${submodule.path}/`, entry.id, url);
    }
  };
  await gather("", commit, null);
  return contents;
}

/** From the user's own copy if that has the commit, else from the URL. */
async function obtain(mirror: Mirror, { path, commit }: Submodule, url: string): Promise<void> {
  const ref = `refs/submodules/${commit}`;
  if (look(join(mirror.path, ref))) return;
  const copy = join(mirror.repo.path, path);
  let reason = "";
  for (const source of look(join(copy, ".git")) ? [copy, url] : [url]) {
    try {
      if (source === copy) await markHistoryEnds(mirror.git, mirror.path, userGit(copy, mirror.holder), commit);
      await fetchObjects(mirror.git, source, commit);
      return await writeRef(mirror.path, ref, commit);
    } catch (error) {
      if (!hasCode(error, "GIT_FAILED")) throw error;
      reason = error.message;
    }
  }
  throw new Failure(
    "SETUP_FAILED",
    `The submodule ${path} cannot be had at ${commit}. Point it at a commit that its repository has, or run ` +
      `\`git submodule update --init --recursive\` in ${mirror.repo.path}.\n${reason}`,
  );
}

/** The URL of each path that `.gitmodules` declares. */
async function declaredUrls(mirror: Mirror, file: TreeEntry | undefined, base: string): Promise<Map<string, string>> {
  if (!file) return new Map();
  const listed = await mirror.git(["config", "-z", "--list", "--blob", file.id], { allow: [128] });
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
