import { sql as raw } from "kysely";
import { expect, test } from "vitest";
import type { Database } from "../../../src/store/database.ts";
import { migrate } from "../../../src/store/migrate.ts";
import { MIGRATIONS, type Migration } from "../../../src/store/migrations.ts";
import { newDatabase } from "./database.ts";
import { range, refused } from "./stores.ts";

const FIRST = {
  number: 1,
  name: "first",
  statements: ["create table extra (n integer)", "insert into extra values (1)"],
};
const SECOND = { number: 2, name: "second", statements: ["insert into extra values (2)"] };

async function migrated(migrations: Migration[]): Promise<Database> {
  const db = await (await newDatabase()).connect();
  await migrate(db, migrations);
  return db;
}

const applied = (db: Database) =>
  db.read((sql) => sql.selectFrom("migrations").selectAll().orderBy("number").execute());
const extra = (db: Database) =>
  db.read(async (sql) =>
    (await raw<{ n: number }>`select n from extra order by n`.execute(sql)).rows.map(({ n }) => n),
  );

test("a new database gets every migration, and those that are released are as they were", async () => {
  const rows = await applied(await migrated(MIGRATIONS));
  expect(rows.map(({ number }) => number)).toEqual(range(1, MIGRATIONS.length));
  // As in the stores in ../releases.
  expect(rows.slice(0, 5)).toEqual([
    { number: 1, name: "plans", checksum: "ccb776e0" },
    { number: 2, name: "sessions", checksum: "533873f1" },
    { number: 3, name: "outbox", checksum: "66de355a" },
    { number: 4, name: "rooms", checksum: "a1a25949" },
    { number: 5, name: "workers", checksum: "8932a56" },
  ]);
});

test.each(range(1, MIGRATIONS.length))("a store at version %i keeps its rows when it is migrated", async (version) => {
  const db = await migrated(MIGRATIONS.slice(0, version));
  const lock = { name: "kept", holder: "someone" };
  await db.write((sql) => sql.insertInto("locks").values(lock).execute());
  await migrate(db, MIGRATIONS);
  expect(await applied(db)).toHaveLength(MIGRATIONS.length);
  expect(await db.read((sql) => sql.selectFrom("locks").selectAll().execute())).toMatchObject([lock]);
});

test("each migration is applied once, however its statements are laid out", async () => {
  const db = await migrated([FIRST]);
  const laidOut = { ...FIRST, statements: FIRST.statements.map((statement) => statement.replaceAll(" ", "\n  ")) };
  await migrate(db, [laidOut, SECOND]);
  await migrate(db, [FIRST, SECOND]);
  expect(await extra(db)).toEqual([1, 2]);
});

test("connections that migrate at once all succeed, and do it once", async () => {
  const database = await newDatabase();
  const dbs = await Promise.all(range(1, 3).map(() => database.connect()));
  await Promise.all(dbs.map((db) => migrate(db, [FIRST, SECOND])));
  expect(await extra(dbs[0])).toEqual([1, 2]);
});

test("a migration that fails is undone whole, and the one before it stays", async () => {
  const db = await (await newDatabase()).connect();
  const failing = {
    ...SECOND,
    statements: [...SECOND.statements, "create table half (n integer)", "drop table missing"],
  };
  expect(await refused(migrate(db, [FIRST, failing]))).toMatch(
    /^STORE_MISMATCH: Migration 2 \("second"\) does not fit the store \(.*missing.*\) and was undone, so nothing is lost\. Use the build/,
  );
  expect([await extra(db), await db.hasTable("extra"), await db.hasTable("half")]).toEqual([[1], true, false]);
  await migrate(db, [FIRST, SECOND]);
  expect(await extra(db)).toEqual([1, 2]);
});

test("a store from a newer version is refused", async () => {
  expect(await refused(migrate(await migrated([FIRST, SECOND]), [FIRST]))).toBe(
    "STORE_TOO_NEW: The store was written by a newer steadyhand (schema 2; this one knows 1), and was left as it is. " +
      "Update steadyhand.",
  );
});

test.each([
  ["name", { ...FIRST, name: "other" }],
  ["number", { ...FIRST, number: 0 }],
  ["content", { ...FIRST, statements: FIRST.statements.slice(0, 1) }],
])("a store whose migration has another %s is refused, and nothing after it is applied", async (_, ours) => {
  const db = await migrated([FIRST]);
  expect(await refused(migrate(db, [ours, SECOND]))).toMatch(
    `STORE_MISMATCH: The store's migration 1 ("first") is not this steadyhand's migration ${ours.number} ` +
      `("${ours.name}"), so the store was left as it is.`,
  );
  expect(await extra(db)).toEqual([1]);
});

test("a store that is up to date is opened without the migration's lock", async () => {
  const db = await (await newDatabase()).connect();
  await migrate(db, MIGRATIONS);
  await expect(
    migrate(Object.assign(db, { migrating: () => expect.unreachable("Locked.") }), MIGRATIONS),
  ).resolves.toBeUndefined();
});
