// What an error in a holder's work means for the plan.

import { asFailure, type Failure, hasCode, isAbort } from "../../core/errors.ts";
import type { Fence } from "../../core/plan/commands.ts";
import { missingFolder } from "../../git/repository/locations.ts";
import { explainDisk } from "../../system/disk.ts";
import type { Uses } from "../context.ts";

type FaultContext = Uses<"store" | "home" | "lapsed" | "mirror" | "masker">;

/** Null if the work was only stopped, or its result or lease was out of date. */
export function faultIn(error: unknown, { lapsed, home, mirror }: FaultContext, signal: AbortSignal): Failure | null {
  const overtaken = hasCode(error, "STALE_RESULT", "LEASE_LOST", "LEASE_HELD");
  if (overtaken || lapsed.aborted || (signal.aborted && isAbort(error))) return null;
  return missingFolder(home, mirror.repo) ?? asFailure(explainDisk(error));
}

/** Another machine may well not have this fault, so a worker that shares the plan leaves it and does not halt it. */
export function isOfThisMachine(fault: Failure): boolean {
  return hasCode(fault, "NO_ORIGIN", "STORE_FULL", "STORE_UNREACHABLE", "GIT_UNSUPPORTED");
}

export async function haltPlan(context: FaultContext, id: string, fence: Fence, fault: Failure): Promise<void> {
  const { store, masker } = context;
  await store.plans.commit(id, { type: "halted", fence, code: fault.code, message: masker.clean(fault.message) });
}
