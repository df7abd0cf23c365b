// The one way a plan changes: a command goes in, and the new state comes out with its ledger entries.
// biome-ignore-all lint/correctness/noVoidTypeReturn: each case hands over to its rule and ends the dispatch

import { current, isDraft, produce } from "immer";
import { applyAttached, handOver, settleClaims } from "./attached.ts";
import { pauseIfOverBudget } from "./budget.ts";
import { type Change, type Entry, stale } from "./change.ts";
import type { Command, CommandOf, GoalResult } from "./commands.ts";
import { accept, answer, cancel, halt, pause, resume } from "./control.ts";
import { applyBaseline, applyFinalRun } from "./ends.ts";
import { Failure } from "./errors.ts";
import { goalOrPlanning, publicId } from "./goals.ts";
import { applyMerge, landIfReady, rebranch, recordPublished } from "./landing.ts";
import { checkFence, claim, release } from "./leases.ts";
import { markArrived } from "./messages.ts";
import { followMove } from "./moved.ts";
import type { Goal, Plan } from "./plan.ts";
import { redraft, replace, replan } from "./planning.ts";
import { applySteer, say } from "./steer.ts";
import { takeCall } from "./tool-calls.ts";
import { endTurn, noteSession, recordSnapshot, startTurn } from "./turns.ts";
import { applyProof } from "./verdicts.ts";
import { recordWaits } from "./waits.ts";
import { recordUnserved } from "./workers.ts";

export interface Decision {
  /** Shares with the old state every part that did not change. */
  plan: Plan;
  /** Empty if the command asked for what was so already. */
  entries: Entry[];
  /** Set for a refusal that is itself part of the history: the caller stores the decision, and then throws this. */
  refusal?: Failure;
}

/** Pure. Any other refusal is a thrown `Failure`, and leaves `state` as it was. */
export function decide(state: Plan, command: Command, now: number): Decision {
  if ("fence" in command && command.fence) checkFence(state, command.fence);
  const entries: Entry[] = [];
  const log: Change["log"] = (kind, goal, text, data = {}) => {
    const settled = Object.entries(data).map(([key, value]) => [key, isDraft(value) ? current(value) : value]);
    entries.push({ kind, goal: publicId(goal?.id ?? null), text, data: Object.fromEntries(settled) });
  };
  let refusal: Failure | undefined;
  try {
    const plan = produce(state, (draft) => {
      const change = { plan: draft, now, log };
      if (command.type === "call" || command.type === "miscall") {
        refusal = takeCall(change, heldGoal(draft, command.fence.goal), command);
      } else apply(change, command);
      landIfReady(change);
      settleClaims(change, state);
      pauseIfOverBudget(change);
    });
    return { plan, entries, ...(refusal && { refusal }) };
  } catch (error) {
    if (command.type === "steer" && error instanceof Failure) return refuseSteer(state, command, error);
    throw error;
  }
}

function refuseSteer(plan: Plan, { steer, reason, by }: CommandOf<"steer">, refusal: Failure): Decision {
  const text = `Refused to ${steer.kind}: ${refusal.message}`;
  const data = { steer, reason, by, code: refusal.code };
  return { plan, entries: [{ kind: "steer.refused", goal: null, text, data }], refusal };
}

function heldGoal(plan: Plan, id: string | null): Goal {
  if (id === null) throw stale("A result for no goal");
  return goalOrPlanning(plan, id);
}

function apply(change: Change, command: Exclude<Command, { type: "call" | "miscall" }>): void {
  switch (command.type) {
    case "accept":
      return accept(change, command);
    case "pause":
      return pause(change);
    case "resume":
      return resume(change, command);
    case "cancel":
      return cancel(change);
    case "answer":
      return answer(change, command);
    case "attached":
      return applyAttached(change, command);
    case "handOver":
      return handOver(change);
    case "replan":
      return replan(change, command.text);
    case "redraft":
      return redraft(change, command.text, command.outline);
    case "replace":
      return replace(change, command.plan);
    case "steer":
      return applySteer(change, command);
    case "say":
      return say(change, command);
    case "note":
      return change.log("note", null, command.text);
    case "moved":
      return followMove(change, command.path);
    case "claim":
      return claim(change, command);
    case "unserved":
      return recordUnserved(change, command.text, command.epoch);
    case "release":
      return release(change, command);
    case "waiting":
      return recordWaits(change, command.waits);
    case "ticked":
      return;
    case "halted":
      return halt(change, command);
    case "baselined":
      return applyBaseline(change, command);
    case "published":
      return recordPublished(change, command.commit);
    case "rebranched":
      return rebranch(change, command);
    case "finished":
      return applyFinalRun(change, command.run);
  }
  const goal = heldGoal(change.plan, command.fence.goal);
  if (command.attempt !== goal.attempt) throw stale(`The result of attempt ${command.attempt} at ${goal.id}`);
  applyToGoal(change, goal, command);
}

function applyToGoal(change: Change, goal: Goal, result: Command & GoalResult): void {
  switch (result.type) {
    case "turnStarted":
      return startTurn(change, goal, result);
    case "delivered":
      return markArrived(change, goal, result.messages);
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
