// A worker has a fixed number of slots, each for one goal. This shares them among the plans that it drives.

import { nextInLine, type SlotRequest } from "../../core/capacity/workers.ts";
import type { Host } from "../host.ts";

export class GoalSlots {
  readonly #free: Host["freeSlots"];
  readonly #requests = new Map<string, SlotRequest & { wake(): void }>();
  readonly #lastServed = new Map<string, number>();
  readonly #taken = new Set<{ plan: string; goal: string }>();
  #served = 0;

  constructor(free: Host["freeSlots"]) {
    this.#free = free;
  }

  get taken(): { plan: string; goal: string }[] {
    return [...this.#taken];
  }

  /**
   * Gives the function that frees the slot, or null. The plan's request stays in line until it is withdrawn, and `wake`
   * is called when it is worth asking again. `held` is how many of its goals all workers have.
   */
  take(plan: string, goal: string, held: number, wake: () => void): (() => void) | null {
    this.#requests.set(plan, { plan, held, lastServed: this.#lastServed.get(plan) ?? 0, wake });
    if (this.#free.goals <= 0) return null;
    if (nextInLine([...this.#requests.values()])?.plan !== plan) {
      this.#wakeNext();
      return null;
    }
    const slot = { plan, goal };
    this.#free.goals--;
    this.#taken.add(slot);
    this.#lastServed.set(plan, ++this.#served);
    return () => {
      this.#free.goals++;
      this.#taken.delete(slot);
      this.#wakeNext();
    };
  }

  withdraw(plan: string): void {
    if (this.#requests.delete(plan)) this.#wakeNext();
  }

  #wakeNext(): void {
    const next = this.#free.goals > 0 && nextInLine([...this.#requests.values()]);
    if (next) this.#requests.get(next.plan)?.wake();
  }
}
