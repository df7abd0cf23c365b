// Brings a plan's work into the branch that the user has checked out: all of it, or nothing.

import { goalOf } from "../core/goals.ts";
import type { Plan } from "../core/plan.ts";
import { bullets, paragraphs, short } from "../core/words.ts";
import { type Combination, combine } from "../git/combine.ts";
import { advance, blocked, incomingChanges, positionOf, requireClearWay } from "../git/workplace.ts";
import type { Host } from "../worker/shift.ts";
import { type Delivery, type DeliveryOptions, prove, record, withDelivery } from "./delivery.ts";

export interface MergeResult {
  id: string;
  outcome: Combination["outcome"];
  /** The user's branch. */
  into: string;
  /** Where that branch was, and where it is now. */
  before: string;
  commit: string;
  through: string | null;
  goals: string[];
  /** How many checks passed on the result just now. None are run on the commit of the plan's final run. */
  checksPassed: number;
  warnings: string[];
}

/** Rejects with MERGE_BLOCKED, MERGE_CONFLICT or CHECKS_FAILED, and has then changed no ref, index or file. */
export function mergePlan(host: Host, plan: Plan, options: DeliveryOptions): Promise<MergeResult> {
  return withDelivery(host, plan, options, merge);
}

async function merge(delivery: Delivery): Promise<MergeResult> {
  const { runner, plan, root, portion, name, warnings } = delivery;
  const { through, goals } = portion;
  const position = await positionOf(root);
  const { branch: into, head: before } = position;
  if (into === plan.branch.name) {
    throw blocked(`${into} is the plan's own branch. \`git switch\` to the branch that should get the work.`);
  }
  const message = paragraphs(
    `Merge ${plan.title}${through ? `, through ${through}` : ""}`,
    bullets(goals.map((id) => `${id}: ${goalOf(plan, id).title}`)),
    `Steadyhand-Plan: ${plan.id}`,
  );
  const offer = { commit: delivery.commit, name, message, author: plan.author };
  const { outcome, commit } = await combine(root, position, offer);
  const result = { id: plan.id, outcome, into, before, commit, through, goals, checksPassed: 0, warnings };
  if (outcome === "already_merged") return result;

  const incoming = await incomingChanges(root, before, commit);
  const first = await requireClearWay(root, incoming, commit);
  const what = outcome === "merged" ? `${name} merged with ${into}` : name;
  const checksPassed = await prove(delivery, commit, what, "Nothing was merged.");
  // The checks take a while, and the user may have gone on working.
  const unstaged = checksPassed > 0 ? await requireClearWay(root, incoming, commit) : first;
  runner.signal.throwIfAborted();
  await advance(root, position, commit, unstaged);

  if (incoming.some(({ submodule }) => submodule)) {
    warnings.push("A submodule changed. `git submodule update --init --recursive` brings its files up to date.");
  }
  await record(delivery, `Merged ${through ? `the work through ${through}` : name} into ${into}, at ${short(commit)}.`);
  return { ...result, checksPassed };
}
