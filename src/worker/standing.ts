// A worker that stays: it drives every plan that is owed work and that nothing else drives, and runs the primer.

import { setTimeout as sleep } from "node:timers/promises";
import { hasCode, messageOf } from "../core/errors.ts";
import { goalsAndPlanning } from "../core/goals.ts";
import { hasWork } from "../core/next.ts";
import type { Plan } from "../core/plan.ts";
import { roleOwed } from "../core/waits.ts";
import { chooser } from "./admission.ts";
import { drivePlan } from "./drive.ts";
import { firePrimer } from "./primer.ts";
import { HOLD_AFTER } from "./schedule.ts";
import type { Host } from "./shift.ts";

const LOOK_MS = 1000;

/** Resolves once `stop` has aborted and all its work is put away. `currentHost` is asked often, so config can change. */
export async function standBy(currentHost: () => Host, stop: AbortSignal): Promise<void> {
  const busy = new Map<string, Promise<void>>();
  let free = new Set<string>();
  let primedUntil = Date.now() - HOLD_AFTER;
  while (!stop.aborted) {
    const host = currentHost();
    const start = (name: string, work: Promise<void>): void => {
      const told = work.catch((error: unknown) => {
        if (!hasCode(error, "LEASE_HELD")) host.notice(`${name}: ${messageOf(error)}`);
      });
      busy.set(
        name,
        told.finally(() => busy.delete(name)),
      );
    };
    const now = Date.now();
    if (host.schedule?.slots(primedUntil, now).length)
      start(`The primer at ${now}`, firePrimer(host, primedUntil, now, stop));
    primedUntil = now;

    // A plan is taken on the second look, since a `run` that has just made it is about to drive it.
    const seen = free;
    free = new Set(
      await freePlans(host).catch((error: unknown) => (hasCode(error, "STORE_BUSY") ? [] : Promise.reject(error))),
    );
    for (const id of free) {
      if (busy.has(id) || !seen.has(id)) continue;
      host.notice(`Driving ${id}.`);
      start(id, drivePlan(host, id, { stop }));
    }
    await sleep(LOOK_MS, undefined, { signal: stop }).catch(() => {});
  }
  await Promise.all(busy.values());
}

async function freePlans(host: Host): Promise<string[]> {
  const free: string[] = [];
  for (const id of await host.store.plans.active()) {
    const { plan, driven } = await host.store.plans.read(id);
    if (!driven && (hasWork(plan) || (await agentIsBack(host, plan)))) free.push(id);
  }
  return free;
}

async function agentIsBack(host: Host, plan: Plan): Promise<boolean> {
  const choose = chooser(host, plan);
  for (const goal of goalsAndPlanning(plan)) {
    const role = goal.wait && roleOwed(goal);
    const choice = role && (await choose(goal, role));
    if (choice && !("wait" in choice && choice.wait.kind === "user")) return true;
  }
  return false;
}
