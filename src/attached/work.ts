// What an attached session does with a goal: claims it, reports on it, and waits to hear how that went.

import { randomUUID } from "node:crypto";
import { carryInBackground } from "../app/carry.ts";
import type { Context } from "../app/context.ts";
import { type AttachedAction, notHeld, partyOf, unclaimable } from "../core/attached.ts";
import type { CallOf } from "../core/calls.ts";
import { Failure } from "../core/errors.ts";
import { goalOf } from "../core/goals.ts";
import { hasWork } from "../core/next.ts";
import type { Goal, Plan } from "../core/plan.ts";
import { bullets, paragraphs } from "../core/words.ts";
import { openMirror } from "../git/mirror.ts";
import { findRepository } from "../git/repository.ts";
import { commitTree, pathsBehind, readFiles, type Staging, transplant } from "../git/users-files.ts";
import type { Store } from "../store/store.ts";
import { watchPlan } from "../store/watch.ts";
import { commitMessage } from "../worker/prove.ts";
import { markPlan } from "./markers.ts";

export interface Seat {
  context: Context;
  store: Store;
  plan: string;
  goal: string;
  session: string;
}

type Told = Extract<AttachedAction, { kind: "claim" }>["told"];

function stagingFor({ home }: Context, plan: Plan, path: string): Staging {
  return { mirror: openMirror(home, { ...plan.repo, path }, "none"), author: plan.author, refs: `${plan.id}/attached` };
}

/** Returns the plan, and a warning if the checkout lacks goals that have landed. */
export async function claimGoal(
  seat: Seat,
  told: Told,
  force: boolean,
): Promise<{ plan: Plan; warning: string | null }> {
  const { context, store, session } = seat;
  const { plan } = await store.plans.read(seat.plan);
  const why = unclaimable(plan, goalOf(plan, seat.goal));
  if (why) throw new Failure("WRONG_STATE", why);
  const repo = await findRepository(context.cwd);
  if (repo.id !== plan.repo.id)
    throw new Failure("BAD_USAGE", `Plan ${plan.id} belongs to ${plan.repo.path}. Claim its goals from there.`);
  const staging = stagingFor(context, plan, repo.path);
  const { tree, head } = await readFiles(staging.mirror, repo.path);
  const start = await commitTree(staging, tree, head);
  const behind = await pathsBehind(staging, tree, plan.base, plan.tip);

  markPlan(context.home, plan.id);
  const claimed = await store.plans.attached(plan.id, seat.goal, session, {
    kind: "claim",
    told,
    checkout: repo.path,
    start,
    force,
    live: [],
  });
  const lacking: string[] = [];
  for (const [index, { goal, commit }] of behind.length > 0 ? plan.landed.entries() : []) {
    const changes = await staging.mirror.changes(plan.landed[index - 1]?.commit ?? plan.base, commit);
    if (changes.some(({ path }) => behind.includes(path))) lacking.push(goal);
  }
  const warning = `This checkout lacks ${[...new Set(lacking)].join(", ")}, which landed on ${plan.branch.name}. ${howToCatchUp(plan)}`;
  return { plan: claimed.plan, warning: lacking.length > 0 ? warning : null };
}

function howToCatchUp({ id, landed }: Plan): string {
  return `With the user's leave, \`steadyhand merge ${id} --through ${landed.at(-1)?.goal}\` brings in what has landed.`;
}

/** Lays the changes since the claim onto the plan's tip, as one of the owner's turns. */
export async function reportWork(
  { context, store, session, ...seat }: Seat,
  call: CallOf<"report"> | null,
): Promise<void> {
  const { plan } = await store.plans.read(seat.plan);
  const goal = goalOf(plan, seat.goal);
  if (!goal.attachment || !partyOf(goal, (party) => party.session === session)) throw notHeld(goal, session);
  const { checkout, start } = goal.attachment;
  const staging = stagingFor(context, plan, checkout);
  const { mirror } = staging;
  const onto = plan.tip;
  const { tree, conflicts } = await transplant(staging, { start, files: await readFiles(mirror, checkout), onto });
  if (conflicts.length > 0 && call?.status !== "blocked") {
    const advice = plan.landed.length > 0 && howToCatchUp(plan);
    throw new Failure(
      "MERGE_CONFLICT",
      paragraphs(
        `Nothing was reported: the changes since the claim do not apply to the plan's tip in\n${bullets(conflicts)}`,
        "They build on lines that the tip lacks or has changed: goals that landed, or edits that were not committed when the plan was made.",
        advice,
      ),
    );
  }
  const same = goal.snapshot?.tree === tree && goal.base === onto ? goal.snapshot : null;
  const message = commitMessage(plan, goal, call?.summary ?? goal.summary);
  const ref = `${staging.refs}/${randomUUID()}`;
  const snapshot = same ?? {
    tree,
    commit: await mirror.commit({ tree, parent: onto, message, author: plan.author, ref }),
  };
  const changed = tree !== (goal.snapshot?.tree ?? (await mirror.treeOf(onto)));
  await store.plans.attached(plan.id, goal.id, session, { kind: "report", call, onto, snapshot, changed });
}

/** Checks and reviews run in a background worker, so that they outlive the harness's patience with a tool or a hook. */
export async function awaitOutcome(
  { context, store, ...seat }: Seat,
  patience: AbortSignal,
): Promise<{ plan: Plan; goal: Goal }> {
  for await (const { plan, driven } of watchPlan(store.plans, seat.plan)) {
    const goal = goalOf(plan, seat.goal);
    if (!driven && hasWork(plan) && !patience.aborted) await carryInBackground(context, store, plan.id);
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
  return ["checking", "reviewing", "landing", "arbitrating"].includes(step.kind);
}
