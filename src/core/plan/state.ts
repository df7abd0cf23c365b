// The state of a plan and its goals. It is stored as JSON: a change of shape needs a step in store/state-upgrades.ts.

import type { ErrorCode } from "../errors.ts";
import type { Call, Finding, Ruling, Verdict } from "../goal/tool-schemas.ts";
import type { Artifact, Artifacts, Comparison, Evidence, FinalRun, GuardedChange, Proof } from "../proof/state.ts";
import type { TurnOutcome, Usage } from "../turn-outcome.ts";
import type { GoalOutline, OutlineNotice } from "./outline.ts";
import type { Budget, Role, Settings } from "./settings.ts";

export interface Plan {
  id: string;
  title: string;
  createdAt: number;
  /** Grows each time the plan is replaced by a new one under the same id. */
  edition: number;
  /** Set if it was imported. */
  origin: ImportSource | null;
  repo: Repository;
  author: { name: string; email: string };
  /** `text` is the brief as it was written; `context` is the part of it that every goal gets. */
  brief: { text: string; context: string };
  settings: Settings;
  budget: Budget;
  phase: Phase;
  /** In running order. A goal is never deleted. */
  goals: Goal[];

  planning: Planning | null;
  /** It was made in the user's own harness. Until they hand it over, no worker starts a goal or takes an owner's turn. */
  attended?: boolean;
  /** The planner's proposal is accepted unseen. */
  acceptProposal: boolean;
  assumptions: string[];
  /** Goals that owners suggested. Only the user can add one to the plan. */
  suggestions: Suggestion[];

  base: string;
  /** The last commit that landed, or the base. The branch is a view of this. */
  tip: string;
  /** `at` is where we last put the branch in the user's repository; null before it exists. */
  branch: { name: string; at: string | null };
  /** Those that it had before, and left to the user. */
  formerBranches?: Plan["branch"][];
  /** The user's branch that it started from, or was last synced with. Absent if HEAD was detached. */
  startBranch?: string;
  /** The user's checkout had uncommitted changes when the plan was made. The base lacks them. */
  startedDirty?: true;
  /** Goals that have landed, in that order. */
  landed: { goal: string; commit: string }[];
  /** Goals that wait to land, in the order they will. */
  landing: string[];

  /** Plan-wide checks that failed on the base and that no goal has made pass yet. Null until they were tried. */
  red: string[] | null;
  /** Plan-wide checks that timed out on the base. While they are waived, only the final run tries them again. */
  hanging?: string[];
  /** Those that follow from no other part of the state, such as what the baseline found that checkouts lack. */
  notices?: Notice[];
  /** How the brief was read, and what the planner left out of it. */
  briefNotices?: OutlineNotice[];
  /** What the last worker to take it, or one of its goals, ran its programs under. */
  confinement?: (typeof CONFINEMENTS)[number];
  /** The notices that follow from work which was not confined. */
  unconfined?: Notice[];
  /** Those of the last commits before the base, as examples for owners. */
  recentSubjects?: string[];
  /** The repository's git hooks, as the baseline found them. `files` are those of the project that they consist of. */
  hooks?: { inForce: HookName[]; waived: HookName[]; files: string[] };
  /** The planner's checks that passed before any work, and so prove nothing new. */
  passingOnBase: string[];
  /** Guarded changes that landed without anyone accepting them. Later checks must pass without them too. */
  unaccepted: GuardedChange[];
  /** Checks that passed only on their second try: in a goal or, with none, in the baseline or the final run. */
  flaky: { goal: string | null; command: string }[];
  /** The last run of every check on the tip. */
  final: FinalRun | null;
  /** Workers that died, one after another, in the baseline or the final run. */
  crashes?: number;
  /** Repair goals added without the user. */
  repairs: number;
  question: string | null;

  lease: Lease | null;
  /** The highest epoch given to any lease in this plan. */
  epoch: number;
}

export const HOOK_NAMES = ["pre-commit", "commit-msg"] as const;
export type HookName = (typeof HOOK_NAMES)[number];

export const CONFINEMENTS = ["bubblewrap", "seatbelt", "none"] as const;

export interface Repository {
  /** The same from every worktree and subfolder of a clone. With an `origin`, it is the same in every clone too. */
  id: string;
  /** The work tree's root, on the machine that made the plan. */
  path: string;
  /** Set where several machines share the store: the URL through which commits travel, without any secret. */
  origin?: string;
  /** With an `origin`, the `copy` patterns that named a file where the plan was made. A worker must have these too. */
  needs?: string[];
  /** With an `origin`, git signed commits and ran hooks where the plan was made. A worker's must too. */
  signs?: true;
  hasHooks?: true;
}

