// The database that the store's suite runs on. No other file of the suite knows which kind it is.

import { join } from "node:path";
import { inject, onTestFinished } from "vitest";
import type { Database } from "../../../src/store/database.ts";
import { openSqliteDatabase } from "../../../src/store/sqlite.ts";
import { scratchFolder } from "../../system/support.ts";

async function opener(): Promise<() => Promise<Database>> {
  const server = inject("postgres");
  if (!server) {
    const path = join(scratchFolder(), "store.db");
    return () => openSqliteDatabase(path);
  }
  const { createDatabase } = await import("../../machines/postgres.mjs");
  const { openPostgresDatabase } = await import("../../../src/store/postgres/postgres.ts");
  const url = await createDatabase(server);
  return () => openPostgresDatabase(url);
}

/** A fresh, empty database. Every connection to it is closed after the test. */
export async function newDatabase(): Promise<{ connect(): Promise<Database> }> {
  const open = await opener();
  return {
    async connect() {
      const db = await open();
      onTestFinished(() => db.close());
      return db;
    },
  };
}
