// The one way a plan changes: a command goes in, and the new state comes out with its ledger entries.
// biome-ignore-all lint/correctness/noVoidTypeReturn: each case hands over to its rule and ends the dispatch

import { current, isDraft, produce } from "immer";
import { type Change, type Entry, goalOf, stale } from "./change.ts";
import type { Command, GoalResult } from "./commands.ts";
import { accept, answer, cancel, halt, pause, resume } from "./control.ts";
import { applyBaseline, applyFinalRun } from "./ends.ts";
import { applyMerge, landIfReady, rebranch, recordPublished } from "./landing.ts";
import { checkFence, claim, release } from "./leases.ts";
import type { Goal, Plan } from "./plan.ts";
import { endTurn, noteSession, recordCall, recordSnapshot, startTurn } from "./turns.ts";
import { applyProof } from "./verdicts.ts";

export interface Decision {
  /** Shares with the old state every part that did not change. */
  plan: Plan;
  /** Empty if the command asked for what was so already. */
  entries: Entry[];
}

/** Pure. A refusal is a thrown `Failure`, and leaves `state` as it was. */
export function decide(state: Plan, command: Command, now: number): Decision {
  if ("fence" in command && command.fence) checkFence(state, command.fence);
  const entries: Entry[] = [];
  const log: Change["log"] = (kind, goal, text, data = {}) => {
    const settled = Object.entries(data).map(([key, value]) => [key, isDraft(value) ? current(value) : value]);
    entries.push({ kind, goal: goal?.id ?? null, text, data: Object.fromEntries(settled) });
  };
  const plan = produce(state, (draft) => {
    const change = { plan: draft, now, log };
    apply(change, command);
    landIfReady(change);
  });
  return { plan, entries };
}

function apply(change: Change, command: Command): void {
  switch (command.type) {
    case "accept":
      return accept(change);
    case "pause":
      return pause(change);
    case "resume":
      return resume(change);
    case "cancel":
      return cancel(change);
    case "answer":
      return answer(change, command);
    case "note":
      return change.log("note", null, command.text);
    case "claim":
      return claim(change, command);
    case "release":
      return release(change, command);
    case "halted":
      return halt(change, command);
    case "baselined":
      return applyBaseline(change, command.run);
    case "published":
      return recordPublished(change, command.commit);
    case "rebranched":
      return rebranch(change, command);
    case "finished":
      return applyFinalRun(change, command.run);
  }
  if (command.fence.goal === null) throw stale("A result for no goal");
  const goal = goalOf(change.plan, command.fence.goal);
  if (command.type === "call") return recordCall(change, goal, command.session, command.call);
  if (command.attempt !== goal.attempt) throw stale(`The result of attempt ${command.attempt} at ${goal.id}`);
  applyToGoal(change, goal, command);
}

function applyToGoal(change: Change, goal: Goal, result: Command & GoalResult): void {
  switch (result.type) {
    case "turnStarted":
      return startTurn(change, goal, result.session);
    case "sessionOpened":
      return noteSession(change, goal, result);
    case "turnEnded":
      return endTurn(change, goal, result.outcome, result.usage);
    case "saved":
      return recordSnapshot(change, goal, result);
    case "checked":
      return applyProof(change, goal, result.proof);
    case "merged":
      return applyMerge(change, goal, result);
  }
}
