// The primer's timetable: its slots, and the holds around them. All of it follows from the clock alone.

import { Cron } from "croner";
import type { PrimerConfig } from "../../config/schema.ts";
import type { AdmissionTerms } from "../../core/capacity/login.ts";
import { DAY, MINUTE } from "../../core/time.ts";

const HOLD_BEFORE = 2 * MINUTE;
export const HOLD_AFTER = 5 * MINUTE;

export interface PrimerSlot {
  /** Its local date and time, which is one slot however often the clocks show it. */
  name: string;
  at: number;
}

const OFF: PrimerConfig = { agents: [], timeZone: "UTC", times: [], quiet: [] };

export class PrimerSchedule {
  #config: PrimerConfig;
  readonly #instants = new Map<string, number>();

  constructor(config = OFF) {
    this.#config = config;
  }

  change(config = OFF): void {
    this.#config = config;
    this.#instants.clear();
  }

  get agents(): string[] {
    return this.#config.agents;
  }

  /** The slots after `from`, up to and including `to`, of the last two days at most. */
  slots(from: number, to: number): PrimerSlot[] {
    const all = daysAround(to).flatMap((day) => this.#config.times.map((time) => this.#slot(day, time)));
    // When the clocks skip an hour, two local times can be one moment.
    const distinct = all.filter(({ at }, index) => all.findIndex((other) => other.at === at) === index);
    return distinct.filter(({ at }) => at > from && at <= to).sort((a, b) => a.at - b.at);
  }

  /** Holds that touch count as one, so `until` is when a turn can really start. */
  holdAt(now: number): AdmissionTerms["hold"] {
    const { times, quiet } = this.#config;
    const spans = daysAround(now).flatMap((day) => [
      ...times.map((time) => {
        const { at } = this.#slot(day, time);
        return { from: at - HOLD_BEFORE, to: at + HOLD_AFTER, why: `is held for its primer at ${time}` };
      }),
      ...quiet.map((span) => {
        const [from = "", to = ""] = span.split(/\s*[-–]\s*/).map((time) => time.padStart(5, "0"));
        const end = this.#slot(to > from ? day : day + DAY, to);
        return { from: this.#slot(day, from).at, to: end.at, why: `is held in its quiet span, ${span}` };
      }),
    ]);
    let hold: AdmissionTerms["hold"] = null;
    for (const { from, to, why } of spans.sort((a, b) => a.from - b.from)) {
      const reached: number = hold?.until ?? now;
      if (from <= reached && to > reached) hold = { until: to, why };
    }
    return hold;
  }

  #slot(day: number, time: string): PrimerSlot {
    const name = `${new Date(day).toISOString().slice(0, 10)}T${time.padStart(5, "0")}`;
    const { timeZone: timezone } = this.#config;
    const at = this.#instants.get(name) ?? new Cron(`${name}:00`, { timezone }).nextRun(new Date(0))?.getTime() ?? 0;
    this.#instants.set(name, at);
    return { name, at };
  }
}

/** Dates, as their midnight in UTC. Every zone's yesterday, today and tomorrow are among them. */
function daysAround(now: number): number[] {
  const today = Math.floor(now / DAY) * DAY;
  return [-2, -1, 0, 1, 2].map((days) => today + days * DAY);
}
