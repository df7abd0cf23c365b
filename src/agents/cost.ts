// Turns the running total of cost that an agent reports into the cost of each turn, in US dollars.

import { amountAt, at } from "./json.ts";

export class CostMeter {
  #total: number | null = null;
  #counted: number | null = null;

  read(update: unknown): void {
    if (at(update, "sessionUpdate") !== "usage_update" || at(update, "cost", "currency") !== "USD") return;
    this.#total = amountAt(update, "cost", "amount") ?? this.#total;
  }

  /** A resumed session's total includes its earlier turns. `earlier` is their cost, for an agent that has not said. */
  start(earlier: number | null): void {
    this.#counted = this.#total ?? earlier;
  }

  /** The cost since the last call, or null if it cannot be told. */
  take(): number | null {
    const [total, counted] = [this.#total, this.#counted];
    this.#counted = total ?? counted;
    if (total === null || counted === null) return null;
    // An agent that was killed may count from zero again.
    return total >= counted ? total - counted : total;
  }
}
