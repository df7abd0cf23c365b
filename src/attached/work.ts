// What an attached session does with a goal: claims it, reports on it, and waits to hear how that went.

import { randomUUID } from "node:crypto";
import { relative, resolve } from "node:path";
import { runInBackground } from "../app/plans/run-plan.ts";
import type { Context } from "../app/process/context.ts";
import { maskOrRefuseAttachedCall, secretsFor } from "../app/process/host.ts";
import { findCopies } from "../checkouts/copy.ts";
import {
  commitTree,
  missingChanges,
  readFiles,
  replayChanges,
  type Staging,
} from "../checkouts/saving/attached-files.ts";
import { withoutOmissions } from "../checkouts/saving/attached-omissions.ts";
import { requireRightTreeInCall } from "../checkouts/wrong-tree.ts";
import { commitsOf } from "../core/capacity/workers.ts";
import { Failure } from "../core/errors.ts";
import { checkoutInUse, notHeld, unclaimable } from "../core/goal/attached-claims.ts";
import type { CallOf } from "../core/goal/tool-schemas.ts";
import type { AttachedAction, Told } from "../core/plan/commands.ts";
import { goalOf } from "../core/plan/find-goals.ts";
import { hasWork } from "../core/plan/next.ts";
import type { Goal, Plan } from "../core/plan/state.ts";
import { bullets, paragraphs } from "../core/words.ts";
import { openMirror } from "../git/open-mirror.ts";
import { findRepository } from "../git/repository/read.ts";
import type { Receipt } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import { watchPlan } from "../store/watch.ts";
import { saveFiles } from "../worker/checks/goal-steps.ts";
import { findClaims, isPartyTo } from "./claims.ts";
import { markPlan } from "./markers.ts";
import { completeReport } from "./tips-and-attachments.ts";
import {
  HOW_TO_INCLUDE,
  howToCatchUp,
  warnOfEarlierChanges,
  warnOfMissingGoals,
  warnOfMissingWork,
} from "./warnings.ts";

/** A goal and the attached session that works on it. `plan`, `goal` and `session` are ids. */
export interface AttachedGoal {
  context: Context;
  store: Store;
  plan: string;
  goal: string;
  session: string;
}

export function commitAction({ store, plan, goal, session }: AttachedGoal, action: AttachedAction): Promise<Receipt> {
  return store.plans.attached(plan, goal, session, action);
}

async function stagingFor({ home }: Context, plan: Plan, goal: Goal, path: string): Promise<Staging> {
  const mirror = openMirror(home, { ...plan.repo, path }, "none");
  await mirror.obtain(commitsOf(plan, [goal]));
  return { mirror, author: plan.author, refs: `${plan.id}/attached` };
}

async function filesIn({ mirror }: Staging, { settings }: Plan, root: string): ReturnType<typeof readFiles> {
  return readFiles(mirror, root, (await findCopies(root, settings.copy)).roots);
}

/** Returns the plan, and how the checkout differs from what the checks will see. */
export async function claimGoal(
  attached: AttachedGoal,
  { told, force, include }: { told: Told; force: boolean; include: string[] },
  timeLimit: AbortSignal,
): Promise<{ plan: Plan; warnings: string }> {
  const { context, store, session } = attached;
  const { plan } = await store.plans.read(attached.plan);
  const repo = await findRepository(context.cwd);
  await requireFreeCheckout(attached, repo.path);
  const why = unclaimable(plan, goalOf(plan, attached.goal));
  if (why) throw new Failure("WRONG_STATE", why);
  if (repo.id !== plan.repo.id)
    throw new Failure("BAD_USAGE", `Plan ${plan.id} belongs to ${plan.repo.path}. Claim its goals from there.`);
  const staging = await stagingFor(context, plan, goalOf(plan, attached.goal), repo.path);
  const { tree, head } = await filesIn(staging, plan, repo.path);
  const start = await commitTree(staging, tree, head);
  const paths = include.map((path) => relative(repo.path, resolve(repo.path, path)));
  if (paths.length > 0) await requireIncludable(staging, plan, start, paths);
  const repeated = isPartyTo(goalOf(plan, attached.goal), session);

  markPlan(context.home, plan.id);
  const claim: AttachedAction = { kind: "claim", told, checkout: repo.path, start, force, live: [] };
  let claimed: { plan: Plan } = await commitAction(attached, claim);
  const began = (): string => goalOf(claimed.plan, attached.goal).attachment?.start ?? start;
  if (paths.length > 0) {
    const without = await staging.mirror.editTree(
      began(),
      paths.map((path) => ({ path, from: plan.tip })),
    );
    const action = { kind: "include", paths, start: await commitTree(staging, without, began()) } as const;
    claimed = await commitAction(attached, action);
  }
  if (goalOf(claimed.plan, attached.goal).step.kind === "saving") claimed = await awaitOutcome(attached, timeLimit);
  await staging.mirror.obtain(commitsOf(claimed.plan, [goalOf(claimed.plan, attached.goal)]));
  const warnings = await Promise.all([
    warnOfMissingGoals(staging, claimed.plan, tree),
    repeated ? null : warnOfMissingWork(staging, goalOf(claimed.plan, attached.goal), tree),
    warnOfEarlierChanges(staging, claimed.plan, began()),
  ]);
  return { plan: claimed.plan, warnings: paragraphs(...warnings) };
}

