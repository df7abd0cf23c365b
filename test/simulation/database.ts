// One in-memory SQLite database for every seed. Preparing statements would otherwise take most of a run's time.

import { Kysely, SqliteDialect } from "kysely";
import type { Database, Tables, Transaction } from "../../src/store/database.ts";
import { migrate } from "../../src/store/migrate.ts";
import { MIGRATIONS } from "../../src/store/migrations.ts";
import { openSqlite } from "../../src/system/sqlite.ts";

const file = openSqlite(":memory:", {});
const statements = new Map<string, ReturnType<typeof file.prepare<unknown[]>>>();

function prepare(text: string) {
  const statement = statements.get(text) ?? file.prepare(text);
  statements.set(text, statement);
  return statement;
}

const sql = new Kysely<Tables>({ dialect: new SqliteDialect({ database: { prepare, close: () => file.close() } }) });
const tables = () => prepare("SELECT name FROM sqlite_master WHERE type = 'table'").all() as { name: string }[];

// Only one script runs at a time, so no lock is ever waited for. Each process puts the run's clock in place of this one.
async function write<T>(work: Transaction<T>): Promise<T> {
  prepare("BEGIN").run();
  try {
    const result = await work(sql, 0);
    prepare("COMMIT").run();
    return result;
  } finally {
    if (file.inTransaction) prepare("ROLLBACK").run();
  }
}

const db: Database = {
  read: (work) => work(sql, 0),
  write,
  hasTable: async (wanted) => tables().some(({ name }) => name === wanted),
  migrating: (work) => work(async () => {}),
  close: () => sql.destroy(),
};
await migrate(db, MIGRATIONS);

export function emptyDatabase(): Database {
  for (const { name } of tables()) if (name !== "migrations") prepare(`DELETE FROM ${name}`).run();
  return db;
}
