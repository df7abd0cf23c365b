// What an attached session does with a goal: claims it, reports on it, and waits to hear how that went.

import { randomUUID } from "node:crypto";
import { relative, resolve } from "node:path";
import { requireRightTreeInCall } from "../app/plans/refuse-full-paths.ts";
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
import { commitsOf } from "../core/capacity/workers.ts";
import { Failure } from "../core/errors.ts";
import { checkoutInUse, notHeld, unclaimable } from "../core/goal/attached-claims.ts";
import type { CallOf } from "../core/goal/tool-schemas.ts";
import type { Told } from "../core/plan/commands.ts";
import { goalOf } from "../core/plan/find-goals.ts";
import { hasWork } from "../core/plan/next.ts";
import type { Goal, Plan } from "../core/plan/state.ts";
import { bullets, paragraphs } from "../core/words.ts";
import { openMirror } from "../git/open-mirror.ts";
import { findRepository } from "../git/repository/read.ts";
import type { Store } from "../store/store.ts";
import { watchPlan } from "../store/watch.ts";
import { saveFiles } from "../worker/checks/goal-steps.ts";
import { findClaims, isPartyTo } from "./claims.ts";
import { markPlan } from "./markers.ts";
import { changedBefore, HOW_TO_INCLUDE, howToCatchUp, lacksLandedGoals, lacksSavedWork } from "./warnings.ts";

/** One attached session at one goal, all by their ids. */
export interface AttachedGoal {
  context: Context;
  store: Store;
  plan: string;
  goal: string;
  session: string;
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
  seat: AttachedGoal,
  { told, force, include }: { told: Told; force: boolean; include: string[] },
  patience: AbortSignal,
): Promise<{ plan: Plan; warnings: string }> {
  const { context, store, session } = seat;
  const { plan } = await store.plans.read(seat.plan);
  const repo = await findRepository(context.cwd);
  await requireFreeCheckout(seat, repo.path);
  const why = unclaimable(plan, goalOf(plan, seat.goal));
  if (why) throw new Failure("WRONG_STATE", why);
  if (repo.id !== plan.repo.id)
    throw new Failure("BAD_USAGE", `Plan ${plan.id} belongs to ${plan.repo.path}. Claim its goals from there.`);
  const staging = await stagingFor(context, plan, goalOf(plan, seat.goal), repo.path);
  const { tree, head } = await filesIn(staging, plan, repo.path);
  const start = await commitTree(staging, tree, head);
  const paths = include.map((path) => relative(repo.path, resolve(repo.path, path)));
  if (paths.length > 0) await requireIncludable(staging, plan, start, paths);
  const repeated = isPartyTo(goalOf(plan, seat.goal), session);

  markPlan(context.home, plan.id);
  let claimed: { plan: Plan } = await store.plans.attached(plan.id, seat.goal, session, {
    kind: "claim",
    told,
    checkout: repo.path,
    start,
    force,
    live: [],
  });
  const began = (): string => goalOf(claimed.plan, seat.goal).attachment?.start ?? start;
  if (paths.length > 0) {
    const without = await staging.mirror.editTree(
      began(),
      paths.map((path) => ({ path, from: plan.tip })),
    );
    const action = { kind: "include", paths, start: await commitTree(staging, without, began()) } as const;
    claimed = await store.plans.attached(plan.id, seat.goal, session, action);
  }
  if (goalOf(claimed.plan, seat.goal).step.kind === "saving") claimed = await awaitOutcome(seat, patience);
  await staging.mirror.obtain(commitsOf(claimed.plan, [goalOf(claimed.plan, seat.goal)]));
  const warnings = await Promise.all([
    lacksLandedGoals(staging, claimed.plan, tree),
    repeated ? null : lacksSavedWork(staging, goalOf(claimed.plan, seat.goal), tree),
    changedBefore(staging, claimed.plan, began()),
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
 * Lays the changes since the claim onto the plan's tip, as one of the owner's turns. When the session is `leaving`,
 * conflicts are kept for the next owner, with nothing new there is no report, and the words are our own.
 */
export async function reportWork(
  { context, store, session, ...seat }: AttachedGoal,
  said: CallOf<"report"> | null,
  { leaving = false } = {},
): Promise<void> {
  const { plan } = await store.plans.read(seat.plan);
  const goal = goalOf(plan, seat.goal);
  if (!goal.attachment || !isPartyTo(goal, session)) throw notHeld(plan, goal, session);
  if (said) await requireRightTreeInCall(context, plan, said);
  const { checkout, start } = goal.attachment;
  const staging = await stagingFor(context, plan, goal, checkout);
  const { mirror } = staging;
  const onto = plan.tip;
  const secrets = await secretsFor(context, checkout, plan.settings.copy, { mirror, commit: plan.base });
  const call = said && !leaving ? maskOrRefuseAttachedCall(said, secrets) : said;
  const files = await filesIn(staging, plan, checkout);
  const { tree: laid, conflicts } = await replayChanges(staging, { start, files, onto });
  const { tree, ...leftOut } = await withoutOmissions(mirror, onto, laid, {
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
  const saved = await saveFiles(mirror, plan, goal, {
    tree,
    parent: onto,
    summary: call?.summary ?? goal.summary,
    ref,
  });
  await store.plans.attached(plan.id, goal.id, session, {
    kind: "report",
    call,
    onto,
    ...saved,
    conflicts,
    ...leftOut,
  });
}

/** Ends the session's claim, with its work so far saved for whoever takes the goal next. */
export async function leaveGoal(seat: AttachedGoal, { step }: Goal): Promise<void> {
  if (step.kind === "working")
    await reportWork(seat, { tool: "report", status: "progress", summary: "Handed over mid-way." }, { leaving: true });
  await seat.store.plans.attached(seat.plan, seat.goal, seat.session, { kind: "release" });
}

/** Checks and reviews run in a background worker, so that they outlive the harness's patience with a tool or a hook. */
export async function awaitOutcome(
  { context, store, ...seat }: AttachedGoal,
  patience: AbortSignal,
): Promise<{ plan: Plan; goal: Goal }> {
  for await (const { plan, driven } of watchPlan(store.plans, seat.plan)) {
    const goal = goalOf(plan, seat.goal);
    if (!driven && hasWork(plan) && !patience.aborted) await runInBackground(context, store, plan.id);
    else if (patience.aborted || !isUnderWay(plan, goal)) return { plan, goal };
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