/** What a checkout needs to know of the plan, or the session, that it is for. */
export type ProjectSettings = Pick<Plan, "id" | "repo" | "author" | "settings">;

export type Phase =
  | { kind: "draft" | "active" }
  /** `cause` is set when steadyhand paused it: with a code for a fault, and without one for a budget. */
  | { kind: "paused"; cause: { code: ErrorCode | null; message: string } | null }
  | { kind: "done" | "cancelled"; at: number };

export interface ImportSource {
  format: "steadyhand" | "ulw-loop";
  /** The folder that was read. */
  path: string;
  /** The same for every copy of one plan, wherever it has travelled. */
  key: string;
  /** Changes when what was imported does. */
  digest: string;
  /** The source said that the plan was done. */
  done: boolean;
  /** The source's tip, if its commits could not be had here. The plan then stands on this repository's HEAD. */
  missing: string | null;
  /** Plan-wide checks that the imported commits are said to pass. Failing on the base does not excuse these. */
  held: string[];
}

/** What the source of an imported plan said of one goal. */
export interface GoalSource {
  id: string;
  status: string;
  /** Each criterion as it read then. */
  criteria: (Criterion & { sourceId: string; status: CriterionStatus; evidence: ClaimedEvidence | null })[];
}

export type CriterionStatus = "pending" | "pass" | "fail" | "blocked";

/** Imported evidence. It is not an `Evidence`, so no rule can take it for proof. */
export interface ClaimedEvidence {
  outcome: "claimed";
  command: string | null;
  commit: string | null;
  exitCode: number | null;
  /** The source's own words. */
  said: string;
  artifacts?: Artifacts;
}

export interface Suggestion {
  id: string;
  from: string;
  goal: GoalOutline;
  state: "open" | "added" | "dropped";
}

export interface Lease {
  holder: string;
  epoch: number;
  /** On a plan's lease: other workers may take its goals too. */
  open?: true;
}

export interface Criterion {
  id: string;
  text: string;
  check: string | null;
}

export interface Goal extends GoalTerms, WorkInProgress, AssignmentState {}

/** What is asked. */
export interface GoalTerms {
  title: string;
  objective: string;
  after: string[];
  /** Nobody stated `after`: the goal comes after the one above it, whichever that is when it starts. */
  follows: boolean;
  criteria: Criterion[];
  /** Checks of other goals that this one was seen to break, or must not. */
  otherChecks: string[];
  origin: GoalSource | null;
  /** It changes no behaviour, so its checks need only hold. */
  unchanged?: true;
  /** It was added because the final run failed. */
  isRepair?: true;
  /** It was added for changes that the user made to the plan's result. */
  isByHand?: true;
  /** It was added to bring in a branch. */
  sync?: Sync;
  /** For a repair goal that has not been checked yet, what failed in the final run. */
  toRepair?: Evidence[];
}

export interface Sync {
  branch: string;
  commit: string;
  /** The branch is the plan's own, and the user has committed to it. */
  isOwn: boolean;
  /** Null until the goal starts. */
  merge: SyncMerge | null;
}

/** What git makes of a sync's commit and the goal's base, conflict markers included. Its owner starts from there. */
export interface SyncMerge {
  commit: string;
  tree: string;
  /** Those of the commit that lands. There is one where either side has all of the other. */
  parents: string[];
  isClean: boolean;
}

/** Changes that the user handed in: all that `commit` changes in its parent, `from`. */
export interface Submission {
  commit: string;
  from: string;
}

