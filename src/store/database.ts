// What the store needs from a database, and the tables that it keeps there. All SQL written against this is portable.

import type { Kysely } from "kysely";
import type { Failure } from "../core/errors.ts";
import type { FeedChange } from "./feed.ts";
import type { OutboxTables } from "./schema/outbox.ts";
import type { RoomsTables } from "./schema/rooms.ts";

export interface Tables extends OutboxTables, RoomsTables {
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
  holders: { id: string; machine: string; pid: number; started: string; expires_at: number };
  locks: { name: string; holder: string };
  evidence: { plan_id: string; position: number; subject: string; at: number; record: string; output: string };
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
  };
  sessions: { id: string; created_at: number; revision: number; busy: number; state: string };
  images: { session_id: string; id: string; type: string; data: string };
  feed: { position: number; change: string };
  capacity: { login: string; state: string };
  workers: { id: string; seen_at: number; state: string };
  /** The last transaction that each connection to PostgreSQL has committed. */
  receipts: { connection: string; serial: number; at: number };
  primings: { login: string; slot: string; at: number; outcome: string; detail: string };
}

export type Sql = Kysely<Tables>;

/** `now` is the store's time. The work must await nothing but SQL. */
export type Transaction<T> = (sql: Sql, now: number) => Promise<T>;

/** Asked each time the store is found stuck. A worker waits on, since it has results that must not be lost. */
export type KeepWaiting = (busy: Failure) => boolean;

/**
 * What a write locks first. Writes under one lock take turns; with none named, that is a lock which all such share.
 * SQLite has only the one. With `skipLocked`, a plan that is being written is refused with LEASE_HELD.
 */
export type Scope = { plan: string; skipLocked?: boolean } | { name: string };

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
