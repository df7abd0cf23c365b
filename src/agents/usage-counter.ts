// Mends a turn's usage where the protocol's own figures fall short, from what the vendor says beside them.

import type { Usage } from "../core/turn-outcome.ts";
import type { Spending } from "./presets/preset.ts";
import type { AgentSession } from "./session.ts";

const prompted = new WeakSet<AgentSession>();

/** One for each turn. */
export class UsageCounter {
  readonly #reports: Spending[] = [];
  readonly #firstSinceResume: boolean;

  constructor(session: AgentSession) {
    this.#firstSinceResume = session.resumed && !prompted.has(session);
    prompted.add(session);
  }

  add(report: Spending): void {
    if (report.tokens !== this.#reports.at(-1)?.tokens) this.#reports.push(report);
  }

  /** `worked`: the model answered in this turn, so the reports are not an echo of an earlier one. */
  mend({ tokens, cost }: Usage, worked: boolean): Usage {
    // A turn that ends in an error has no count of its own, though it may have worked for hours before its limit.
    const counted = worked && this.#reports.length > 0 ? this.#sum((report) => report.tokens) : null;
    return { tokens: tokens ?? counted, cost: this.#cost(cost) };
  }

  /**
   * A resumed session's running total goes on from the last one that the agent saved, which may be older than the last
   * one that it reported. So the difference between the two stands only where the turn's own tokens bear it out.
   */
  #cost(difference: number | null): number | null {
    const total = this.#reports.at(-1)?.cost?.total;
    if (!this.#firstSinceResume || total === undefined) return difference;
    const own = this.#sum((report) => report.cost?.own ?? 0);
    return difference !== null && difference >= own && difference < total ? difference : own;
  }

  #sum(figure: (report: Spending) => number): number {
    return this.#reports.reduce((sum, report) => sum + figure(report), 0);
  }
}
