// Whether the work of a finished plan is in the user's branch yet.

import { GitMerge, GitPullRequestArrow } from "lucide-react";
import type { ReactNode } from "react";
import type { PlanSummary } from "../api/types.ts";
import { Status } from "../ui/status.tsx";
import { useWords } from "../words/index.ts";
import { type Mergeable, mergeState } from "./status-meaning.ts";

/** Null for a plan that is neither merged nor ready to be. */
export function useMergeLabel(plan: Mergeable): string | null {
  const w = useWords();
  const state = mergeState(plan);
  return state && (plan.mergedInto ? w.merge.mergedInto(plan.mergedInto) : w.merge.states[state]);
}

/** `bare` shows only the mark. */
export function MergeStatus({ plan, bare }: { plan: Mergeable; bare?: boolean }): ReactNode {
  const label = useMergeLabel(plan);
  if (!label) return null;
  const isMerged = mergeState(plan) === "merged";
  return (
    <span className={`status ${isMerged ? "quiet" : "good"} ${bare ? "bare" : ""}`} title={bare ? label : undefined}>
      {isMerged ? <GitMerge /> : <GitPullRequestArrow />}
      <span className={bare ? "unseen" : "clip"}>{label}</span>
    </span>
  );
}

/** A plan's mark in a list. */
export function PlanMark({ plan }: { plan: PlanSummary }): ReactNode {
  return mergeState(plan) ? <MergeStatus plan={plan} bare /> : <Status state={plan.status} bare />;
}
