// The types of what the API answers, for the page. Only types: nothing here is bundled into it.

import type { Totals } from "../core/budget.ts";
import type { Evidence, Goal, Review } from "../core/plan.ts";
import type { Role } from "../core/settings.ts";
import type { GoalView, PlanStatus, QuestionView } from "../core/status.ts";
import type { Chunk as SpokenChunk } from "../store/transcripts.ts";

export type { AgentView } from "../app/agents.ts";
export type { MergeResult } from "../app/merge.ts";
export type { Span } from "../app/timeline.ts";
export type { ErrorCode } from "../core/errors.ts";
export type { SessionSummary, SessionView, TurnView } from "../core/session-view.ts";
export type { CriterionView, GoalView, PlanView, QuestionView } from "../core/status.ts";
export type { Steer } from "../core/steers.ts";

/** `next` is the cursor of the next page, or null at the end. */
export interface List<T> {
  items: T[];
  next: string | null;
}

export interface PlanSummary {
  id: string;
  title: string;
  status: PlanStatus;
  repo: string;
  createdAt: string;
  done: number;
  total: number;
  questions: QuestionView[];
  suggestions: number;
  reason: string | null;
  spent: Totals;
}

export interface GoalDetail extends GoalView {
  summary: string;
  turn: { role: Role; agent: string; session: string; startedAt: string } | null;
  /** All of the current proof: criteria, plan-wide checks, and a setup that failed. */
  checks: Evidence[];
  reviews: Review[];
  rulings: Goal["rulings"];
  guarded: { path: string; why: string; accepted: boolean }[];
  question: (QuestionView & { kind: "stuck" | "accept" }) | null;
}

export interface LedgerItem {
  revision: number;
  kind: string;
  at: string;
  goal: string | null;
  text: string;
  data: Record<string, unknown>;
}

export interface Diff {
  from: string;
  to: string;
  diff: string;
  /** It was too long, and whole files were left off its end. */
  cut: boolean;
}

export interface Chunk extends SpokenChunk {
  position: number;
  turn: string | null;
  at: string;
}

export interface TranscriptPage {
  items: Chunk[];
  more: boolean;
}

export type ApiEvent =
  | { type: "plan" | "session"; id: string; revision: number }
  | { type: "agents" }
  | { type: "chunks"; plan: string | null; goal: string | null; session: string; items: Chunk[] }
  /** First on a new stream, or on one that cannot be resumed: read everything afresh. */
  | { type: "hello" };
