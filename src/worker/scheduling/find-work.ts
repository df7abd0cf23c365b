// Finds what a worker that stands by could take up: plans that are owed work, and chats with a turn to take.

import { roleOwed } from "../../core/capacity/waits.ts";
import { freeWork } from "../../core/capacity/workers.ts";
import type { Session } from "../../core/chat/state.ts";
import { goalOrPlanning } from "../../core/plan/find-goals.ts";
import { hasWork } from "../../core/plan/next.ts";
import type { PlanReading } from "../../store/plans.ts";
import { machineIdOf } from "../../system/shared-store.ts";
import type { Host } from "../host.ts";
import { agentChooser } from "../logins/choose-agent.ts";

/** Nothing drives it, or those that do have goals to spare. */
export async function needsWorker(host: Host, { plan, live, driven }: PlanReading): Promise<boolean> {
  const led = plan.lease !== null && live.includes(plan.lease.holder);
  if (plan.attended || (led && !plan.lease?.open)) return false;
  if (!led && hasWork(plan)) return true;
  const choose = agentChooser(host, plan);
  for (const work of freeWork(plan, live)) {
    const goal = goalOrPlanning(plan, work.goal ?? "");
    const role = roleOwed(goal);
    const choice = role && (await choose(goal, role));
    // An agent that has come back from being signed out may have a limit to wait for next.
    if (!choice || !("wait" in choice) || (!driven && choice.wait.kind !== "user")) return true;
  }
  return false;
}

/** A chat stays with the home that has its checkout. One that names no place is in a store that no other home shares. */
export function isChatOf(home: string, { place }: Session): boolean {
  return place === undefined || place === machineIdOf(home);
}

/** This machine's chats that have a turn for a worker, and whether a live one has each. */
export async function busyChats({ store, home }: Host): Promise<{ id: string; held: boolean }[]> {
  const chats: { id: string; held: boolean }[] = [];
  for (const id of await store.sessions.ids({ busy: true })) {
    const { session } = await store.sessions.read(id);
    const { lease } = session;
    if (isChatOf(home, session)) chats.push({ id, held: lease !== null && (await store.holders.lives(lease.holder)) });
  }
  return chats;
}