/** The core sees only the claims of one plan, and a checkout can serve only one goal of any. */
async function requireFreeCheckout({ context, store, plan, session }: AttachedGoal, path: string): Promise<void> {
  const claims = await findClaims(context.home, store);
  const other = claims.find((claim) => claim.plan.id !== plan && claim.checkout === path);
  if (other) throw checkoutInUse(other.plan.id, other.goal, session);
}

async function requireIncludable(staging: Staging, plan: Plan, start: string, paths: string[]): Promise<void> {
  const { mirror } = staging;
  const trees = await Promise.all([start, plan.tip].map((commit) => mirror.tree(commit)));
  const unknown = paths.find((path) => !trees.some((tree) => tree.paths.has(path)));
  if (unknown !== undefined)
    throw new Failure(
      "BAD_CALL",
      `"${unknown}" is no file here, or is ignored. Give each file's path from ${mirror.repo.path}.`,
    );
  const behind = (await missingChanges(staging, await mirror.treeOf(start), plan.base, plan.tip)).paths.find((path) =>
    paths.includes(path),
  );
  if (behind !== undefined)
    throw new Failure("BAD_CALL", `To include ${behind} would undo what has landed in it. ${howToCatchUp(plan)}`);
}

/**
 * Applies the changes since the claim to the plan's tip, and records that as one of the owner's turns. If the session
 * is `leaving`, conflicts are saved for the next owner, and nothing is recorded when no file changed.
 */
export async function reportWork(
  attached: AttachedGoal,
  said: CallOf<"report"> | null,
  { leaving = false } = {},
): Promise<void> {
  const { context, store, session } = attached;
  const { plan } = await store.plans.read(attached.plan);
  const goal = goalOf(plan, attached.goal);
  if (!goal.attachment || !isPartyTo(goal, session)) throw notHeld(plan, goal, session);
  if (said) await requireRightTreeInCall(context.home, plan, said);
  const { checkout, start } = goal.attachment;
  const staging = await stagingFor(context, plan, goal, checkout);
  const { mirror } = staging;
  const onto = plan.tip;
  const secrets = await secretsFor(context, checkout, plan.settings.copy, { mirror, commit: plan.base });
  const masked = said && !leaving ? maskOrRefuseAttachedCall(said, secrets) : said;
  const call = masked && (await completeReport({ ...context, store, secrets }, plan, goal, checkout, masked));
  const files = await filesIn(staging, plan, checkout);
  const { tree: replayed, conflicts } = await replayChanges(staging, { start, files, onto });
  const { tree, ...leftOut } = await withoutOmissions(mirror, onto, replayed, {
    secrets,
    copied: (await findCopies(checkout, plan.settings.copy)).roots,
    since: goal.startedAt ?? 0,
  });
  const isNew =
    tree !== (await mirror.treeOf(goal.snapshot?.commit ?? onto)) && files.tree !== (await mirror.treeOf(start));
  if (leaving && !isNew) return;
  if (conflicts.length > 0 && call?.status !== "blocked" && !leaving) {
    const advice = plan.landed.length > 0 && howToCatchUp(plan);
    throw new Failure(
      "MERGE_CONFLICT",
      paragraphs(
        `Nothing was reported: the changes since the claim do not apply to the plan's tip in\n${bullets(conflicts)}`,
        "They build on lines that the tip lacks or has changed: goals that landed, or edits from before the claim.",
        advice,
        HOW_TO_INCLUDE,
      ),
    );
  }
  const ref = `${staging.refs}/${randomUUID()}`;
  const message = call?.commitMessage || goal.commitMessage;
  const saved = await saveFiles(mirror, plan, goal, { tree, parent: onto, message, ref });
  await commitAction(attached, { kind: "report", call, onto, ...saved, conflicts, ...leftOut });
}

/** Ends the session's claim, with its work so far saved for whoever takes the goal next. */
export async function leaveGoal(attached: AttachedGoal, { step }: Goal): Promise<void> {
  const said = { tool: "report", status: "progress", summary: "Handed over mid-way." } as const;
  if (step.kind === "working") await reportWork(attached, said, { leaving: true });
  await commitAction(attached, { kind: "release" });
}

/** Checks and reviews run in a background worker, so that they outlast the harness's time limit for a tool or a hook. */
export async function awaitOutcome(
  { context, store, ...attached }: AttachedGoal,
  timeLimit: AbortSignal,
): Promise<{ plan: Plan; goal: Goal }> {
  for await (const { plan, driven } of watchPlan(store.plans, attached.plan)) {
    const goal = goalOf(plan, attached.goal);
    if (!driven && hasWork(plan) && !timeLimit.aborted) await runInBackground(context, store, plan.id);
    else if (timeLimit.aborted || !isUnderWay(plan, goal)) return { plan, goal };
  }
  throw new Failure("INTERNAL", "The plan could no longer be watched.");
}

function isUnderWay(plan: Plan, { step, wait }: Goal): boolean {
  if (plan.phase.kind !== "active" || wait) return false;
  // After the last goal comes the final run, which may call for a repair.
  if (step.kind === "done")
    return (
      plan.branch.at !== plan.tip ||
      (plan.attended === true &&
        hasWork(plan) &&
        plan.goals.every((goal) => goal.step.kind !== "pending" && !goal.attachment?.holder))
    );
  return ["saving", "checking", "reviewing", "landing", "arbitrating"].includes(step.kind);
}
