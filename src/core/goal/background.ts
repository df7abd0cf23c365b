// How long the processes that an owner leaves at work are waited for, before its turn is over.

import type { Goal, Plan } from "../plan/state.ts";
import { midTurnMessagesFor } from "../steering/messages.ts";
import { SECOND } from "../time.ts";
import { isLastWord } from "./turns.ts";

export interface BackgroundWait {
  /** For processes that keep using the processor. */
  mostMs: number;
  /** For one that does not. It may be waiting for a download or a container, or for nothing. */
  quietMs: number;
  /** For one that does not, and listens on a port. */
  serverMs: number;
  /** A process that stayed quiet through an earlier wait is waited for again. */
  again: boolean;
}

const QUIET_MS = 30 * SECOND;
const SERVER_MS = 3 * SECOND;

/** Null if the owner waits for nothing, or something else calls for its next turn. */
export function backgroundWait({ settings }: Plan, goal: Goal): BackgroundWait | null {
  const { turn, step, counters } = goal;
  if (!turn || turn.stop || isLastWord(turn) || "saidDone" in step || midTurnMessagesFor(goal).length > 0) return null;
  const mostMs = settings.limits.backgroundSeconds * SECOND;
  // An owner that keeps ending its turns with no change is the likelier to be waiting, above all if it reports progress.
  const again = counters.idleTurns > 0;
  const quietMs = QUIET_MS * 2 ** counters.idleTurns;
  return again && turn.call
    ? { mostMs, quietMs: mostMs, serverMs: quietMs, again }
    : { mostMs, quietMs, serverMs: SERVER_MS, again };
}
