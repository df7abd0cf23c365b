// Gives a holder whose time has run out a moment to come back, before its work is taken over.

import type { Holders } from "../../store/holders.ts";

/** After a sleep, a change of the clock or a restart of the database, every lease has run out, and the healthy renew theirs. */
const GRACE_MS = 2000;

export class TakeoverGrace {
  readonly #holders: Holders;
  readonly #since = new Map<string, number>();

  constructor(holders: Holders) {
    this.#holders = holders;
  }

  /** `live` is from the same reading as the lease. */
  async isFree(lease: { holder: string } | null, live: readonly string[]): Promise<boolean> {
    if (!lease) return true;
    const { holder } = lease;
    if (live.includes(holder)) {
      this.#since.delete(holder);
      return false;
    }
    const since = this.#since.get(holder) ?? performance.now();
    this.#since.set(holder, since);
    return performance.now() - since > GRACE_MS || !(await this.#holders.mayLive(holder));
  }
}
