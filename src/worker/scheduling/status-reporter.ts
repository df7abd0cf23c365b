// Tells the store that a worker stands by, what it is doing, and which plans it cannot take.

import { type WorkerReport, whyUnserved } from "../../core/capacity/workers.ts";
import { goalsAndPlanning } from "../../core/plan/find-goals.ts";
import type { Plan } from "../../core/plan/state.ts";
import { thisProcessAs } from "../../store/holders.ts";
import type { Store } from "../../store/store.ts";
import { VERSION } from "../../system/self.ts";
import { machineIdOf } from "../../system/shared-store.ts";
import type { Host } from "../host.ts";
import { agentsHere } from "./prerequisites.ts";

/** On one machine a worker's death can be seen, so it can report seldom. */
const REPORT_MS = { shared: 10_000, alone: 120_000 };

export class StatusReporter {
  readonly #self = thisProcessAs();
  #last: { text: string; at: number } | null = null;

  /** Writes only what has changed or is due. */
  async report(host: Host, doing: Pick<WorkerReport, "goals" | "draining" | "unfit">): Promise<void> {
    const { store, home, freeSlots } = host;
    const everyMs = store.shared ? REPORT_MS.shared : REPORT_MS.alone;
    const parallel = freeSlots.goals + doing.goals.length;
    const report = {
      ...this.#self,
      ...doing,
      place: machineIdOf(home),
      version: VERSION,
      agents: agentsHere(host),
      parallel,
      everyMs,
    };
    const now = { text: JSON.stringify(report), at: Date.now() };
    const last = this.#last;
    if (last?.text === now.text && Math.abs(now.at - last.at) < everyMs / 2) return;
    await (last ? store.workers.report(report) : store.workers.arrive(report));
    this.#last = now;
  }

  /** Plans that no other worker can take are marked as waiting for one. */
  async leave(store: Store): Promise<void> {
    try {
      if (this.#last) await store.workers.leave(this.#self.id);
      for (const id of store.shared ? await store.plans.active() : []) {
        const { plan, driven } = await store.plans.read(id);
        if (!driven && !plan.attended) await explainIfUnserved(store, plan);
      }
    } catch {} // one that cannot say that it has left is soon seen to be lost
  }
}

/** If no worker can take the plan, records why on its goals, and returns true. */
export async function explainIfUnserved(store: Store, plan: Plan): Promise<boolean> {
  const text = whyUnserved(plan.id, await store.workers.list());
  if (text === null) return false;
  const said = goalsAndPlanning(plan).some(({ wait }) => wait?.kind === "worker" && wait.text === text);
  if (!said) await store.plans.commit(plan.id, { type: "unserved", text, epoch: plan.epoch });
  return true;
}
