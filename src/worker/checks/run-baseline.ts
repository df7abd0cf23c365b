// Runs a plan's baseline, and leaves the checkout of the first agent ready.

import { isPlanning } from "../../core/plan/find-goals.ts";
import type { Plan } from "../../core/plan/state.ts";
import { baselineRun } from "../../core/proof/runs.ts";
import type { CheckRun } from "../../core/proof/state.ts";
import { inCheckout, prepareCheckout } from "../checkouts.ts";
import type { Uses } from "../context.ts";
import { type CheckContext, oneAtATime, storingCheckTools } from "./check-tools.ts";
import { type CheckTools, type FailedSetup, performRun, performRunBeside } from "./perform-runs.ts";
import { prepareAhead } from "./prepare-ahead.ts";

export async function runBaseline(context: CheckContext & Uses<"fence">, plan: Plan): Promise<CheckRun> {
  const owed = baselineRun(plan);
  const tools = storingCheckTools(context, plan);
  // The user's own session works in their own files.
  if (plan.attended) return performRun(tools, owed);
  const purpose = isPlanning(plan) ? "review" : "work";

  if (owed.checks.length === 0) {
    // All that is to be seen is that setup works, and the first agent's checkout shows that as well as any.
    const inAgents: CheckTools["inCheckout"] = (head) =>
      oneAtATime(context, plan, () => trySetup(context, plan, purpose, head));
    return performRun({ ...tools, inCheckout: inAgents }, owed);
  }

  // By the time the checks start, setup has filled the package caches.
  const [run] = await performRunBeside(tools, owed, () => prepareAhead(context, plan, purpose, owed.commit));
  return run;
}

/** The agent's turn usually follows at once, and its checkout is then spared a second look at what is installed. */
function trySetup(
  context: CheckContext,
  plan: Plan,
  purpose: "review" | "work",
  head: string,
): Promise<FailedSetup | null> {
  return inCheckout(context, plan, { purpose }, async (checkout) => {
    const failed = await prepareCheckout(context, plan, checkout, { head });
    checkout.markUnused();
    return failed;
  });
}
