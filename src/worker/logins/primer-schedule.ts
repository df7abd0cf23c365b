// The primer's timetable: its slots, and the holds around them. All of it follows from the clock alone.

import { Cron } from "croner";
import type { PrimerConfig } from "../../config/schema.ts";
import type { AdmissionTerms } from "../../core/capacity/login.ts";
import { DAY, MINUTE } from "../../core/time.ts";
import { quietHours } from "../../system/quiet-hours.ts";

const HOLD_BEFORE = 2 * MINUTE;
export const HOLD_AFTER = 5 * MINUTE;

export interface PrimerSlot {
  /** Its local date and time, which is one slot however often the clocks show it. */
  name: string;
  /** As the config has it. */
  time: string;
  at: number;
}

const OFF: PrimerConfig = { agents: [], timeZone: "UTC", times: [], quiet: [] };

export class PrimerSchedule {
  #config = OFF;
  #quiet: { span: string; endAt(now: number): number | null }[] = [];
  readonly #instants = new Map<string, number>();

  constructor(config = OFF) {
    this.change(config);
  }

  change(config = OFF): void {
    this.#config = config;
    this.#quiet = config.quiet.map((span) => ({ span, endAt: quietHours(span, config.timeZone) }));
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
    let hold = this.#holdAround(now);
    // Quiet spans may cover the whole day, so the search has an end.
    for (let next = hold; next && next.until < Math.max(...daysAround(now)); next = this.#holdAround(next.until))
      hold = next;
    return hold;
  }

  #holdAround(now: number): AdmissionTerms["hold"] {
    const [slot] = this.slots(now - HOLD_AFTER, now + HOLD_BEFORE);
    if (slot) return { until: slot.at + HOLD_AFTER, why: `is held for its primer at ${slot.time}` };
    for (const { span, endAt } of this.#quiet) {
      const until = endAt(now);
      if (until !== null) return { until, why: `is held in its quiet span, ${span}` };
    }
    return null;
  }

  #slot(day: number, time: string): PrimerSlot {
    const name = `${new Date(day).toISOString().slice(0, 10)}T${time.padStart(5, "0")}`;
    const { timeZone: timezone } = this.#config;
    const at = this.#instants.get(name) ?? new Cron(`${name}:00`, { timezone }).nextRun(new Date(0))?.getTime() ?? 0;
    this.#instants.set(name, at);
    return { name, time, at };
  }
}

/** Dates, as their midnight in UTC. Every zone's yesterday, today and tomorrow are among them. */
function daysAround(now: number): number[] {
  const today = Math.floor(now / DAY) * DAY;
  return [-2, -1, 0, 1, 2].map((days) => today + days * DAY);
}
