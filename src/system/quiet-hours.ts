// Quiet hours: a span of each day, such as "22:00-07:00", by the clocks of one time zone.

import { MINUTE } from "../core/time.ts";

const DAY_MINUTES = 24 * 60;

/** Gives the function that tells when the quiet hours around a moment end, or null outside them. */
export function quietHours(span: string, timeZone: string | undefined): (now: number) => number | null {
  const minutes = (time: string): number => time.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  const [from = 0, to = 0] = span.split(/\s*[-–]\s*/).map(minutes);
  const clock = new Intl.DateTimeFormat("en-GB", { timeZone, hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  const minutesLeft = (at: number): number => {
    const left = (to - minutes(clock.format(at)) + DAY_MINUTES) % DAY_MINUTES;
    return left <= (to - from + DAY_MINUTES) % DAY_MINUTES ? left : 0;
  };
  return (now) => {
    const start = Math.floor(now / MINUTE);
    let minute = start;
    // By quarters of an hour, since that is where clocks are changed.
    for (let left = minutesLeft(now); left > 0; left = minutesLeft(minute * MINUTE)) {
      minute += Math.min(left, 15 - (minute % 15));
    }
    return minute === start ? null : minute * MINUTE;
  };
}
