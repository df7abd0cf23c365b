// Every kind of event in a plan's ledger: the data that it carries, and how the doors show it.

import type { ErrorCode } from "./errors.ts";
import type { Call, CallOf, Ruling } from "./goal/tool-schemas.ts";
import type { GoalOutline } from "./plan/outline.ts";
import type { Budget, Role } from "./plan/settings.ts";
import type * as State from "./plan/state.ts";
import type { CheckRun, Evidence, FinalRun } from "./proof/state.ts";
import type { Steer } from "./steering/schema.ts";
import type { TurnOutcome, Usage } from "./turn-outcome.ts";

export type Tone = "good" | "bad" | "warn" | "quiet";
/** `log` and the page have every event. This says which of the two that follow a plan as it runs show it too. */
type ShownIn = "terminal" | "discord" | "both" | "neither";

/** `data` is never set. It is there for its type. */
function kind<Data extends object = object>(
  tone: Tone,
  shownIn: ShownIn,
): { tone: Tone; shownIn: ShownIn; data?: Data } {
  return { tone, shownIn };
}

type Speaker = { role: Role; agent: string };
type TurnEnd = Speaker & Usage & { session: string; outcome: TurnOutcome; durationMs: number };
const STEERED = kind<{ steer: Steer; reason: string }>("quiet", "both");

