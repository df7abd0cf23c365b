// Whether a goal's work is proven, and what is left for a person to accept.

import type { Goal, Plan } from "../plan/state.ts";
import { checksOf, currentProof, isApproved, proves } from "./evidence.ts";
import { lacksShowing } from "./strength.ts";

/** Its checks pass, no test is lost, and something is shown or its owner has said why nothing can be. */
export function isProven(plan: Plan, goal: Goal): boolean {
  const proof = currentProof(goal);
  if (proof === null || !proves(proof, checksOf(plan, goal)) || proof.lost.length > 0) return false;
  return !lacksShowing(plan, goal) || goal.unshownBecause !== undefined;
}

/** The owner's reason why nothing is shown, for as long as neither the reviewer nor the user has accepted it. */
export function reasonToAccept(plan: Plan, goal: Goal): string | null {
  const isAccepted = isApproved(goal) && goal.approval?.unshown;
  return (lacksShowing(plan, goal) && !isAccepted && goal.unshownBecause) || null;
}
