// Tells whether the branch that a plan started from has moved on, or the user has committed to the plan's own.

import { branchesOf, isKnownCommit, isOpenSync, syncedBase } from "../core/goal/sync-state.ts";
import type { Notice, Plan } from "../core/plan/state.ts";
import type { PlanView } from "../core/views/status.ts";
import { count, syncCommand } from "../core/words.ts";
import { isAncestor, isPlainlyAt, resolveBranch, userGit } from "../git/repository/read.ts";
import { hasAllWork } from "./merged-into.ts";

/** Adds a notice for each such branch. A repository that cannot be read here has none. */
export async function withMovedBranches(view: PlanView, plan: Plan): Promise<PlanView> {
  if (plan.phase.kind === "cancelled" || plan.phase.kind === "draft" || view.item?.status === "merged") return view;
  const own = plan.repo.origin ? [] : branchesOf(plan).map((branch) => ownBranchNotice(plan, branch));
  const found = await Promise.all([startBranchNotice(plan), ...own].map((notice) => notice.catch(() => null)));
  return { ...view, notices: [...found.flatMap((notice) => notice ?? []), ...view.notices] };
}

async function startBranchNotice(plan: Plan): Promise<Notice | null> {
  const { id, startBranch: name, repo } = plan;
  const known = plan.goals.findLast((goal) => isOpenSync(goal) && !goal.sync?.isOwn)?.sync?.commit ?? syncedBase(plan);
  const commit = name && (await unlessAt(repo.path, name, known));
  if (!commit) return null;
  // Once the user has merged the plan, their branch is ahead of it for good.
  if (plan.phase.kind === "done" && (await hasAllWork(plan, commit))) return null;
  const { commitsAhead } = await import("./remote.ts");
  const ahead = await commitsAhead(repo.path, commit, known, plan.branch.at ?? known);
  if (ahead === 0) return null;
  const dropped = await commitsAhead(repo.path, known, commit);
  const rewritten =
    dropped > 0
      ? ` It was rewritten: the plan still has ${count(dropped, "commit")} that ${name} no longer has, and a sync or a merge keeps that work.`
      : "";
  const text = `${name} has moved on, by ${count(ahead, "commit")}. \`steadyhand sync ${id}\` brings it into the plan.${rewritten}`;
  return { kind: "moved", goal: null, paths: [], text };
}

async function ownBranchNotice(plan: Plan, { name, at }: Plan["branch"]): Promise<Notice | null> {
  const commit = at && (await unlessAt(plan.repo.path, name, at));
  if (!at || !commit || isKnownCommit(plan, commit)) return null;
  const text = (await isAncestor(userGit(plan.repo.path), at, commit))
    ? `${name} has commits of yours that the plan has not checked. \`steadyhand sync ${plan.id}\` takes them in.`
    : `${name} was rewritten, and the plan does not have that. ${syncCommand(plan.id, name)} merges it in.`;
  return { kind: "moved", goal: null, paths: [], text };
}

/** The branch's commit, or null if that is `known`. */
async function unlessAt(root: string, branch: string, known: string): Promise<string | null> {
  if (isPlainlyAt(root, branch, known)) return null;
  const commit = await resolveBranch(userGit(root), branch);
  return commit === known ? null : commit;
}
