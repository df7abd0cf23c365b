// What the status of a plan or a goal means for the page.

import type { GoalView, PlanSummary, PlanView } from "../api/types.ts";

/** Something drives it. */
export function isMoving({ status }: PlanView): boolean {
  return status === "running" || status === "waiting";
}

export function isFinished({ status }: Pick<PlanSummary, "status">): boolean {
  return status === "done" || status === "cancelled";
}

export function needsUser({ status, questions, suggestions, reason }: PlanSummary): boolean {
  if (status === "cancelled") return false;
  return status === "draft" || status === "needs_you" || reason !== null || questions.length + suggestions > 0;
}

/** It was neither split nor dropped. */
export function isLive({ status }: GoalView): boolean {
  return status !== "superseded" && status !== "cancelled";
}

export type Mergeable = Pick<PlanSummary, "status" | "mergedInto" | "item">;

/** Null for a plan that is not done, that changed nothing, or whose repository cannot be read. */
export function mergeState({ status, mergedInto, item }: Mergeable): "ready" | "merged" | null {
  if (status !== "done") return null;
  if (mergedInto || item?.status === "merged") return "merged";
  return mergedInto === null ? "ready" : null;
}
