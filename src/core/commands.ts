// Everything that can be asked of a plan, by the user or by a holder.

import type { Call } from "./calls.ts";
import type { ErrorCode } from "./errors.ts";
import type { CheckRun, OwnerSession, Proof, Snapshot } from "./plan.ts";
import type { TurnOutcome, Usage } from "./turn.ts";

export type UserCommand =
  | { type: "accept" | "resume" | "pause" | "cancel" }
  | { type: "note"; text: string }
  /** `accept` says that the answer accepts the work, whatever its words. */
  | { type: "answer"; goal: string | null; text: string; accept: boolean };

/** Names a lease: a goal's or, with no goal, the plan's own. */
export interface Fence {
  goal: string | null;
  epoch: number;
}

export interface Claim {
  type: "claim";
  goal: string | null;
  holder: string;
  /** For a goal, the plan's lease under which it is claimed. */
  fence?: Fence;
  /** The holders that the store knows to be alive, read in the same transaction. */
  live: string[];
}

/** What the holder of the plan's lease found. */
export type PlanResult =
  | { type: "baselined"; run: CheckRun }
  | { type: "published"; commit: string }
  | { type: "rebranched"; name: string; because: "checked_out" | "foreign" }
  | { type: "finished"; run: CheckRun }
  | { type: "halted"; code: ErrorCode; message: string };

/** What the holder of a goal's lease did or found. */
export type GoalResult =
  | { type: "turnStarted"; session: string }
  | { type: "sessionOpened"; session: Omit<OwnerSession, "cost">; resumed: boolean; mode: string | null }
  | { type: "turnEnded"; outcome: TurnOutcome; usage: Usage }
  | { type: "saved"; snapshot: Snapshot; changed: boolean }
  | { type: "checked"; proof: Proof }
  /** `proof` is null if there were conflicts. */
  | { type: "merged"; onto: string; snapshot: Snapshot; conflicts: string[]; proof: Proof | null };

export type HolderCommand =
  | (PlanResult & { fence: Fence })
  | (GoalResult & { fence: Fence; attempt: number })
  | { type: "call"; fence: Fence; session: string; call: Call }
  /** With `ifIdle`, refused while work is owed, so that work which arrives as a holder leaves is not left behind. */
  | { type: "release"; fence: Fence; ifIdle: boolean };

export type Command = UserCommand | Claim | HolderCommand;
export type CommandOf<Type extends Command["type"]> = Command & { type: Type };