export const EVENTS = {
  "plan.created": kind<{ base: string; draft: boolean }>("quiet", "terminal"),
  "plan.imported": kind<State.ImportSource>("quiet", "both"),
  "plan.proposed": kind("quiet", "terminal"),
  "plan.questioned": kind<{ text: string }>("quiet", "both"),
  "plan.edited": kind("quiet", "both"),
  "plan.replaced": kind<{ tip: string; branch: string }>("quiet", "both"),
  "plan.accepted": kind("quiet", "both"),
  "plan.paused": kind("quiet", "both"),
  "plan.halted": kind<{ code: ErrorCode }>("bad", "discord"),
  "plan.resumed": kind("quiet", "both"),
  "plan.handed_over": kind("quiet", "both"),
  "plan.unserved": kind("quiet", "both"),
  "plan.noticed": kind<State.Notice>("warn", "both"),
  "plan.cancelled": kind("quiet", "both"),
  "plan.done": kind<FinalRun>("good", "both"),
  "budget.set": kind<Budget>("quiet", "neither"),
  "budget.reached": kind("quiet", "discord"),
  "repo.moved": kind<{ from: string; path: string }>("quiet", "terminal"),
  "branch.moved": kind<{ branch: string; commit: string }>("quiet", "neither"),
  "branch.changed": kind<{ left: string; name: string }>("warn", "both"),
  "baseline.passed": kind<CheckRun>("good", "terminal"),
  "baseline.red": kind<CheckRun>("warn", "both"),
  "baseline.vacuous": kind<{ checks: string[] }>("warn", "both"),
  "checks.passed": kind<CheckRun>("good", "both"),
  "checks.failed": kind<CheckRun>("bad", "both"),
  "check.flaky": kind<Evidence>("warn", "terminal"),
  "final.failed": kind<FinalRun>("bad", "both"),
  "goal.added": kind("quiet", "both"),
  "goal.suggested": kind<{ id: string; goal: GoalOutline }>("warn", "both"),
  "goal.started": kind<{ base: string | null }>("quiet", "both"),
  "goal.waiting": kind<{ until: number | null }>("warn", "terminal"),
  "goal.ready": kind("quiet", "terminal"),
  "goal.moved": kind<{ from: string; to: string }>("quiet", "terminal"),
  "goal.claimed": kind<State.AttachedParty & { epoch: number; checkout: string }>("quiet", "both"),
  "goal.reported": kind<{ status: CallOf<"report">["status"] }>("quiet", "both"),
  "goal.woken": kind<{ background: State.BackgroundEnd }>("quiet", "terminal"),
  "goal.saved": kind<{ commit: string; changed: boolean }>("quiet", "terminal"),
  "goal.submitted": kind<{ commit: string; paths: string[] }>("quiet", "both"),
  "goal.formatted": kind<{ commit: string }>("quiet", "terminal"),
  "goal.left_out": kind<State.LeftOut>("warn", "terminal"),
  "goal.reviewed": kind<State.Review>("quiet", "both"),
  "goal.disputed": kind("warn", "both"),
  "goal.ruled": kind<{ agent: string; ruling: Ruling; reason: string }>("quiet", "both"),
  "goal.reset": kind<{ kept: string | null }>("quiet", "terminal"),
  "goal.replaced": kind("quiet", "both"),
  "goal.merged": kind<{ commit: string }>("quiet", "terminal"),
  "goal.conflicted": kind<{ conflicts: string[] }>("bad", "both"),
  "goal.landed": kind<{ commit: string }>("good", "both"),
  "goal.tips": kind<State.TipChanges>("quiet", "terminal"),
  "session.opened": kind<Omit<State.OwnerSession, "cost"> & { resumed: boolean; mode: string | null }>(
    "quiet",
    "terminal",
  ),
  "turn.started": kind<Speaker & { session: string; turn: number }>("quiet", "terminal"),
  "turn.called": kind<Speaker & { call: Call }>("quiet", "neither"),
  "turn.ended": kind<TurnEnd>("quiet", "discord"),
  "turn.failed": kind<TurnEnd>("bad", "both"),
  "turn.interrupted": kind<TurnEnd>("quiet", "both"),
  "call.refused": kind<Speaker>("warn", "terminal"),
  "role.passed": kind<{ role: Role; agent?: string }>("quiet", "both"),
  "ruling.limited": kind("quiet", "both"),
  "suggestion.refused": kind("warn", "terminal"),
  "question.asked": kind<{ about?: readonly (string | number)[] }>("warn", "both"),
  /** `agents` are those that the question was about, which may be tried again. */
  "question.answered": kind<{ answer: string; agents?: string[] }>("quiet", "both"),
  "message.sent": kind<Pick<State.Message, "id" | "delivery" | "text">>("quiet", "both"),
  "message.arrived": kind<{ id: number; role: Role }>("quiet", "terminal"),
  "message.unread": kind<{ id: number }>("warn", "both"),
  "lease.taken": kind<State.Lease & { place?: string }>("quiet", "neither"),
  "lease.released": kind<{ epoch: number }>("quiet", "neither"),
  /** `from` is the holder that lost its work. */
  "lease.takeover": kind<{ from: string; to?: string }>("warn", "terminal"),
  "claim.noted": kind<State.AttachedParty>("quiet", "terminal"),
  "claim.included": kind("quiet", "terminal"),
  "claim.ended": kind<{ from: string }>("quiet", "terminal"),
  "delegate.named": kind<State.Attachment["delegates"][number]>("quiet", "terminal"),
  "delegate.marked": kind<{ name: string; state: "finished" | "failed" }>("quiet", "terminal"),
  "steer.add": STEERED,
  "steer.adopt": STEERED,
  "steer.split": STEERED,
  "steer.reorder": STEERED,
  "steer.reword": STEERED,
  "steer.criterion": STEERED,
  "steer.check": STEERED,
  "steer.drop": STEERED,
  "steer.retry": STEERED,
  "steer.revise": STEERED,
  "steer.refused": kind<{ steer: Steer; reason: string; by: "user" | "agent"; code: ErrorCode }>("warn", "terminal"),
  note: kind("quiet", "both"),
  /** Stands for an imported entry that is no event of ours. `data` holds its kind and data as they were stored. */
  foreign: kind<{ kind: string; data: object }>("quiet", "terminal"),
};

export type EventKind = keyof typeof EVENTS;
/** `imported` marks the history that came with an imported plan. */
export type DataOf<Kind extends EventKind> = NonNullable<(typeof EVENTS)[Kind]["data"]> & { imported?: true };
/** `text` says what happened to a person, and `data` to a program. */
export type PlanEvent = {
  [Kind in EventKind]: { kind: Kind; goal: string | null; text: string; data: DataOf<Kind> };
}[EventKind];

export function isEventKind(name: string): name is EventKind {
  return Object.hasOwn(EVENTS, name);
}

export function isShownIn(door: "terminal" | "discord", { kind }: PlanEvent): boolean {
  return [door, "both"].includes(EVENTS[kind].shownIn);
}
