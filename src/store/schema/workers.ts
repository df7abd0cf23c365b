// The tables that several machines need.

import type { Migration } from "../migrations.ts";

export const WORKERS: Migration = {
  number: 5,
  name: "workers",
  statements: [
    "create table workers (id text primary key, seen_at bigint not null, state text not null)",
    "create table receipts (connection text primary key, serial bigint not null, at bigint not null)",
  ],
};
