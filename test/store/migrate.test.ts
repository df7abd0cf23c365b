import { once } from "node:events";
import { copyFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { migrate } from "../../src/store/migrate.ts";
import { MIGRATIONS, type Migration } from "../../src/store/migrations.ts";
import { openSqliteDatabase } from "../../src/store/sqlite.ts";
import { bundle, drafted, dump, inStore } from "../faults/support.ts";
import { until } from "../support/world.ts";
import { nextOutput, scratchFolder, start } from "../system/support.ts";

const LATEST = MIGRATIONS.length;
const ADD_TABLE = ["create table extra (n integer)", "insert into extra values (1)"];

const withNext = (...lists: string[][]): Migration[] => [
  ...MIGRATIONS,
  ...lists.map((statements, index) => ({ number: LATEST + index + 1, name: "next", statements })),
];

async function migrateTo(home: string, migrations: Migration[]): Promise<void> {
  const db = await openSqliteDatabase(join(home, "store.db"));
  await migrate(db, migrations).finally(() => db.close());
}

/** A store of the first `version` migrations, with a row in it. */
async function storeAt(version: number): Promise<string> {
  const home = scratchFolder();
  await migrateTo(home, MIGRATIONS.slice(0, version));
  await inStore(home, (db) => db.exec("insert into locks (name, holder) values ('kept', 'someone')"));
  return home;
}

const backupsIn = (home: string): string[] => readdirSync(home).filter((name) => name.includes("backup"));

function dumpBackup(home: string, version: number): ReturnType<typeof dump> {
  const restored = scratchFolder();
  copyFileSync(join(home, `store.db.v${version}.backup`), join(restored, "store.db"));
  return dump(restored);
}

async function migrators(count: number, home: string, statements: string[]): Promise<ReturnType<typeof start>[]> {
  const program = await bundle(new URL("migrator.ts", import.meta.url), scratchFolder());
  const args = [program, join(home, "store.db"), JSON.stringify(statements)];
  const children = Array.from({ length: count }, () => start(process.execPath, args, home));
  await Promise.all(children.map(nextOutput));
  for (const child of children) child.stdin.end();
  return children;
}

test("migrations are numbered from 1 with no gap", () => {
  expect(MIGRATIONS.map(({ number }) => number)).toEqual(MIGRATIONS.map((_, index) => index + 1));
});

test("a new store and an up-to-date one get no backup", async () => {
  const home = await storeAt(LATEST);
  await migrateTo(home, MIGRATIONS);
  expect(backupsIn(home)).toEqual([]);
});

test.each(MIGRATIONS.map(({ number }) => number))(
  "a store at version %i is backed up whole, then migrated",
  async (version) => {
    const home = await storeAt(version);
    const before = await dump(home);
    await migrateTo(home, withNext(ADD_TABLE));

    expect(await dumpBackup(home, version)).toEqual(before);
    expect(await dump(home)).toMatchObject({ locks: before.locks, extra: [{ n: 1 }] });
  },
);

test.each(["a new", "an old"])("processes that migrate %s store at once all succeed, and do it once", async (age) => {
  const home = age === "a new" ? scratchFolder() : await storeAt(LATEST);
  const children = await migrators(6, home, ADD_TABLE);
  expect(await Promise.all(children.map((child) => once(child, "exit")))).toEqual(children.map(() => [0, null]));

  expect((await dump(home)).extra).toEqual([{ n: 1 }]);
  expect(backupsIn(home)).toEqual(age === "a new" ? [] : [`store.db.v${LATEST}.backup`]);
});

test("a migration that fails is undone whole, the one before it stays, and a mended one goes on from there", async () => {
  const home = await storeAt(LATEST);
  const failing = withNext(ADD_TABLE, ["delete from locks", "create table half (n integer)", "drop table missing"]);
  await expect(migrateTo(home, failing)).rejects.toMatchObject({
    code: "STORE_MISMATCH",
    message: expect.stringMatching(new RegExp(`Migration ${LATEST + 2} .*no such table: missing.*undone`)),
  });
  const after = await dump(home);
  expect([after.migrations.length, after.locks.length, after.half]).toEqual([LATEST + 1, 1, undefined]);

  await migrateTo(home, withNext(ADD_TABLE, ["create table half (n integer)"]));
  expect((await dump(home)).half).toEqual([]);
});

test("a migration that is killed leaves the store as it was, and no lock", async () => {
  const home = await storeAt(LATEST);
  const before = await dump(home);
  // Large enough to spill into the log, which shows that it is under way, and then endless.
  const count = (end: string): string => `with recursive c(n) as (select 1 union all select n + 1 from c ${end})`;
  const [child] = await migrators(1, home, [
    "delete from locks",
    `create table extra as ${count("limit 40")} select zeroblob(1000000) as n from c`,
    `create table endless as ${count("")} select count(*) from c`,
  ]);
  await until(() => statSync(join(home, "store.db-wal"), { throwIfNoEntry: false })?.size > 1e6);
  child.kill("SIGKILL");
  await once(child, "exit");

  expect(await dump(home)).toEqual(before);
  await migrateTo(home, withNext(ADD_TABLE));
  expect((await dump(home)).extra).toEqual([{ n: 1 }]);
});

test.each([
  ["another name", "update migrations set name = 'other' where number = 1"],
  ["another checksum", `update migrations set checksum = 'other' where number = ${LATEST}`],
  ["a missing number", "update migrations set number = 0 where number = 1"],
])("a store with %s is refused, and nothing after it is applied", async (_, change) => {
  const home = await storeAt(LATEST);
  await inStore(home, (db) => db.exec(change));
  const before = await dump(home);
  await expect(migrateTo(home, withNext(ADD_TABLE))).rejects.toMatchObject({ code: "STORE_MISMATCH" });
  expect(await dump(home)).toEqual(before);
});

test("a migration that was edited after it was applied is refused", async () => {
  const home = await storeAt(LATEST);
  await migrateTo(home, withNext(ADD_TABLE));
  await expect(migrateTo(home, withNext(ADD_TABLE.slice(0, 1)))).rejects.toMatchObject({ code: "STORE_MISMATCH" });
});

test("a store from a newer version is refused by readers and writers, and left as it is", async () => {
  const w = await drafted();
  await migrateTo(w.home, withNext(ADD_TABLE));
  const before = await dump(w.home);
  for (const args of [["status"], ["steer", "note", "Hello."]]) {
    const { code, json } = await w.cli(...args, "--json");
    expect([code, json.error]).toEqual([1, { code: "STORE_TOO_NEW", message: expect.stringContaining("Update") }]);
  }
  expect(await dump(w.home)).toEqual(before);
});
