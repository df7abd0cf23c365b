// What the store needs from a database, and the tables that it keeps there. All SQL written against this is portable.

import type { QueryCreator, QueryExecutorProvider } from "kysely";
import type { Failure } from "../core/errors.ts";

export type FeedChange =
  | { type: "plan" | "session"; id: string; revision: number }
  | { type: "agents" | "tips" }
  /** Transcript chunks after position `after`, up to and including `through`. */
  | { type: "chunks"; id: string; goal: string | null; after: number; through: number };

export interface Tables {
  migrations: { number: number; name: string; checksum: string };
  plans: { id: string; repo_id: string; created_at: number; revision: number; phase: string; state: string };
  briefs: { plan_id: string; revision: number; text: string; context: string };
  goals: { plan_id: string; position: number; revision: number; state: string };
  ledger: {
    plan_id: string;
    revision: number;
    position: number;
    at: number;
    kind: string;
    goal_id: string | null;
    text: string;
    data: string;
  };
  command_keys: { plan_id: string; key: string; command: string; revision: number };
  requests: { route: string; key: string; content: string; outcome: string };
  holders: { id: string; machine: string; pid: number; started: string; expires_at: number };
  locks: { name: string; holder: string };
  evidence: {
    plan_id: string;
    position: number;
    subject: string;
    at: number;
    record: string;
    output: string;
    /** What it told of its tests, as JSON. */
    report: string | null;
  };
  /** A file's content in base64, once for each plan however many runs wrote it. */
  artifacts: { plan_id: string; id: string; bytes: number; data: string };
  /** `plan_id` and `goal_id` are null for a tip of the user's. */
  tips: { repo_id: string; id: string; text: string; plan_id: string | null; goal_id: string | null; at: number };
  items: {
    id: string;
    repo_id: string;
    /** The key of its issue. */
    issue: string | null;
    plan_id: string | null;
    created_at: number;
    /** 1 once nothing more can be owed to it. */
    settled: number;
    revision: number;
    state: string;
  };
  command_runs: {
    plan_id: string;
    position: number;
    edition: number;
    goal_id: string | null;
    holder: string;
    at: number;
    ended: number;
    record: string;
  };
  transcripts: {
    /** A plan's id, or a session's. */
    plan_id: string;
    turn: string | null;
    position: number;
    edition: number;
    goal_id: string | null;
    session: string;
    role: string;
    at: number;
    kind: string;
    text: string;
    ref: string | null;
  };
  sessions: { id: string; created_at: number; revision: number; busy: number; deleted: number; state: string };
  images: { session_id: string; id: string; type: string; data: string };
  feed: { position: number; change: string };
  capacity: { login: string; state: string };
  workers: { id: string; seen_at: number; state: string };
  /** The last transaction that each connection to PostgreSQL has committed. */
  receipts: { connection: string; serial: number; at: number };
  primings: { login: string; slot: string; at: number; outcome: string; detail: string };
  /** The names of the targets in each home's config. Their addresses are secrets, and stay there. */
  notify_targets: { home: string; target: string };
  outbox: {
    target: string;
    /** A plan's id or, with a prefix that no plan has, a login's. */
    source: string;
    /** The plan's revision, or the time for a login. */
    revision: number;
    position: number;
    at: number;
    topic: string;
    notification: string;
    /** A row stays as "sent" only to keep the same thing from being told again. */
    state: "owed" | "given_up" | "sent";
    tries: number;
    due_at: number;
    held_until: number | null;
    error: string | null;
  };
  /** What one part of the Discord door must remember, as JSON. Each row has one writer. */
  discord_records: { name: string; state: string };
  /** `settled` is the revision at which the plan was over and nothing of it was left to say, or 0. */
  discord_threads: { plan_id: string; room: string | null; thread: string | null; settled: number };
}

export type Sql = QueryCreator<Tables> & QueryExecutorProvider;

/** `now` is the store's time. The work must await nothing but SQL. */
export type Transaction<T> = (sql: Sql, now: number) => Promise<T>;

/** Asked each time the store is found stuck. A worker waits on, since it has results that must not be lost. */
export type KeepWaiting = (busy: Failure) => boolean;

/**
 * What a write locks first. Writes under one lock take turns; with none named, that is a lock which all such share.
 * A write may name one and a plan too. SQLite has only the one. With `skipLocked`, a plan that is being written is refused with LEASE_HELD.
 */
export type Scope = { plan: string; skipLocked?: boolean; name?: string } | { name: string };
export const SHARED_LOCK = { name: "store" };

export interface Database {
  /** Sees one consistent state, and blocks no writer. */
  read<T>(work: Transaction<T>): Promise<T>;
  /** Takes its lock first. Everything is on disk when it resolves. The work may be run again, but commits once. */
  write<T>(work: Transaction<T>, scope?: Scope): Promise<T>;
  hasTable(name: string): Promise<boolean>;
  /** Runs `work` while no other process migrates. `backUp` keeps a copy of the store as it is. */
  migrating(work: (backUp: (version: number) => Promise<void>) => Promise<void>): Promise<void>;
  /** Only a server has this. */
  server?: Server;
  close(): Promise<void>;
}

export interface Server {
  /** Names it, without its password. */
  name: string;
  /** Hears of commits, or null where some may have been missed. Returns the function that stops it. */
  listen(listener: (change: FeedChange | null) => void): () => void;
}
