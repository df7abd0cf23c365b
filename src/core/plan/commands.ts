// Everything that can be asked of a plan, by the user or by a holder.

import type { ErrorCode } from "../errors.ts";
import type { Call, CallOf } from "../goal/tool-schemas.ts";
import type { CheckRun, Evidence, FinalRun, Proof } from "../proof/state.ts";
import type { Steer } from "../steering/schema.ts";
import type { TurnOutcome, Usage } from "../turn-outcome.ts";
import type { NewPlan } from "./create.ts";
import type { Outline } from "./outline.ts";
import type { Budget } from "./settings.ts";
import type {
  AttachedParty,
  BackgroundEnd,
  Message,
  Notice,
  OwnerSession,
  Plan,
  Saved,
  Snapshot,
  Submission,
  SyncMerge,
  Wait,
} from "./state.ts";

/** Who asks: the user, or one of the plan's own agents through its shell. */
export type Actor = "user" | "agent";
export type UserCommand = UserRequest & { by: Actor };

export type UserRequest =
  /** With a `draftId`, here and below, it is refused unless the draft is still that one. */
  | { type: "accept" | "resume"; budget?: Partial<Budget>; draftId?: string }
  /** Changes the limits, and sets nothing going. */
  | { type: "budget"; budget: Partial<Budget> }
  | { type: "pause" | "cancel" | "handOver" }
  /** Asks the planner for another draft or, with `checksOnly`, for checks to add to this one. */
  | { type: "replan"; text: string; checksOnly?: true }
  /** Puts an edited outline in a draft's place. */
  | { type: "redraft"; text: string; outline: Outline; draftId?: string }
  | { type: "replace"; plan: NewPlan }
  | { type: "steer"; steer: Steer; reason: string }
  | { type: "say"; goal: string | null; text: string; delivery: Message["delivery"] }
  | { type: "note"; text: string }
  | ({ type: "sync" } & Incoming)
  | ({ type: "followUp" } & FollowUp)
  /** With no goal, the changes are to the plan's result. `message` is for the goal's commit. */
  | ({ type: "submit"; goal: string | null; paths: string[]; message?: string } & Submission)
  /** Ends the claim on `goal` or, with none named, every claim. */
  | { type: "releaseClaims"; goal: string | null }
  /** `accept` says that the answer accepts the work, whatever its words. A `questionId` binds it to that question. */
  | { type: "answer"; goal: string | null; text: string; accept: boolean; questionId?: string };

/** A branch with commits that the plan lacks. The mirror has them. */
export interface Incoming {
  branch: string;
  commit: string;
}

/** What the plan's pull request calls for. With a `question`, the work waits for its answer. */
export interface FollowUp {
  work: (Incoming & { isOwn: boolean }) | { title: string; objective: string; criterion: string };
  question: string | null;
}

/** Names a lease: a goal's or, with no goal, the plan's own. */
export interface Fence {
  goal: string | null;
  epoch: number;
}

export interface TakeLeaseCommand {
  type: "takeLease";
  goal: string | null;
  holder: string;
  /** For a goal, the plan's lease under which it is taken. */
  fence?: Fence;
  /** The holders that the store knows to be alive, read in the same transaction. */
  live: string[];
  sharing?: Sharing;
  /** What the holder's agents and checks will run under. */
  confinement?: Confinement;
}

export interface Confinement {
  name: NonNullable<Plan["confinement"]>;
  /** Why it is none although the user has not turned it off, and the fix. */
  problem?: string;
  /** A sentence for each of the plan's agents that works outside it. */
  exceptions?: string[];
}

/** What a worker that takes a lease says where several machines share the store. */
export interface Sharing {
  machine: string;
  /** It stands by for any plan, beside others that do. A `run` keeps its plan to itself. */
  open: boolean;
}

