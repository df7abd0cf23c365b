// Turns a figure that an agent reports for its whole session, such as cost, into the figure of each turn.

export class RunningTotal {
  #total: number | null = null;
  #counted: number | null = null;

  set(total: number | null): void {
    this.#total = total ?? this.#total;
  }

  /** A resumed session's total includes its earlier turns. `earlier` is their sum, for an agent that has not said. */
  start(earlier: number | null): void {
    this.#counted = this.#total ?? earlier;
  }

  /** What was added since the last call, or null if it cannot be told. */
  take(): number | null {
    const [total, counted] = [this.#total, this.#counted];
    this.#counted = total ?? counted;
    if (total === null || counted === null) return null;
    // An agent that was killed may count from zero again.
    return total >= counted ? total - counted : total;
  }
}
