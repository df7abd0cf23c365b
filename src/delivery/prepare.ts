// What a merge and a pull request share: which commit the user gets, and the proof that it needs first.

import { askedBy } from "../app/process/context.ts";
import { Failure, messageOf } from "../core/errors.ts";
import { type MergeablePart, mergeablePartOf } from "../core/plan/mergeable.ts";
import type { Notice, Plan } from "../core/plan/state.ts";
import { requireUser } from "../core/plan/user-only.ts";
import { noticesOf } from "../core/views/notices.ts";
import { fetchObjects } from "../git/fetch.ts";
import { giveObjectsToUser } from "../git/filters/lfs.ts";
import { findRepository, userGit } from "../git/repository/read.ts";
import { lstatOrNull } from "../system/files.ts";
import { findBranch } from "../worker/checks/verify.ts";
import type { HookContext } from "../worker/commits/hook-runner.ts";
import type { Host } from "../worker/host.ts";
import { withProject } from "../worker/project.ts";

export interface DeliveryOptions {
  /** Anywhere in the checkout that is to get the work. */
  cwd: string;
  through?: string;
  signal: AbortSignal;
}

export interface Delivery {
  context: HookContext;
  plan: Plan;
  /** Of the user's checkout. */
  root: string;
  part: MergeablePart;
  /** The part's commit, or where the user has since put the plan's branch. Their repository has it. */
  commit: string;
  /** The branch if that is at `commit`, else a short id. */
  name: string;
  /** What the user would not expect. */
  warnings: string[];
  /** Those of the whole plan, and of the goals that are taken. */
  notices: Notice[];
}

/** What the results of a merge and of a pull request have in common. */
export interface Delivered extends Pick<Delivery, "commit" | "warnings" | "notices"> {
  id: string;
  through: string | null;
  goals: string[];
}

export async function withDelivery<T>(
  host: Host,
  stored: Plan,
  { cwd, through, signal }: DeliveryOptions,
  work: (delivery: Delivery) => Promise<T>,
): Promise<T> {
  requireUser({ type: "merge", by: askedBy(host, stored.id) });
  const part = mergeablePartOf(stored, through);
  const here = await findRepository(cwd);
  if (here.id !== stored.repo.id) {
    throw new Failure("BAD_USAGE", `Plan ${stored.id} belongs to ${stored.repo.path}. Merge it from there.`);
  }
  // The worktree that the plan was made in may have been removed since, or be on another machine.
  const plan = lstatOrNull(stored.repo.path) && !here.origin ? stored : { ...stored, repo: here };
  const branch = plan.branch.name;
  return withProject(host, plan, async (context) => {
    const { tip, changed } = await findBranch(context.mirror, plan);
    const commit = (part.through === null && changed) || part.commit;
    const warnings = part.outdated.map((id) => `${id} was sent back after it landed. Its later work is left out.`);
    if (changed) {
      const fate = commit === tip ? "It is taken as it is now." : "Those changes are left out.";
      warnings.push(`${branch} was changed outside the plan. ${fate}`);
    }
    await giveObjectsToUser(context.mirror, commit, plan.base);
    if (commit !== tip || here.origin)
      await fetchObjects(userGit(here.path, context.holder), context.mirror.path, commit);
    const name = commit === tip ? branch : commit.slice(0, 12);
    const notices = noticesOf(plan).filter(
      ({ goal }) => goal === null || part.through === null || part.goals.includes(goal),
    );
    return work({ context: { ...context, signal }, plan, root: here.path, part, commit, name, warnings, notices });
  });
}

/** The delivery has already happened, so a failure to write it in the ledger is only a warning. */
export async function recordDelivery({ context, plan, warnings }: Delivery, text: string): Promise<void> {
  await context.store.plans
    .commit(plan.id, { type: "note", text, by: "user" })
    .catch((error: unknown) => warnings.push(`The ledger has no entry for this: ${messageOf(error)}`));
}
