// When a notification is sent: the back-off after a failure, and when to give up.

import { DAY, HOUR, MINUTE, SECOND } from "../../core/time.ts";

/** After this, even one that was given up is forgotten. */
export const KEPT_MS = 14 * DAY;
const LONGEST_BACK_OFF = 15 * MINUTE;
/** Both must be reached, so that one failure after a weekend's sleep is not the last. */
const GIVE_UP = { age: DAY, tries: 12 };
/** A command waits for this many tries before it ends. A message that the target refuses gets no more. */
export const FIRST_TRIES = 4;

/** Why a try failed. */
export interface DeliveryFailure {
  /** It is stored and shown, so it holds nothing that the target said. */
  error: string;
  /** The target is there, and will not have this message. */
  refused?: boolean;
  /** How long the target asked us to wait. */
  waitMs?: number;
}

/** `tries` includes the one that failed. Null gives up, which lets the next notification have its turn. */
export function nextTry(
  madeAt: number,
  tries: number,
  { refused, waitMs = 0 }: DeliveryFailure,
  now: number,
): number | null {
  if (refused ? tries >= FIRST_TRIES : tries >= GIVE_UP.tries && now - madeAt >= GIVE_UP.age) return null;
  return now + Math.ceil(Math.max(Math.min(SECOND * 2 ** (tries - 1), LONGEST_BACK_OFF), Math.min(waitMs, HOUR)));
}

/** A time further off than any back-off was set by a clock that has been put back since. */
export function isDue(at: number, now: number): boolean {
  return at <= now || at > now + HOUR;
}
