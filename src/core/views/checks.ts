// A check's result as someone who reviews it needs it: beside its run without the change, and with whether it counts.

import type { Goal, Plan } from "../plan/state.ts";
import { checksOf, passed } from "../proof/evidence.ts";
import type { Comparison, Evidence } from "../proof/state.ts";
import { type EvidenceView, withComparison } from "./status.ts";

export interface CheckView extends EvidenceView {
  /** It failed, and was not held against the goal, since it has failed from before the plan began. */
  waived: boolean;
  /** The id of its run without the change, if there was one. */
  beforeId: string | null;
  /** The names of its artifacts that `clean` has removed. */
  removedFiles?: string[];
}

export function viewCheck(evidence: Evidence, comparisons: readonly Comparison[], waived: boolean): CheckView {
  const comparison = comparisons.find(({ command }) => command === evidence.command);
  return { ...withComparison(evidence, comparison), beforeId: comparison?.evidence ?? null, waived };
}

/** A later goal may have mended the check, so what a goal that is done was let off cannot be read from the plan. */
export function isWaived(plan: Plan, goal: Goal, evidence: Evidence): boolean {
  if (passed(evidence)) return false;
  if (goal.step.kind === "done") return true;
  return checksOf(plan, goal).some(({ command, waived }) => waived && command === evidence.command);
}
