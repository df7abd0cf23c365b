// The state of a plan and its goals. It is stored as JSON, so a change to these shapes needs a migration.

import type { Call, Finding, Ruling, Verdict } from "./calls.ts";
import type { ErrorCode } from "./errors.ts";
import type { Role, Settings } from "./settings.ts";
import type { Usage } from "./turn.ts";

export interface Plan {
  id: string;
  title: string;
  createdAt: number;
  repo: { id: string; path: string };
  author: { name: string; email: string };
  /** `text` is the brief as it was written; `context` is the part of it that every goal gets. */
  brief: { text: string; context: string };
  settings: Settings;
  phase: Phase;
  goals: Goal[];

  base: string;
  /** The last commit that landed, or the base. The branch is a view of this. */
  tip: string;
  /** `at` is where we last put the branch in the user's repository; null before it exists. */
  branch: { name: string; at: string | null };
  /** Goals that have landed, in that order. */
  landed: { goal: string; commit: string }[];
  /** Goals that wait to land, in the order they will. */
  landing: string[];

  /** Plan-wide checks that failed on the base and that no goal has made pass yet. Null until they were tried. */
  red: string[] | null;
  /** Guarded changes that landed without anyone accepting them. Later checks must pass without them too. */
  unaccepted: GuardedChange[];
  /** Checks that passed only on their second try: in a goal or, with none, in the baseline or the final run. */
  flaky: { goal: string | null; command: string }[];
  /** The last run of every check on the tip. */
  final: CheckRun | null;
  /** Repair goals added without the user. */
  repairs: number;
  question: string | null;

  lease: Lease | null;
  /** The highest epoch given to any lease in this plan. */
  epoch: number;
}

export type Phase =
  | { kind: "draft" | "active" }
  /** `cause` is set when steadyhand itself could not go on. */
  | { kind: "paused"; cause: { code: ErrorCode; message: string } | null }
  | { kind: "done" | "cancelled"; at: number };

export interface Lease {
  holder: string;
  epoch: number;
}

export interface Criterion {
  id: string;
  text: string;
  check: string | null;
}

export interface Goal {
  id: string;
  title: string;
  objective: string;
  after: string[];
  criteria: Criterion[];
  /** Checks of other goals that this one was seen to break, or must not. */
  otherChecks: string[];

  step: Step;
  /** Grows with each step. A result names the attempt that it belongs to, and a stale one is refused. */
  attempt: number;
  stepSince: number;
  startedAt: number | null;
  lease: Lease | null;
  turn: Turn | null;
  counters: Counters;
  /** For each role, the index of its current agent and that agent's failures in a row. */
  seats: Record<GoalRole, { agent: number; failures: number }>;

  /** The commit that the work stands on. Null until the goal starts. */
  base: string | null;
  /** Grows when the work is thrown away and begun again. */
  generation: number;
  /** The owner's work, squashed onto `base`. This is the commit that is checked, is reviewed and lands. */
  snapshot: Snapshot | null;
  /** Paths that the last merge with the tip left with conflict markers. */
  conflicts: string[];
  session: OwnerSession | null;
  /** What the owner last reported. */
  summary: string;

  proof: Proof | null;
  reviews: Review[];
  approval: Approval | null;
  rulings: { agent: string; ruling: Ruling; reason: string }[];
  /** What the user and the arbiter told those at work on the goal, oldest first. */
  guidance: { from: "user" | "arbiter"; text: string }[];
  spent: Spent[];
}

export type GoalRole = Exclude<Role, "planner">;

export type Step =
  | { kind: "pending" | "working" | "checking" | "reviewing" | "landing" | "done" }
  /** The owner's turn is over, and its files are not in a snapshot yet. */
  | { kind: "saving"; end: OwnerEnd }
  | { kind: "arbitrating"; dispute: Dispute }
  | { kind: "needs_you"; question: Question };

export type OwnerEnd = { kind: "done" | "progress" | "blocked" | "interrupted" } | { kind: "failed"; message: string };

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
  role: GoalRole;
  agent: string;
  session: string;
  startedAt: number;
  /** The last valid call of the role's tool. It takes effect when the turn ends. */
  call: Call | null;
}

export interface OwnerSession {
  agent: string;
  /** The agent's own id for it. */
  id: string;
  /** The checkout that it works in. It can be resumed only there. */
  cwd: string;
  /** US dollars so far. Some agents report a running total, which goes on after a resume. */
  cost: number;
}

export interface Snapshot {
  commit: string;
  tree: string;
}

export interface Evidence {
  /** Names the stored output. */
  id: string;
  command: string;
  commit: string;
  outcome: "exited" | "timeout" | "error";
  exitCode: number | null;
  ranNoTests: boolean;
  /** It failed once, and passed when tried again. */
  flaky: boolean;
  /** The same command had passed on the same tree, and was not run again. */
  reused: boolean;
  durationMs: number;
}

export interface CheckRun {
  commit: string;
  /** Set if setup failed, in which case no check ran. */
  failedSetup: Evidence | null;
  evidence: Evidence[];
}

export interface GuardedChange {
  path: string;
  why: string;
  /** The commit that has the original. */
  from: string;
}

export interface Proof extends CheckRun {
  guarded: GuardedChange[];
  /** The checks were seen to pass with the guarded files' originals put back. */
  passesWithOriginals: boolean;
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
}

export interface Spent extends Usage {
  role: Role;
  agent: string;
  turns: number;
  durationMs: number;
}
