// How a turn ended. Outcomes come from the protocol and from our own clocks, never from what an agent wrote.

export type FailureReason =
  | "start" // the program did not start, or opened no session
  | "exited" // its process ended during the turn
  | "error" // it reported an error that is none of the below
  | "limited"
  | "signed_out"
  | "overloaded" // its provider was overloaded, or out of reach
  | "stopped" // it ended the turn early by itself: a refusal, a token limit, a cancel that we did not ask for
  | "silence"
  | "timeout";

export type TurnOutcome =
  | { kind: "ended" }
  /** We stopped it, or crashed under it. Not the agent's fault. */
  | { kind: "interrupted" }
  /**
   * `isGuess`: the agent does not tell an overload from other errors, so the fault may be the session's after all.
   * `fix`: what mends a login that was refused, where signing in does not.
   */
  | { kind: "failed"; reason: FailureReason; message: string; isGuess?: true; fix?: string };

/** Whether the next turn needs a new session. This one may be full or damaged, and would then fail for ever. */
export function spoilsSession(outcome: TurnOutcome): boolean {
  if (outcome.kind !== "failed") return false;
  return outcome.isGuess ?? !["limited", "signed_out", "overloaded"].includes(outcome.reason);
}

/** What one turn used. Null where the agent does not say. */
export interface Usage {
  tokens: number | null;
  /** US dollars. */
  cost: number | null;
}

export const UNKNOWN_USAGE: Usage = { tokens: null, cost: null };
