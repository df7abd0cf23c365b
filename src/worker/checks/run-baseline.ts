// Runs a plan's baseline, and leaves the checkout of the first agent ready.

import { isPlanning } from "../../core/plan/find-goals.ts";
import type { Plan } from "../../core/plan/state.ts";
import { baselineRun } from "../../core/proof/runs.ts";
import type { CheckRun } from "../../core/proof/state.ts";
import type { Uses } from "../context.ts";
import { type CheckContext, oneAtATime, storingCheckTools } from "./check-tools.ts";
import { type CheckTools, performRun, performRunBeside } from "./perform-runs.ts";
import { type OnReady, prepareAhead, prepareForLater } from "./prepare-ahead.ts";

/** `onReady` is given that checkout once it is set up. */
export async function runBaseline(
  context: CheckContext & Uses<"fence">,
  plan: Plan,
  onReady: OnReady,
): Promise<CheckRun> {
  const owed = baselineRun(plan);
  const tools = storingCheckTools(context, plan);
  // The user's own session works in their own files.
  if (plan.attended) return performRun(tools, owed);
  const purpose = isPlanning(plan) ? "review" : "work";

  if (owed.checks.length === 0) {
    // All that is to be seen is that setup works, and the first agent's checkout shows that as well as any.
    const handOver: OnReady = (checkout) => {
      checkout.markUnused(); // the agent's turn usually follows at once
      onReady(checkout);
    };
    const inAgents: CheckTools["inCheckout"] = (head) =>
      oneAtATime(context, plan, () => prepareForLater(context, plan, purpose, head, handOver));
    return performRun({ ...tools, inCheckout: inAgents }, owed);
  }

  // By the time the checks start, setup has filled the package caches.
  const [run] = await performRunBeside(tools, owed, () => prepareAhead(context, plan, purpose, owed.commit, onReady));
  return run;
}
