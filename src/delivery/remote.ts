// Where the user's branch is pushed to and pulled from, as their own git settings say.

import { Failure } from "../core/errors.ts";
import { line } from "../git/git.ts";
import { userGit } from "../git/repository/read.ts";

export interface Destination {
  remote: string;
  /** The repository of `remote` as "owner/name", where other remotes suggest that it may be a fork. */
  fork: string | null;
  /** The branch there that the user's follows, and where it was last seen. Null if it has none. */
  base: { name: string; tip: string } | null;
}

/** `branch` is null where the user stands on no branch of their own. */
export async function destinationOf(root: string, branch: string | null): Promise<Destination> {
  const git = userGit(root);
  const setting = async (key: string): Promise<string> => line(await git(["config", key], { allow: [1] }));
  const ofBranch = async (key: string): Promise<string> => (branch ? setting(`branch.${branch}.${key}`) : "");
  const [listed, pushRemote, pushDefault, pullRemote, merge] = await Promise.all([
    git(["remote"]),
    ofBranch("pushRemote"),
    setting("remote.pushDefault"),
    ofBranch("remote"),
    ofBranch("merge"),
  ]);
  const remotes = listed.stdout.split("\n").filter(Boolean);
  const only = remotes.length === 1 ? remotes : [];
  const remote = [pushRemote, pushDefault, pullRemote, "origin", ...only].find((name) => remotes.includes(name));
  if (!remote) {
    const fix = remotes.length > 0 ? "git config remote.pushDefault <name>" : "git remote add origin <url>";
    throw new Failure("PULL_REQUEST_FAILED", `${root} has no remote that it pushes to. Name one: \`${fix}\`.`);
  }
  const follows = remotes.includes(pullRemote) && merge !== "";
  const name = follows ? merge.replace(/^refs\/heads\//, "") : branch;
  const tracking = `refs/remotes/${follows ? pullRemote : remote}/${name}`;
  const tip = name ? line(await git(["rev-parse", "--quiet", "--verify", tracking], { allow: [1] })) : "";
  const url = remotes.length > 1 ? await setting(`remote.${remote}.url`) : "";
  const fork = /^(?:\w+:\/\/[^/]+\/|[^/]+:)([^/]+\/[^/]+?)(?:\.git)?\/?$/.exec(url)?.[1] ?? null;
  return { remote, fork, base: name && tip ? { name, tip } : null };
}

/** How many commits `tips` have that none of `others` has. */
export async function commitsAhead(root: string, tips: string | string[], ...others: string[]): Promise<number> {
  return Number(line(await userGit(root)(["rev-list", "--count", ...[tips].flat(), "--not", ...others, "--"])));
}

/**
 * The remote whose repository has the issues and gets the pull requests: the one that `gh repo set-default` chose,
 * else the first of `preferred` that there is, else the only one.
 */
export async function mainRemote(root: string, preferred: string[]): Promise<string> {
  const git = userGit(root);
  const remotes = (await git(["remote"])).stdout.split("\n").filter(Boolean);
  const marked = await git(["config", "--get-regexp", String.raw`^remote\..*\.gh-resolved$`, "^base$"], { allow: [1] });
  const [, chosen = ""] = /^remote\.(.*)\.gh-resolved /.exec(marked.stdout) ?? [];
  const remote = [chosen, ...preferred, ...(remotes.length === 1 ? remotes : [])].find((name) =>
    remotes.includes(name),
  );
  if (remote) return remote;
  throw new Failure("NO_FORGE", `${root} has no remote named origin. Add one: \`git remote add origin <url>\`.`);
}

/** For work that started from `branch`. As `gh` does, it takes a remote named upstream for the parent of a fork. */
export async function remoteForPulls(root: string, branch: string | null): Promise<string> {
  const { remote } = await destinationOf(root, branch);
  const pulled = branch ? line(await userGit(root)(["config", `branch.${branch}.remote`], { allow: [1] })) : "";
  return mainRemote(root, [...(pulled === remote ? [] : [pulled]), "upstream", "github", "origin", remote]);
}
