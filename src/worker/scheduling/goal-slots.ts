// Shares a worker's places for goals out among the plans that it drives.

import { nextInLine, type SlotRequest } from "../../core/capacity/workers.ts";
import type { Host } from "../host.ts";

export class GoalSlots {
  readonly #room: Host["freeSlots"];
  readonly #bids = new Map<string, SlotRequest & { wake(): void }>();
  readonly #lastServed = new Map<string, number>();
  readonly #taken = new Set<{ plan: string; goal: string }>();
  #served = 0;

  constructor(room: Host["freeSlots"]) {
    this.#room = room;
  }

  get taken(): { plan: string; goal: string }[] {
    return [...this.#taken];
  }

  /**
   * Gives the function that hands the place back, or null. The plan's bid then stands until it is withdrawn, and `wake`
   * is called when it is worth asking again. `held` is how many of its goals all workers have.
   */
  take(plan: string, goal: string, held: number, wake: () => void): (() => void) | null {
    this.#bids.set(plan, { plan, held, lastServed: this.#lastServed.get(plan) ?? 0, wake });
    if (this.#room.goals <= 0) return null;
    if (nextInLine([...this.#bids.values()])?.plan !== plan) {
      this.#wakeNext();
      return null;
    }
    const place = { plan, goal };
    this.#room.goals--;
    this.#taken.add(place);
    this.#lastServed.set(plan, ++this.#served);
    return () => {
      this.#room.goals++;
      this.#taken.delete(place);
      this.#wakeNext();
    };
  }

  withdraw(plan: string): void {
    if (this.#bids.delete(plan)) this.#wakeNext();
  }

  #wakeNext(): void {
    const next = this.#room.goals > 0 && nextInLine([...this.#bids.values()]);
    if (next) this.#bids.get(next.plan)?.wake();
  }
}
