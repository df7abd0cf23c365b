// The tables of the outbox.

import type { Migration } from "../migrations.ts";

export type OutboxTables = Record<never, never>;

export const OUTBOX: Migration = { number: 3, name: "outbox", statements: [] };
