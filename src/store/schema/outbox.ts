// The tables of the outbox.

import type { Migration } from "../migrations.ts";

export interface OutboxTables {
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
}

export const OUTBOX: Migration = {
  number: 3,
  name: "outbox",
  statements: [
    "create table notify_targets (home text not null, target text not null, primary key (home, target))",
    `create table outbox (
      target text not null, source text not null, revision bigint not null, position integer not null,
      at bigint not null, topic text not null, notification text not null, state text not null,
      tries integer not null, due_at bigint not null, held_until bigint, error text,
      primary key (source, revision, position, target))`,
  ],
};
