// The table of the workers that stand by.

import type { Migration } from "../migrations.ts";

export const WORKERS: Migration = {
  number: 5,
  name: "workers",
  statements: ["create table workers (id text primary key, seen_at bigint not null, state text not null)"],
};
