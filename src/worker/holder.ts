// Makes this process a holder: the store knows it to be alive, it can take leases, and its child processes are marked.

import type { Fence, Sharing } from "../core/plan/commands.ts";
import { thisProcessAs } from "../store/holders.ts";
import type { Receipt } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import { endStrays } from "../system/processes.ts";
import { DATABASE_URL } from "../system/shared-store.ts";
import { startHeartbeat } from "./heartbeat.ts";
import type { Host } from "./host.ts";
import { confinementOfPlan } from "./shared-gateway.ts";

export interface LiveHolder {
  holder: string;
  /** Aborts once a shared store has been out of reach for so long that other machines may have taken its work. */
  lapsed: AbortSignal;
}

/** However `work` ends, no process that it started is left. */
export async function asHolder<T>(
  host: Host,
  leaseSeconds: number,
  work: (context: Host & LiveHolder) => Promise<T>,
): Promise<T> {
  const { holders } = host.store;
  const holder = thisProcessAs();
  await endStraysOfTheDead(host.store);
  // No agent or check gets the database's address, which may hold its password.
  const { [DATABASE_URL]: _, ...env } = host.env;
  const lapsed = new AbortController();
  const lapse = (): void => {
    lapsed.abort();
    void endStrays(holder.id);
  };
  const stopBeating = await startHeartbeat(holders, holder, leaseSeconds, host.store.shared ? lapse : undefined);
  try {
    return await work({ ...host, env, holder: holder.id, lapsed: lapsed.signal });
  } finally {
    await stopBeating();
    // If any process survives, the holder stays in the store, so that the next holder tries to end it again.
    if (await endStrays(holder.id)) await holders.forget(holder.id).catch(() => {});
  }
}

/** Takes the lease of a goal or, with none, of the plan. */
export async function takeLease(
  context: Pick<Host, "store" | "env" | "confine" | "agents"> & { holder: string },
  plan: string,
  goal: string | null,
  fence: Fence | undefined,
  sharing: Sharing | undefined,
): Promise<Receipt> {
  const { store, holder } = context;
  const receipt = await store.plans.takeLease(
    plan,
    goal,
    holder,
    fence,
    sharing,
    await confinementOfPlan(context, plan),
  );
  // A predecessor that is only frozen still has agents at work, whose results can no longer count.
  for (const { kind, data } of receipt.entries) if (kind === "lease.takeover") await endStrays(data.from);
  return receipt;
}

export async function endStraysOfTheDead({ holders }: Store): Promise<void> {
  for (const dead of await holders.dead()) {
    if (await endStrays(dead)) await holders.forget(dead);
  }
}
