// What an owner changed that is not in its snapshot: why, what the owner must do about it, and what the user is told.

import type { PlanChange } from "../plan/change.ts";
import type { Goal, LeftOut, LeftOutReason, Saved } from "../plan/state.ts";
import { listOf } from "../words.ts";

interface Rule {
  /** Completes "… is left out:". */
  why: string;
  /** For the owner. */
  advice: string;
  /** "must": the work is not done until it is mended. "should": the owner is sent back for it once. */
  mend: "must" | "should" | "may";
}

const RULES: Record<LeftOutReason, Rule> = {
  secret: {
    why: "it holds one of the user's secrets",
    advice: "Delete the file, or take the value out and read it from the environment.",
    mend: "must",
  },
  unreadable: {
    why: "git cannot store what is at that path",
    advice: "Put an ordinary, readable file there, under a name that git allows, or delete it.",
    mend: "must",
  },
  conflicted: {
    why: "it has the conflict markers of a merge or rebase that was not finished",
    advice: "Resolve the conflict, and finish or abort what `git status` shows.",
    mend: "must",
  },
  submodule: {
    why: "it is inside a submodule, which is another repository",
    advice: "Undo it, and do the work in this repository. If that cannot be done, report blocked.",
    mend: "should",
  },
  copied: {
    why: "it is among the user's private files, which `copy` names",
    advice: "Put the change in a file that git tracks, or say in your report what the user must change.",
    mend: "should",
  },
  filter: {
    why: "its git filter cannot run on it",
    advice: "Undo it. If the goal needs it, report blocked.",
    mend: "should",
  },
  set_aside: {
    why: "it is in a stash or on another branch, and not in the files",
    advice: "Bring it into the files if it is part of the work. Otherwise drop the stash or delete the branch.",
    mend: "may",
  },
  unsaved: {
    why: "it was written after the last snapshot, under a worker that stopped answering",
    advice: "Copy back what the work needs.",
    mend: "may",
  },
  worktree: {
    why: "it belongs to a git work tree of its own",
    advice: "Only this checkout's own files land, so bring any work from there into them.",
    mend: "may",
  },
  packages: {
    why: "it holds installed packages",
    advice: "Declare them in the manifest. A file that belongs in the repository lands with `git add -f`.",
    mend: "may",
  },
  setup: {
    why: "setup made it",
    advice: "It lands only if you change it.",
    mend: "may",
  },
};

export function describeLeftOut({ reason, paths, count, detail, keptIn }: LeftOut): string {
  const why = `${RULES[reason].why}${detail ? ` (${detail})` : ""}`;
  return `Left out: ${listOf(paths, count)}, since ${why}.${keptIn ? ` A copy is kept in ${keptIn}` : ""}`;
}

/** The same, with what the owner can do about it. */
export function adviceOnLeftOut(leftOut: LeftOut): string {
  return `${describeLeftOut(leftOut)}\n${RULES[leftOut.reason].advice}`;
}

/** The work is not done while this is left out. */
export function mustBeMended({ reason }: LeftOut): boolean {
  return RULES[reason].mend === "must";
}

/** A save replaces what earlier saves of the same files left out. What was kept from other files stays on record. */
export function recordLeftOut(change: PlanChange, goal: Goal, { leftOut = [], source }: Saved): void {
  const before = goal.leftOut ?? [];
  if (before.length + leftOut.length === 0) return;
  const sources = new Set([source, ...leftOut.map((one) => one.source)]);
  const now = leftOut.map((one) => {
    const earlier = before.find((other) => other.reason === one.reason && other.source === one.source);
    const known = earlier !== undefined && describeLeftOut(earlier) === describeLeftOut(one);
    if (!known) change.log("goal.left_out", goal, describeLeftOut(one), { ...one });
    return known ? earlier : { ...one };
  });
  goal.leftOut = [...before.filter((one) => one.keptIn !== null && !sources.has(one.source)), ...now];
}

/** What stands in the way of this save's work being checked. It counts as told to the owner from then on. */
export function takeLeftOutToMend(goal: Goal, { source }: Saved): LeftOut[] {
  const toMend = (goal.leftOut ?? []).filter((one) => {
    const { mend } = RULES[one.reason];
    return one.source === source && (mend === "must" || (mend === "should" && !one.sentBack));
  });
  for (const one of toMend) one.sentBack = true;
  return toMend;
}
