// The types of what the API answers, for the page. Only types: nothing here is bundled into it.

import type { PlanSummary } from "../app/views/details.ts";
import type { MergeablePart } from "../core/plan/mergeable.ts";
import type { TestCounts, TestResult } from "../core/proof/test-results.ts";
import type { SessionSummary } from "../core/views/chat.ts";
import type { Chunk as SpokenChunk } from "../store/transcripts.ts";

export type { AgentView } from "../app/agents/agents.ts";
export type { TipView } from "../app/tips/tips.ts";
export type { Changes, Diff, Note, ReviewedFile } from "../app/views/changes.ts";
export type { GoalDetail, PlanSummary } from "../app/views/details.ts";
export type { ReviewStep, RoundView, StepView } from "../app/views/rounds.ts";
export type { Span } from "../app/views/timeline.ts";
export type { ErrorCode } from "../core/errors.ts";
export type { Artifact, Artifacts } from "../core/proof/state.ts";
export type { Steer } from "../core/steering/schema.ts";
export type { SessionSummary, SessionView, TurnView } from "../core/views/chat.ts";
export type { CheckView } from "../core/views/checks.ts";
export type { ChecksStep } from "../core/views/rounds.ts";
export type { CriterionView, GoalView, PlanView, QuestionView, UndeliveredView } from "../core/views/status.ts";
export type { MergeResult } from "../delivery/merge.ts";
export type { Synced } from "../delivery/sync.ts";

/** `next` is the cursor of the next page, or null at the end. */
export interface List<T> {
  items: T[];
  next: string | null;
}

export interface Unfinished {
  plans: PlanSummary[];
  chats: SessionSummary[];
}

export interface PlanHere extends Pick<PlanSummary, "mergedInto"> {
  /** The branch that `sync` would bring in. */
  follows: string | null;
  warnings: string[];
}

export interface MergePreview extends Pick<MergeablePart, "through" | "goals" | "outdated"> {
  /** The branch that is checked out. */
  into: string;
}

export interface LedgerItem {
  revision: number;
  kind: string;
  at: string;
  goal: string | null;
  text: string;
  data: Record<string, unknown>;
}

export interface CheckOutput {
  output: string;
  tests: TestCounts | null;
  /** The first few. */
  failed: TestResult[];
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
  | { type: "agents" | "tips" }
  | { type: "chunks"; plan: string | null; goal: string | null; session: string; items: Chunk[] }
  /** First on a new stream, or on one that cannot be resumed: read everything afresh. */
  | { type: "hello" };
