// The one way a plan changes: a command goes in, and the new state comes out with its ledger entries.
// biome-ignore-all lint/correctness/noVoidTypeReturn: each case hands over to its rule and ends the dispatch

import { current, isDraft, produce } from "immer";
import { recordWaits } from "../capacity/waits.ts";
import { recordUnserved } from "../capacity/workers.ts";
import { Failure } from "../errors.ts";
import type { EventKind, PlanEvent } from "../events.ts";
import { applyAttached, handOver, releaseClaims, settleClaims } from "../goal/attached-claims.ts";
import { applyCombined } from "../goal/combine.ts";
import { followUp } from "../goal/follow-up.ts";
import { applyHooks } from "../goal/hooks.ts";
import { applyMerge, landIfReady, recordPublished, renameBranch } from "../goal/landing.ts";
import { submit } from "../goal/submit.ts";
import { syncWithBranch, syncWithOwnBranch } from "../goal/sync.ts";
import { takeCall } from "../goal/tool-calls.ts";
import { endTurn, noteSession, recordSnapshot, startTurn } from "../goal/turns.ts";
import { applyProof } from "../goal/verdicts.ts";
import { applyBaseline, applyFinalRun } from "../proof/baseline-and-final.ts";
import { applySteer, say } from "../steering/apply.ts";
import { markArrived } from "../steering/messages.ts";
import { openQuestions } from "../views/status.ts";
import { pauseIfOverBudget } from "./budget.ts";
import { type Decision, type PlanChange, staleResult } from "./change.ts";
import type { Command, CommandOf, GoalResult } from "./commands.ts";
import { recordConfinement, recordOutsidePaths } from "./confinement.ts";
import { accept, answer, cancel, changeBudget, halt, pause, resume } from "./control.ts";
import { goalOrPlanning, isGoal, publicId } from "./find-goals.ts";
import { followMove } from "./follow-move.ts";
import { checkFence, releaseLease, takeLease } from "./leases.ts";
import { redraft, replace, replan } from "./planning.ts";
import { addresseeOf, requireDraftAsSeen } from "./seen.ts";
import type { Assignment, Plan } from "./state.ts";
import { requireUser } from "./user-only.ts";

/** Pure. Any other refusal is a thrown `Failure`, and leaves `state` as it was. */
export function decide(state: Plan, command: Command, now: number): Decision {
  if ("fence" in command && command.fence) checkFence(state, command.fence);
  const entries: PlanEvent[] = [];
  const log = (kind: EventKind, goal: Assignment | null, text: string, data: object = {}): void => {
    const settled = Object.entries(data).map(([key, value]) => [key, isDraft(value) ? current(value) : value]);
    entries.push({ kind, goal: publicId(goal?.id ?? null), text, data: Object.fromEntries(settled) } as PlanEvent);
  };
  let refusal: Failure | undefined;
  try {
    if ("by" in command) requireUser(command);
    const plan = produce(state, (draft) => {
      const change: PlanChange = { plan: draft, now, log };
      if (command.type === "call" || command.type === "miscall") {
        refusal = takeCall(change, heldGoal(draft, command.fence.goal), command);
      } else apply(change, command);
      landIfReady(change);
      settleClaims(change, state);
      pauseIfOverBudget(change);
    });
    // Its words may change while it is open, so its entry says which question it is.
    for (const { goal, text, data } of entries.filter((entry) => entry.kind === "question.asked")) {
      data.about = openQuestions(plan).find((open) => open.goal === goal && open.text === text)?.about;
    }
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

function heldGoal(plan: Plan, id: string | null): Assignment {
  if (id === null) throw staleResult("A result for no goal");
  return goalOrPlanning(plan, id);
}

function apply(change: PlanChange, command: Exclude<Command, { type: "call" | "miscall" }>): void {
  switch (command.type) {
    case "accept":
      requireDraftAsSeen(change.plan, command);
      return accept(change, command);
    case "budget":
      return changeBudget(change, command);
    case "pause":
      return pause(change);
    case "resume":
      return resume(change, command);
    case "cancel":
      return cancel(change);
    case "answer":
      return answer(change, { ...command, goal: addresseeOf(change.plan, command) });
    case "attached":
      return applyAttached(change, command);
    case "handOver":
      return handOver(change);
    case "releaseClaims":
      return releaseClaims(change, command.goal);
    case "replan":
      return replan(change, command);
    case "redraft":
      requireDraftAsSeen(change.plan, command);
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
    case "sync":
      return syncWithBranch(change, command);
    case "followUp":
      return followUp(change, command);
    case "branchAdvanced":
      return syncWithOwnBranch(change, command);
    case "submit":
      return submit(change, command);
    case "takeLease":
      takeLease(change, command);
      return command.confinement && recordConfinement(change, command.confinement);
    case "unserved":
      return recordUnserved(change, command.text, command.epoch);
    case "release":
      return releaseLease(change, command);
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
      return renameBranch(change, command);
    case "finished":
      return applyFinalRun(change, command);
  }
  const goal = heldGoal(change.plan, command.fence.goal);
  if (command.attempt !== goal.attempt) throw staleResult(`The result of attempt ${command.attempt} at ${goal.id}`);
  applyToGoal(change, goal, command);
}

function applyToGoal(change: PlanChange, goal: Assignment, result: Command & GoalResult): void {
  switch (result.type) {
    case "turnStarted":
      return startTurn(change, goal, result);
    case "delivered":
      return markArrived(change, goal, result.messages);
    case "reachedOutside":
      return recordOutsidePaths(change, goal, result.paths);
    case "turnEnded":
      return endTurn(change, goal, result.outcome, result.usage, result.background);
  }
  if (!isGoal(goal)) throw staleResult("A result that only a goal can have");
  switch (result.type) {
    case "sessionOpened":
      return noteSession(change, goal, result);
    case "saved":
      return recordSnapshot(change, goal, result);
    case "hooked":
      return applyHooks(change, goal, result);
    case "checked":
      return applyProof(change, goal, result.proof);
    case "merged":
      return applyMerge(change, goal, result);
    case "combined":
      return applyCombined(change, goal, result);
  }
}
