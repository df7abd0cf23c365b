// Whether the user has a finished plan's work. git is asked, since they may have merged by hand.

import { syncedBase } from "../core/goal/sync-state.ts";
import type { Plan } from "../core/plan/state.ts";
import { copiesSince } from "../git/copies.ts";
import { currentBranch, isAncestor, userGit } from "../git/repository/read.ts";

/** The branch that is checked out, if it has all the work. Null also where the repository cannot be read. */
export async function currentBranchIfMerged(plan: Plan): Promise<string | null> {
  const { phase, repo, base, tip, branch } = plan;
  if (phase.kind !== "done" || tip === base) return null;
  try {
    const here = await currentBranch(repo.path);
    if (!here || here === branch.name) return null;
    return (await hasAllWork(plan, "HEAD")) ? here : null;
  } catch {
    return null;
  }
}

type Branches = { name: string; commit: string; isCurrent: boolean }[];

/** For a process that is asked about many plans again and again. Their history is read only when a branch has moved. */
export class MergeLookup {
  /** By repository, the readings that are under way, which all its plans share. */
  readonly #reading = new Map<string, Promise<Branches>>();
  /** By plan, the last answer, and the commits that it was for. */
  readonly #known = new Map<string, { state: string; branch: Promise<string | null> }>();

  /**
   * The branch that is checked out, or else the one that the plan started from, if it has all the work. Null if neither
   * has. Undefined if the plan is not done, it changed nothing, or its repository cannot be read.
   */
  async branchWithWork(plan: Plan): Promise<string | null | undefined> {
    const { id, phase, repo, tip, startBranch } = plan;
    if (phase.kind !== "done" || tip === syncedBase(plan)) return undefined;
    try {
      const all = (await this.#branchesOf(repo.path)).filter(({ name }) => name !== plan.branch.name);
      const branches = [...all.filter(({ isCurrent }) => isCurrent), ...all.filter(({ name }) => name === startBranch)];
      const state = JSON.stringify([tip, branches]);
      if (this.#known.get(id)?.state !== state) this.#known.set(id, { state, branch: firstWithWork(plan, branches) });
      return await this.#known.get(id)?.branch;
    } catch {
      this.#known.delete(id);
      return undefined;
    }
  }

  #branchesOf(root: string): Promise<Branches> {
    const reading = this.#reading.get(root) ?? listBranches(root).finally(() => this.#reading.delete(root));
    this.#reading.set(root, reading);
    return reading;
  }
}

async function listBranches(root: string): Promise<Branches> {
  const format = "--format=%(objectname) %(refname:lstrip=2) %(HEAD)";
  const rows = (await userGit(root)(["for-each-ref", format, "refs/heads"])).stdout.split("\n").filter(Boolean);
  return rows.map((row) => {
    const [commit = "", name = "", mark] = row.split(" ");
    return { name, commit, isCurrent: mark === "*" };
  });
}

async function firstWithWork(plan: Plan, branches: Branches): Promise<string | null> {
  for (const { name, commit } of new Set(branches)) if (await hasAllWork(plan, commit)) return name;
  return null;
}

/** Whether a commit of the user's has the plan's tip, or a copy of it. */
export async function hasAllWork({ repo, base, tip }: Plan, commit: string): Promise<boolean> {
  // After a squash the user may have deleted the plan's branch, and git its commits.
  const [copies, hasTip] = await Promise.all([
    copiesSince(userGit(repo.path), commit, base),
    isAncestor(userGit(repo.path), tip, commit).catch(() => false),
  ]);
  return hasTip || copies.has(tip);
}