/** The owner's work so far, and what checks and reviewers have made of it. */
export interface WorkInProgress {
  /** The commit that the work stands on. Null until the goal starts. */
  base: string | null;
  /** Changes when no checkout from before may be used: the work is begun again, or has moved to another machine. */
  checkoutId: string;
  /** Set once a session in the user's own harness has claimed it. */
  attachment?: Attachment;
  /** The owner's work, squashed onto `base`. This is the commit that is checked, is reviewed and lands. */
  snapshot: Snapshot | null;
  leftOut?: LeftOut[];
  /** Oldest first, until they are in the snapshot. */
  submitted?: Submission[];
  /** Those that are in the snapshot. They are applied again if the goal starts over. */
  takenIn?: Submission[];
  /** Runs of its checks in a row that ended in a timeout. */
  timeouts?: number;
  /** Paths that the last merge with the tip left with conflict markers. */
  conflicts: string[];
  session: OwnerSession | null;
  /** What the owner last reported. */
  summary: string;
  /** The owner's message for the whole change. A report that gives none keeps it. */
  commitMessage?: string;
  /** The last commit in which a hook changed files. With each new one, the owner's checkout is filled again. */
  formattedAs?: string;
  /** The owner's reason why no check can fail without the change. */
  unshownBecause?: string;
  /** The `attachments` of the last report that gave any. They are the owner's claim. */
  attachedFiles?: Artifact[];
  /** What its owners reported, until it lands. */
  tips?: TipChanges;
  proof: Proof | null;
  /** What its checks had shown when it landed, or was merged with the tip. */
  keptComparisons?: Comparison[];
  /** Its guarded changes that have landed, and that no later goal has undone. */
  landedChanges: LandedChange[];
  reviews: Review[];
  approval: Approval | null;
  rulings: { agent: string; ruling: Ruling; reason: string }[];
  /** Every message that waits, and the last few that do not. */
  messages: Message[];
}

/** The texts of new tips, and the ids of tips to remove. */
export interface TipChanges {
  added: string[];
  wrong: string[];
}

/** What agents take turns at. */
export type Assignment = Goal | Planning;

/** Where an assignment stands: its step, its lease, its running turn, and what it has used of its bounds. */
export interface AssignmentState {
  id: string;
  step: Step;
  /** Grows with each step. A result names the attempt that it belongs to, and a stale one is refused. */
  attempt: number;
  stepSince: number;
  startedAt: number | null;
  lease: Lease | null;
  /** Where several machines share the store, the one that held it last, and so has its checkout. */
  machine?: string;
  turn: Turn | null;
  /** Why the turn that it is owed cannot start. */
  wait: Wait | null;
  counters: Counters;
  /** For each role, the index of its current agent, and its failures and back-offs in a row. */
  roles: Record<Role, { agent: number; failures: number; backoffs: number }>;
  /** What the user and the arbiter told those at work on it, oldest first. An answer has its `question`. */
  guidance: { from: "user" | "arbiter"; text: string; question?: string }[];
  spent: Spent[];
}

/** The planner's work on a brief. */
export interface Planning extends AssignmentState {
  /** The plan-wide checks that the user gave, which no proposal can drop. */
  usersChecks: string[];
  /** Those that the last proposal added. */
  proposedChecks: string[];
  /** Of a proposal only its checks are taken. The goals and their words stay. */
  checksOnly?: true;
}

export interface Attachment {
  /** Who acts as its owner. Null once it was released or taken. */
  holder: (AttachedParty & { epoch: number }) | null;
  /** The user's checkout, where the work is done. */
  checkout: string;
  /** A commit of the files that were there when the work began. */
  start: string;
  /** The last few, oldest first. */
  delegates: (AttachedParty & { name: string; state: "working" | "finished" | "failed" })[];
  /** The last few earlier holders, and earlier harnesses and models of this one, oldest first. */
  history: (AttachedParty & { until: number })[];
}

export interface AttachedParty {
  session: string;
  harness: string | null;
  model: string | null;
  /** The harness's own id for the session, once a hook has told it. */
  harnessSession: string | null;
}

export type Wait =
  | { kind: "time"; until: number; text: string }
  /** Only the user can bring these agents back. */
  | { kind: "user"; agents: string[]; text: string }
  /** No worker can take the plan. */
  | { kind: "worker"; text: string };

export const DELIVERIES = ["steer", "queue", "inbox"] as const;

export interface Message {
  id: number;
  text: string;
  delivery: (typeof DELIVERIES)[number];
  /** The role whose turn was running when it was sent, or else the owner. */
  to: Role;
  /** "unread": the goal ended first. */
  state: "waiting" | "arrived" | "unread";
  /** The role that it arrived at. Earlier releases did not keep this. */
  readBy?: Role;
}

export type Step =
  | { kind: "pending" | "planning" | "checking" | "reviewing" | "landing" | "done" | "cancelled" }
  /** With `saidDone`, the owner had finished, and is called back only for a message. With `waited`, it is woken. */
  | { kind: "working"; saidDone?: true; waited?: BackgroundEnd }
  | { kind: "superseded"; by: string[] }
  /** The owner's turn is over, and its files are not in a snapshot yet. */
  | { kind: "saving"; end: OwnerEnd }
  | { kind: "arbitrating"; dispute: Dispute }
  | { kind: "needs_you"; question: Question };

