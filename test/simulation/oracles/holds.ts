// Holds and primer slots, judged by the zone's own wall clock and not by the schedule's arithmetic.

import assert from "node:assert/strict";
import type { PrimerConfig } from "../../../src/config/schema.ts";
import type { World } from "../world.ts";
import { entryIn, type Oracle } from "./oracle.ts";

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

export function holdsOracle(world: World, { timeZone, times, quiet }: PrimerConfig): Oracle {
  const format = new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" });
  const local = (at: number): string => format.format(at).replace(" ", "T");
  const start = world.now;
  const turns = new Map<string, number[]>();
  const slots = new Map<string, Map<string, number>>();
  return {
    prompted({ login }): void {
      if (!world.logins?.primed.includes(login)) return;
      entryIn(turns, login, () => []).push(world.now);
      const time = local(world.now).slice(11);
      for (const [from = "", to = ""] of quiet.map((span) => span.split("-"))) {
        const inside = from < to ? time >= from && time < to : time >= from || time < to;
        assert(!inside, `A turn started on ${login} at ${time}, in its quiet span.`);
      }
    },
    primed(login, { name, at }): void {
      const taken = entryIn(slots, login, () => new Map());
      const shown = [at, at - 60 * MINUTE, at + 60 * MINUTE].map(local);
      // A time that the clocks skip is fired within the hour.
      const skipped = !shown.includes(name) && name > (shown[1] ?? "") && name < (shown[2] ?? "");
      assert(shown[0] === name || skipped, `The slot ${name} is set for ${shown[0]}.`);
      assert(at <= world.now, `The slot ${name} was taken early.`);
      assert(!taken.has(name), `The slot ${name} of ${login} was taken twice.`);
      taken.set(name, at);
    },
    end(): void {
      for (const login of world.logins?.primed ?? []) {
        const taken = slots.get(login) ?? new Map<string, number>();
        for (let at = start + DAY; at < world.now - 2 * DAY; at += DAY / 2) {
          for (const name of times.map((time) => `${local(at).slice(0, 10)}T${time}`)) {
            assert(taken.has(name), `The slot ${name} of ${login} was never taken.`);
          }
        }
        for (const [name, at] of taken) {
          const held = turns.get(login)?.find((started) => started >= at - 2 * MINUTE && started < at + 5 * MINUTE);
          assert(held === undefined, `A turn started on ${login} while it was held for ${name}.`);
        }
      }
    },
  };
}
