// Brings the commits that a source names into our copy of the repository, and says what the plan can stand on.

import { hasCode } from "../core/errors.ts";
import { outsideCommitsOf } from "../core/goal/commits.ts";
import type { ImportedGoal, ImportedPlan } from "../core/plan/imported.ts";
import { shortCommit } from "../core/words.ts";
import type { Git } from "../git/git.ts";
import type { Mirror } from "../git/mirror.ts";
import { userGit } from "../git/repository/read.ts";
import { importLfsObjects } from "./lfs-objects.ts";
import { badImport, EXPORT_AGAIN, type Source, type SourceGoal } from "./source.ts";

export interface ImportedCommits
  extends Pick<ImportedPlan, "origin" | "base" | "tip" | "landed" | "unaccepted" | "goals"> {
  notes: string[];
}

/** `head` is the user's. A plan stands on it if it has no commits, or they cannot be had. */
export async function importCommits(mirror: Mirror, source: Source, head: string): Promise<ImportedCommits> {
  await mirror.adopt(head, `bases/${head}`);
  const { commits, origin } = source;
  if (!commits || !(await bring(mirror, commits.base))) return onHead(source, head);
  const { base, tip, landed, unaccepted } = commits;
  if (commits.bundle) {
    await importLfsObjects(mirror, commits.bundle);
    await unbundle(mirror, commits.bundle);
  }
  if (!(await bring(mirror, tip, base))) return onHead(source, head);

  const line = new Set([base, ...(await commitsBetween(mirror, base, tip))]);
  const done = source.goals.flatMap(({ state, work }) => (state.kind === "done" && work ? work.commit : []));
  const guarded = [...unaccepted, ...source.goals.flatMap(({ landedChanges = [] }) => landedChanges)];
  const named = [tip, ...done, ...landed.map(({ commit }) => commit), ...guarded.map(({ from }) => from)];
  // A sync's own changes are measured from git's merge, which is on the branch only if nobody changed it.
  const merges = source.goals.map(({ sync }) => sync?.merge?.commit);
  const stray = named.find((commit) => !line.has(commit) && !merges.includes(commit));
  if (stray) {
    const problem = `names ${shortCommit(stray)}, which is not on the plan's branch from ${shortCommit(base)}`;
    throw badImport(origin.path, problem, EXPORT_AGAIN);
  }

  const goals: ImportedGoal[] = [];
  const notes: string[] = [];
  for (const goal of source.goals) {
    const { work } = goal;
    const missing = await firstMissing(mirror, outsideCommitsOf(goal), base);
    if (missing) {
      goals.push(withoutWork(withoutOutsideWork(goal)));
      notes.push(lostWork(goal.id, missing));
    } else if (work && line.has(work.base) && (await bring(mirror, work.commit, base))) {
      const snapshot = { commit: work.commit, tree: await mirror.treeOf(work.commit) };
      goals.push({ ...goal, work: { base: work.base, snapshot } });
    } else {
      goals.push(withoutWork(goal));
      if (work) notes.push(lostWork(goal.id, work.commit));
    }
  }
  return { origin, base, tip, landed, unaccepted, goals, notes };
}

/** Later goals cannot build on work that is not here, so in a plan that is to go on, the done goals are done again. */
function onHead({ origin, commits, phase, goals }: Source, head: string): ImportedCommits {
  const lost = commits && commits.tip !== commits.base ? commits.tip : null;
  const redone = ({ state, work }: SourceGoal): boolean =>
    work !== null && !origin.done && phase !== "cancelled" && ["done", "working"].includes(state.kind);
  return {
    // With another digest, the same folder can be imported again once its commits are to be had.
    origin: { ...origin, held: [], missing: lost ?? origin.missing, digest: `${origin.digest}-without-commits` },
    base: head,
    tip: head,
    landed: [],
    unaccepted: [],
    goals: goals.map((goal) =>
      withoutWork(
        withoutOutsideWork({ ...goal, landedChanges: [], ...(redone(goal) && { state: { kind: "pending" } }) }),
      ),
    ),
    notes: goals.flatMap(({ id, work }) => (work && !lost ? lostWork(id, work.commit) : [])),
  };
}

function lostWork(goal: string, commit: string): string {
  return `The saved work of ${goal}, ${shortCommit(commit)}, is not in this repository, so the goal comes without it.`;
}

/** A goal that only took in the user's commits has nothing to do without them. */
function withoutOutsideWork({ sync, submitted: _, takenIn: __, isByHand, ...goal }: SourceGoal): SourceGoal {
  return sync || isByHand ? { ...goal, state: { kind: "cancelled" } } : goal;
}

async function firstMissing(mirror: Mirror, commits: string[], base: string): Promise<string | null> {
  for (const commit of commits) if (!(await bring(mirror, commit, base))) return commit;
  return null;
}

function withoutWork(goal: SourceGoal): ImportedGoal {
  const criteria = goal.origin.criteria.map((one) => ({
    ...one,
    evidence: one.evidence && { ...one.evidence, commit: null },
  }));
  const sync = goal.sync && { sync: { ...goal.sync, merge: null } };
  return { ...goal, ...sync, work: null, conflicts: [], origin: { ...goal.origin, criteria } };
}

async function isCommit(git: Git, commit: string): Promise<boolean> {
  const found = await git(["cat-file", "-t", commit], { allow: [1, 128], env: { GIT_NO_LAZY_FETCH: "1" } });
  return found.stdout === "commit\n";
}

/** True once the mirror has the commit, and all of its files that came after `base`. */
async function bring(mirror: Mirror, commit: string, base?: string): Promise<boolean> {
  const ref = `imports/${commit}`;
  const walk = ["rev-list", "--objects", "--quiet", commit, ...(base ? [`^${base}`] : ["--no-walk"]), "--"];
  if ((await isCommit(mirror.git, commit)) && (await mirror.git(walk, { allow: [128] })).code === 0) {
    await mirror.keep(commit, ref);
    return true;
  }
  if (!(await isCommit(userGit(mirror.repo.path), commit))) return false;
  await mirror.adopt(commit, ref);
  return true;
}

/** Takes only its objects, which git names by their content. Its refs are ignored. */
async function unbundle(mirror: Mirror, bundle: string): Promise<void> {
  try {
    await mirror.git(["bundle", "unbundle", bundle]);
  } catch (error) {
    if (!hasCode(error, "GIT_FAILED")) throw error;
    const fix = "Copy or export it again, or delete it to import the plan without its commits.";
    throw badImport(bundle, `is damaged (${error.message})`, fix);
  }
}

/** Those that descend from `base` and lead to `tip`. */
async function commitsBetween({ git }: Mirror, base: string, tip: string): Promise<string[]> {
  return (await git(["rev-list", "--ancestry-path", `${base}..${tip}`, "--"])).stdout.match(/\w+/g) ?? [];
}
