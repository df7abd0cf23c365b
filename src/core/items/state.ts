// A work item: an issue or a plan on its way to a merged pull request. It is stored as JSON, and may only gain optional members.

import type { Plan } from "../plan/state.ts";
import type { Job, Thread } from "./tracker.ts";

export interface WorkItem {
  id: string;
  createdAt: number;
  repoId: string;
  /** The git remote whose repository has the issue and the pull request. */
  remote: string;
  issue: ItemIssue | null;
  /** That of the queue which took it. Null if the user made it by hand. */
  label: string | null;
  /** Null only if it was refused. */
  plan: string | null;
  phase: ItemPhase;

  /** The branch that the pull request is to be merged into. Null until it is known. */
  base: string | null;
  /** Where the work is pushed to. It is chosen once, before the first push. */
  head: { remote: string; branch: string } | null;
  /** The last commit that was pushed, and the plan's edition then. */
  pushed: { commit: string; edition: number; at: number } | null;
  pull: { number: number; url: string } | null;
  /** As they were last seen. */
  branches: Branches | null;
  ci: Ci | null;
  /** The goals whose work the base has already, from another pull request. */
  mergedGoals?: string[];

  /** The keys of the remarks that have been dealt with, or passed over. */
  read: string[];
  /** What people have asked for, until the work is pushed and they have their reply. */
  requests: ChangeRequest[];
  /** The jobs that a goal was made for, each as its commit and its name. */
  chased: string[];
  /** Goals added for the pull request since the user was last asked. */
  rounds: number;
  /** The question that stands on the forge, and since when by the forge's clock. */
  asked: { key: string; at: number } | null;

  /** What the forge is known to have, by the key of each write. */
  written: Record<string, string>;
  /** Writes that were begun and may have been made, by the same keys. */
  inDoubt: Record<string, { holder: string; since: number }>;
  notices: string[];
  /** Why its last work failed. That work is tried again. */
  problem: string | null;

  lease: { holder: string; epoch: number } | null;
  epoch: number;
}

export interface ItemIssue {
  /** The forge's host, the repository and the number. All items for one issue share it. */
  key: string;
  number: number;
  url: string;
  title: string;
  /** The id of the event in which the queue's label was set. */
  labelling: string | null;
  /** Of the title and text that the plan was given. */
  digest: string;
}

export type ItemPhase =
  | { kind: "open" }
  /** `pausedPlan`: it was this stop that paused the plan, so the plan goes on when the stop ends. */
  | { kind: "stopped"; why: string; pausedPlan: boolean }
  | { kind: "refused"; why: string; at: number }
  | { kind: "merged" | "closed" | "cancelled"; at: number };

export interface Branches {
  /** Null where the branch is gone. */
  head: string | null;
  base: string | null;
  /** The pushed commit, if it conflicts with `base`. */
  conflicting: string | null;
}

export interface Ci {
  commit: string;
  jobs: SeenJob[];
}

export interface SeenJob extends Job {
  /** For a red job: it is red on the base too, was red there and has been mended since, or still runs there. */
  onBase?: "red" | "mended" | "pending";
}

export interface ChangeRequest {
  author: string;
  text: string;
  /** Where it gets its reply. What is asked on the issue gets none, since the issue has only our one comment. */
  place: "issue" | "pull" | Thread;
  /** The goal that was made for it. */
  goal: string | null;
}

/** An item with its plan, as one transaction reads them. */
export interface ItemState {
  item: WorkItem;
  plan: Plan | null;
}

export type NewItem = Pick<WorkItem, "id" | "repoId" | "remote" | "plan"> &
  Partial<Pick<WorkItem, "issue" | "label" | "base" | "read" | "notices">> & { refusal?: string };

export function createItem({ refusal, ...given }: NewItem, now: number): WorkItem {
  return {
    createdAt: now,
    issue: null,
    label: null,
    phase: refusal ? { kind: "refused", why: refusal, at: now } : { kind: "open" },
    base: null,
    head: null,
    pushed: null,
    pull: null,
    branches: null,
    ci: null,
    read: [],
    requests: [],
    chased: [],
    rounds: 0,
    asked: null,
    written: {},
    inDoubt: {},
    notices: [],
    problem: null,
    lease: null,
    epoch: 0,
    ...given,
  };
}

export function hasEnded({ phase }: WorkItem): boolean {
  return "at" in phase;
}

/** Its plan was cancelled, or was started over after a push. */
export function isAbandoned({ item, plan }: ItemState): boolean {
  return plan !== null && (plan.phase.kind === "cancelled" || (item.pushed?.edition ?? plan.edition) !== plan.edition);
}

/** On a shared store the plan's own branch is at the origin, and moves as each goal lands, before the final run. */
export function branchForPull({ branch, repo }: Plan): string {
  return repo.origin === undefined ? branch.name : `${branch.name}-pr`;
}

/** The id of the item that comes after `previous` for one issue or plan. Of two processes that make it, one is refused. */
export function itemIdAfter(subject: string, previous: WorkItem | undefined): string {
  return `${subject}/${Number(previous?.id.split("/").at(-1) ?? 0) + 1}`;
}