/** What the holder of the plan's lease found. */
export type PlanResult =
  /** `notices` tell what the checkouts lack, and which guards are off. */
  | ({ type: "baselined"; run: CheckRun; notices?: Notice[] } & Pick<Plan, "recentSubjects" | "hooks">)
  | { type: "published"; commit: string }
  | { type: "rebranched"; name: string; because: "checked_out" | "foreign" }
  | { type: "finished"; run: FinalRun; notices?: Notice[] }
  /** Goals whose turn cannot start, and why; null for one whose wait is over. */
  | { type: "waiting"; waits: Record<string, Wait | null> }
  /** Time has passed, which may have used up the budget. */
  | { type: "ticked" }
  | { type: "halted"; code: ErrorCode; message: string };

/** A goal's work as it stands on `onto`. A sync has a new `merge` there. */
export interface Moved {
  onto: string;
  merge?: SyncMerge;
  snapshot: Snapshot;
  conflicts: string[];
}

/** What the holder of a goal's lease did or found. */
export type GoalResult =
  | { type: "turnStarted"; session: string; agent: string }
  | { type: "delivered"; messages: number[] }
  /** An unconfined agent's tool calls named these paths in the user's checkout. */
  | { type: "reachedOutside"; paths: string[] }
  | { type: "sessionOpened"; session: Omit<OwnerSession, "cost">; resumed: boolean; mode: string | null }
  | { type: "turnEnded"; outcome: TurnOutcome; usage: Usage; background?: BackgroundEnd }
  | ({ type: "saved" } & Saved)
  /** The git hooks ran `on` a commit, and changed the files `formatted`. */
  | { type: "hooked"; on: string; snapshot: Snapshot; formatted: string[]; refusal: Evidence | null }
  | { type: "checked"; proof: Proof }
  /** `proof` is null if there were conflicts. */
  | ({ type: "merged"; proof: Proof | null } & Moved)
  | ({ type: "combined" } & Moved);

export type HolderCommand =
  | (PlanResult & { fence: Fence })
  | (GoalResult & { fence: Fence; attempt: number })
  | { type: "call"; fence: Fence; session: string; call: Call }
  /** A call whose arguments do not fit its tool. */
  | { type: "miscall"; fence: Fence; session: string; problem: string }
  /** With `ifIdle`, refused while work is owed, so that work which arrives as a holder leaves is not left behind. */
  | { type: "release"; fence: Fence; ifIdle: boolean };

/** No worker can take the plan. It counts only if no lease was given after `epoch`. */
export type Unserved = { type: "unserved"; text: string; epoch: number };

export type Told = Partial<Pick<AttachedParty, "harness" | "model" | "harnessSession">>;

export type AttachedAction =
  /** `live` has those who hold the goal and whose time has not run out, read in the same transaction. */
  | { kind: "claim"; told: Told; checkout: string; start: string; force: boolean; live: string[] }
  | { kind: "introduce"; told: Told }
  /** `call` is null for a session that stopped without one. */
  | ({ kind: "report"; call: CallOf<"report"> | null; onto: string; conflicts: string[] } & Saved)
  /** These files count whole as the goal's work. `start` is the commit to measure from that makes it so. */
  | { kind: "include"; paths: string[]; start: string }
  | { kind: "read"; messages: number[] }
  | { kind: "delegate"; delegate: string; name: string; told: Told }
  | { kind: "mark"; name: string; state: "finished" | "failed" }
  | { kind: "release" }
  /** Its time ran out, and a worker wants the goal. */
  | { kind: "lapse"; live: string[] };

export interface AttachedCommand {
  type: "attached";
  goal: string;
  session: string;
  action: AttachedAction;
}

/** What any process may notice: the repository's work tree is at `path` now, or the user has added to the plan's branch. */
type Noticed = { type: "moved"; path: string } | ({ type: "branchAdvanced" } & Incoming);

export type Command = UserCommand | Noticed | TakeLeaseCommand | Unserved | HolderCommand | AttachedCommand;
export type CommandOf<Type extends Command["type"]> = Command & { type: Type };
