// What work an item is owed. It is derived from the item and its plan alone, so after a crash there is no queue to repair.

import { isKnownCommit } from "../goal/sync-state.ts";
import type { Plan } from "../plan/state.ts";
import { MINUTE, SECOND } from "../time.ts";
import { describeProgress, describeQuestion, describeReply, noticesOfItem, questionToAsk } from "./messages.ts";
import { hasEnded, type ItemState, isAbandoned, type SeenJob, type WorkItem } from "./state.ts";
import { marksOf, type Remark, type Thread } from "./tracker.ts";

/** `key` names the write, and `version` what the forge is to have under it. */
export interface Write {
  key: string;
  version: string;
}

export interface CommentWork extends Write {
  kind: "comment";
  place: "issue" | "pull" | Thread;
  text: string;
  /** The key of the question that it asks. */
  asks?: string;
}

export type Round =
  | { kind: "sync"; branch: string; commit: string; isOwn: boolean }
  | { kind: "address" }
  | { kind: "chase"; commit: string; jobs: SeenJob[] };

export type ItemWork =
  | { kind: "abandon" }
  | { kind: "name" }
  | { kind: "push"; commit: string }
  | { kind: "open" }
  | ({ kind: "status" | "describe" } & Write)
  | CommentWork
  | Round;

export const PROGRESS = "progress";

/** In the order that it is to be done. */
export function nextOfItem(state: ItemState): ItemWork[] {
  const { item, plan } = state;
  if (!hasEnded(item) && isAbandoned(state)) return [{ kind: "abandon" }];
  const work = item.phase.kind === "open" && plan ? workOfOpen(item, plan) : [];
  return [...work, ...progressComment(state)].filter((one) => !("key" in one) || item.written[one.key] !== one.version);
}

/** Nothing more will ever be owed. */
export function isSettled(state: ItemState): boolean {
  return hasEnded(state.item) && nextOfItem(state).length === 0;
}

function workOfOpen(item: WorkItem, plan: Plan): ItemWork[] {
  // A plan is done only once every goal was reviewed and all checks have passed on its tip. Nothing else is pushed.
  if (plan.phase.kind !== "done") return questionComment(item, plan);
  const { head, pushed, pull, branches } = item;
  if (!pushed && plan.tip === plan.base) return hasNewRequests(item) ? [{ kind: "address" }] : [];
  if (!head) return [{ kind: "name" }];
  if (branches?.head && branches.head !== plan.tip && !isKnownCommit(plan, branches.head)) {
    return [{ kind: "sync", branch: `${head.remote}/${head.branch}`, commit: branches.head, isOwn: true }];
  }
  if (pushed?.commit !== plan.tip) return [{ kind: "push", commit: plan.tip }];
  if (!pull) return [{ kind: "open" }];
  const described = JSON.stringify([
    plan.tip,
    plan.landed.length,
    item.mergedGoals ?? [],
    noticesOfItem({ item, plan }),
  ]);
  return [
    { kind: "status", key: "status", version: plan.tip },
    { kind: "describe", key: "description", version: described },
    ...replies(item, plan),
    ...round(item, plan),
  ];
}

function hasNewRequests({ requests }: WorkItem): boolean {
  return requests.some(({ goal }) => goal === null);
}

/** One at a time, since each changes what the others would find. */
function round(item: WorkItem, plan: Plan): Round[] {
  const { branches, ci, chased } = item;
  const red = ci?.commit === plan.tip ? ci.jobs.filter(({ state }) => state === "red") : [];
  const needsBase = branches?.conflicting === plan.tip || red.some(({ onBase }) => onBase === "mended");
  const commit = branches?.base;
  if (needsBase && commit && !plan.goals.some(({ sync }) => sync?.commit === commit)) {
    return [{ kind: "sync", branch: `${item.remote}/${item.base}`, commit, isOwn: false }];
  }
  if (hasNewRequests(item)) return [{ kind: "address" }];
  const own = red.filter(({ onBase }) => onBase !== "red" && onBase !== "pending");
  const jobs = own.filter(({ name }) => !chased.includes(`${plan.tip} ${name}`));
  return jobs.length > 0 ? [{ kind: "chase", commit: plan.tip, jobs }] : [];
}

export function replyKey({ goal, place }: WorkItem["requests"][number]): string {
  return `reply:${goal}:${typeof place === "string" ? place : place.id}`;
}

function replies({ requests }: WorkItem, plan: Plan): CommentWork[] {
  const work = requests.flatMap((request): CommentWork[] => {
    const { goal, place } = request;
    if (goal === null || place === "issue") return [];
    return [{ kind: "comment", key: replyKey(request), version: "", place, text: describeReply(plan, goal) }];
  });
  return [...new Map(work.map((one) => [one.key, one])).values()];
}

function questionComment(item: WorkItem, plan: Plan): CommentWork[] {
  const question = item.pull && questionToAsk(item, plan);
  if (!question) return [];
  const { key } = question;
  return [{ kind: "comment", key, version: "", place: "pull", text: describeQuestion(question), asks: key }];
}

/** Until there is a pull request, a question is asked in this comment. */
function progressComment(state: ItemState): CommentWork[] {
  const { item, plan } = state;
  if (!item.issue) return [];
  const question = !item.pull && plan && item.phase.kind === "open" ? questionToAsk(item, plan) : undefined;
  const text = question ? describeQuestion(question) : describeProgress(state);
  const version = `${question?.key ?? ""}\n${text}`;
  return [{ kind: "comment", key: PROGRESS, version, place: "issue", text, asks: question?.key }];
}

/** The later copies among our own comments in one place. A frozen worker or a slow forge can still add one. */
export function copiesAmong<T extends Remark>(ours: T[]): T[] {
  const nameOf = ({ body, thread }: Remark): string =>
    marksOf(body)[0] === PROGRESS ? PROGRESS : `${thread?.id} ${body.trim()}`;
  return ours.filter((one) => ours.some((other) => other.id < one.id && nameOf(other) === nameOf(one)));
}

/** GitHub ends any request after ten seconds. */
const IN_FLIGHT_MS = 10 * SECOND;
const FROZEN_MS = 10 * MINUTE;

/**
 * When a write that is in doubt, and that the forge does not show, may be made again. The forge may still be at work
 * on the first try, and a worker that is not proven dead may still send it.
 */
export function repeatAt({ since }: WorkItem["inDoubt"][string], writerMayLive: boolean): number {
  return since + (writerMayLive ? FROZEN_MS : IN_FLIGHT_MS);
}