export type OwnerEnd =
  | { kind: "done" | "progress" | "blocked" | "interrupted" }
  /** It was given a message, and ended its turn without a report. */
  | { kind: "answered"; saidDone: boolean }
  /** It left processes at work, and they were waited for. */
  | { kind: "waited"; background: BackgroundEnd }
  | { kind: "failed"; agent: string; message: string };

/** What had become of an owner's background processes when the wait for them was over. */
export type BackgroundEnd = "ended" | "running";

export interface Dispute {
  /** Whose step could not go on. */
  role: "owner" | "reviewer";
  /** Which bound was reached or who is blocked, with the agent's whole words. */
  text: string;
}

export type Question =
  /** A bound was reached. The answer gives a fresh allowance, and the goal goes on at `resume`. */
  | { kind: "stuck"; text: string; resume: Step }
  /** The checks pass, and what is left only a person can accept. */
  | { kind: "accept"; text: string };

export interface Counters {
  turns: number;
  arbitrations: number;
  rounds: number;
  failedChecks: number;
  idleTurns: number;
}

export interface Turn {
  role: Role;
  agent: string;
  session: string;
  startedAt: number;
  /** The last valid call of the role's tool. It takes effect when the turn ends. */
  call: Call | null;
  refusedCalls: number;
  /** The messages in its prompt. */
  messages: number[];
  /** Set when the rules want the turn stopped: this is then its outcome, whatever the agent does. */
  stop: TurnOutcome | null;
}

export interface OwnerSession {
  agent: string;
  /** The agent's own id for it. */
  id: string;
  /** The checkout that it works in. It can be resumed only there. */
  cwd: string;
  /** US dollars so far. Some agents report a running total, which goes on after a resume. */
  cost: number;
  /** A turn failed in a way that may be the session's fault, so it is not used again. */
  isSpoiled?: true;
}

export interface Snapshot {
  commit: string;
  tree: string;
  /** The owner's commit message that it was made with. */
  message?: string;
  passedHooks?: true;
  /** The tree that was saved, if a hook has changed files since. */
  unformatted?: string;
  /** The commit's whole message, if a hook has changed that. */
  editedMessage?: string;
}

/** What saving an owner's files gave. */
export interface Saved {
  snapshot: Snapshot;
  changed: boolean;
  /** Names the files that were saved: it changes when the owner is given a checkout that was filled anew. */
  source?: string;
  leftOut?: LeftOut[];
}

export type LeftOutReason =
  | "secret"
  | "unreadable"
  | "conflicted"
  | "submodule"
  | "copied"
  | "filter"
  | "set_aside"
  | "unsaved"
  | "worktree"
  | "packages"
  | "setup";

/** Changes of an owner's that are not in its snapshot, all for one reason. */
export interface LeftOut {
  reason: LeftOutReason;
  /** The first few of `count`. */
  paths: string[];
  count: number;
  /** Such as the lines that hold a secret, or git's own words. */
  detail: string | null;
  /** The `source` of the save that found it. */
  source: string;
  /** The folder that has a copy. Null if there is nothing that could be lost. */
  keptIn: string | null;
  /** The goal went back to its owner for it. */
  sentBack?: true;
}

export const NOTICE_KINDS = [
  "left_out",
  "ticked",
  "not_checked",
  "reading",
  "no_change",
  "filter",
  "submodule",
  "unmasked",
  "unconfined",
  "outside",
  "waived",
  "unaccepted",
  "unshown",
  "flaky",
  "moved",
  "artifacts",
] as const;

/** Something that the user should know, and need not answer. */
export interface Notice {
  kind: (typeof NOTICE_KINDS)[number];
  goal: string | null;
  paths: string[];
  text: string;
}

export interface LandedChange extends GuardedChange {
  /** Null if it landed because the checks also pass without it. */
  acceptedBy: Approval["by"] | null;
}

export interface Review {
  agent: string;
  commit: string;
  verdict: Verdict;
  summary: string;
  findings: Finding[];
}

export interface Approval {
  commit: string;
  by: "reviewer" | "arbiter" | "user";
  /** Guarded paths whose change was accepted. */
  accepted: string[];
  /** The owner's reason why nothing is shown was accepted. */
  unshown?: true;
}

export interface Spent extends Usage {
  role: Role;
  agent: string;
  turns: number;
  durationMs: number;
  /** Set for a sum that lacks the figure of some of its turns. */
  atLeast?: AtLeast;
}

export type AtLeast = ("tokens" | "cost")[];
