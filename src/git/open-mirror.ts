// Our bare copy of the user's repository, which holds every snapshot and landed commit.
//
// Any number of processes use it at once and none waits for another: objects are only ever added, and refs are
// replaced by a rename. Nothing in it takes a lock file, so none can go stale.

import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { Repository } from "../core/plan/state.ts";
import { createWhole, lstatOrNull, readIfThere } from "../system/files.ts";
import { commitAsUser, readCommit, signsCommits, writeCommit } from "./commit.ts";
import { earlierCopies } from "./copies.ts";
import { editTree } from "./entries.ts";
import { fetchObjects, markHistoryEnds } from "./fetch.ts";
import { gatherForOrigin, giveObjectsToUser } from "./filters/lfs.ts";
import { mergeFiltered } from "./filters/merge.ts";
import { bindGit, line } from "./git.ts";
import { addProbedSettings, writeGitDir, writeRef } from "./git-dir.ts";
import type { Mirror, NewCommit } from "./mirror.ts";
import { Origin } from "./origin.ts";
import { type Published, publishBranch } from "./publish.ts";
import { requireFolder } from "./repository/locations.ts";
import { isAncestor, listBranches, userGit } from "./repository/read.ts";
import { ignoreRules, readUserSettings, type UserSettings } from "./repository/user-settings.ts";
import { diffTrees, listChanges, type Merge, mergeTrees, readTree, rememberCommit, treeOf } from "./trees.ts";

export function openMirror(home: string, repo: Repository, holder: string): Mirror {
  const path = resolve(home, "repos", `${repo.id}.git`);
  const git = bindGit({ cwd: path, holder, env: { GIT_DIR: path } });
  const user = userGit(repo.path, holder);
  const point = (ref: string, commit: string): Promise<void> => writeRef(path, `refs/steadyhand/${ref}`, commit);
  const resolveId = async (name: string): Promise<string> => line(await git(["rev-parse", "--verify", name]));
  const origin = repo.origin === undefined ? null : new Origin(repo.origin, git, user, repo.path);
  const had = new Set<string>();
  const settings = new Map<string, Promise<UserSettings>>();
  const userSettings = (submodule = ""): Promise<UserSettings> => {
    const root = lstatOrNull(join(repo.path, submodule, ".git")) ? join(repo.path, submodule) : repo.path;
    const read = settings.get(root) ?? readUserSettings(root === repo.path ? user : userGit(root, holder), root);
    settings.set(root, read);
    read.catch(() => settings.delete(root));
    return read;
  };
  let ready = false;
  const prepare = async (commit: string): Promise<void> => {
    if (!lstatOrNull(path))
      await createWhole(path, (draft) => writeGitDir(draft, commit, "unborn", { core: { bare: "true" } }));
    await addProbedSettings(path);
    settings.clear();
    await writeFileAtomic(join(path, "info/exclude"), await ignoreRules(await userSettings()));
    const attributes = await readIfThere(join((await userSettings()).gitDir, "info/attributes"));
    await (attributes
      ? writeFileAtomic(join(path, "info/attributes"), attributes)
      : rm(join(path, "info/attributes"), { force: true }));
    ready = true;
  };
  const mirror: Mirror = {
    path,
    repo,
    userSettings,
    holder,
    git,
    origin,
    async obtain(commits: readonly string[]): Promise<void> {
      // A ref is written only once its commit is whole, and tells the origin what it need not send.
      const wanted = commits.filter(
        (commit) => !had.has(commit) && !lstatOrNull(join(path, "refs/steadyhand/obtained", commit)),
      );
      if (!origin || wanted[0] === undefined) return;
      if (!ready) await prepare(wanted[0]);
      await origin.fetch(wanted);
      for (const commit of wanted) await point(`obtained/${commit}`, commit);
    },
    share: (commit, ref) => mirror.shareAll([{ commit, ref }], null),
    async shareAll(refs, base): Promise<void> {
      if (!origin) return;
      const commits = refs.map(({ commit }) => commit);
      await origin.pushLfsObjects(await gatherForOrigin(mirror, commits, base));
      await origin.push(refs);
      for (const commit of commits) had.add(commit);
    },
    branches: (names) => origin?.branches(names) ?? listBranches(user, names),
    async adopt(commit, ref, options): Promise<void> {
      await prepare(commit);
      await markHistoryEnds(git, path, user, options?.withHistory ? null : commit);
      await fetchObjects(git, repo.path, commit);
      await point(ref, commit);
    },
    async commit({ parent, ref, ...rest }: NewCommit): Promise<string> {
      const commit = await writeCommit(git, { ...rest, parents: [parent] });
      rememberCommit(git, commit, { tree: rest.tree, parents: [parent] });
      await point(ref, commit);
      return commit;
    },
    async commitAsUser(input, ref): Promise<string> {
      const theirs = await userSettings();
      const commit = await (signsCommits(theirs)
        ? commitAsUser(theirs, join(path, "objects"), input)
        : writeCommit(git, input));
      rememberCommit(git, commit, input);
      await point(ref, commit);
      return commit;
    },
    isAncestor: (ancestor, commit) => isAncestor(git, ancestor, commit),
    keep: async (commit, ref) => point(ref, await resolveId(`${commit}^{commit}`)),
    treeOf: (commit) => treeOf(git, commit),
    changes: (from, to) => listChanges(git, from, to),
    tree: (commit) => readTree(git, commit),
    diff: (from, to, options) => diffTrees(git, from, to, options),
    editTree: (commit, edits) => editTree(git, commit, edits),
    merge: async (commit, onto) => mergeFiltered(mirror, commit, onto, await mergeTrees(git, path, commit, onto)),
    async mergeUsers(commit, onto): Promise<Merge> {
      const copied = await earlierCopies(git, commit, onto);
      if (copied.length === 0) return mirror.merge(commit, onto);
      // With the originals as its parents, git does not merge that work a second time.
      const draft = {
        ...(await readCommit(git, onto)),
        tree: await mirror.treeOf(commit),
        parents: [commit, ...copied],
      };
      return mirror.merge(await writeCommit(git, draft), onto);
    },
    async publish(branch, commit, ours, more): Promise<Published> {
      requireFolder(home, repo); // another clone may have taken its place
      if (origin) return origin.publish({ branch, commit, ours, ...more });
      await giveObjectsToUser(mirror, commit, more?.at ?? null);
      return publishBranch(user, path, { branch, commit, ours, ...more });
    },
  };
  return mirror;
}
