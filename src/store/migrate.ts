// Brings a store up to this version's schema, and refuses one that this version does not know.

import { sql as raw } from "kysely";
import { Failure, messageOf } from "../core/errors.ts";
import type { Database } from "./database.ts";
import type { Migration } from "./migrations.ts";

/** FNV-1a. Every process works this out as it starts, and loading `node:crypto` for it would cost a hook 10 ms. */
function checksumOf({ statements }: Migration): string {
  const bytes = Buffer.from(statements.join(";").replace(/\s+/g, " "));
  const { length } = bytes;
  let hash = 0x811c9dc5;
  for (let index = 0; index < length; index++) hash = Math.imul(hash ^ (bytes[index] as number), 0x01000193);
  return (hash >>> 0).toString(16);
}

export async function migrate(db: Database, migrations: readonly Migration[]): Promise<void> {
  if ((await appliedCount(db, migrations)) === migrations.length) return;
  await db.migrating(async (backUp) => {
    const applied = await appliedCount(db, migrations); // another process may have been first
    if (applied > 0 && applied < migrations.length) await backUp(applied);
    for (const migration of migrations.slice(applied)) {
      await apply(db, migration).catch((error: unknown) => Promise.reject(failedAt(migration, error)));
    }
  });
}

function failedAt({ number, name }: Migration, error: unknown): Failure {
  if (error instanceof Failure) return error;
  return new Failure(
    "STORE_MISMATCH",
    `Migration ${number} ("${name}") does not fit the store (${messageOf(error)}) and was undone, so nothing is lost. ` +
      "Use the build that made the store, or another STEADYHAND_HOME.",
    { cause: error },
  );
}

async function appliedCount(db: Database, migrations: readonly Migration[]): Promise<number> {
  if (!(await db.hasTable("migrations"))) return 0;
  const rows = await db.read((sql) => sql.selectFrom("migrations").selectAll().orderBy("number").execute());
  const newest = rows.at(-1)?.number ?? 0;
  if (newest > migrations.length) {
    throw new Failure(
      "STORE_TOO_NEW",
      `The store was written by a newer steadyhand (schema ${newest}; this one knows ${migrations.length}), ` +
        "and was left as it is. Update steadyhand.",
    );
  }
  for (const [index, row] of rows.entries()) {
    const known = migrations[index];
    if (row.number === known?.number && row.name === known.name && row.checksum === checksumOf(known)) continue;
    throw new Failure(
      "STORE_MISMATCH",
      `The store's migration ${row.number} ("${row.name}") is not this steadyhand's migration ${known?.number} ` +
        `("${known?.name}"), so the store was left as it is. Use the build that made it, or another STEADYHAND_HOME.`,
    );
  }
  return rows.length;
}

function apply(db: Database, migration: Migration): Promise<void> {
  const { number, name, statements } = migration;
  return db.write(async (sql) => {
    await raw`create table if not exists migrations (
      number integer primary key, name text not null, checksum text not null)`.execute(sql);
    // Every write to a server leaves a receipt, whatever the schema.
    if (db.server) {
      await raw`create table if not exists receipts (
        connection text primary key, serial bigint not null, at bigint not null)`.execute(sql);
    }
    for (const statement of statements) {
      // SQLite's integers have 64 bits, which PostgreSQL calls by another name.
      await raw.raw(db.server ? statement.replace(/\binteger\b/g, "bigint") : statement).execute(sql);
    }
    await sql
      .insertInto("migrations")
      .values({ number, name, checksum: checksumOf(migration) })
      .execute();
  });
}
