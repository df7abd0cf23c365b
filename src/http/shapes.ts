// The types of what the API answers, for the page. Only types: nothing here is bundled into it.

import type { CommitRange } from "../app/details.ts";
import type { Chunk as SpokenChunk } from "../store/transcripts.ts";

export type { AgentView } from "../app/agents.ts";
export type { GoalDetail, PlanSummary } from "../app/details.ts";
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

export interface LedgerItem {
  revision: number;
  kind: string;
  at: string;
  goal: string | null;
  text: string;
  data: Record<string, unknown>;
}

export interface Diff extends CommitRange {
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
