// What only a store in a file has: its place in the home, its lock, its backups, and the errors of a disk.

import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql as raw } from "kysely";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Failure } from "../../../src/core/errors.ts";
import type { Database } from "../../../src/store/database.ts";
import { migrate } from "../../../src/store/migrate.ts";
import { MIGRATIONS } from "../../../src/store/migrations.ts";
import { openSqliteDatabase } from "../../../src/store/sqlite.ts";
import { openStore } from "../../../src/store/store.ts";
import { FREE_SPACE } from "../../../src/system/disk.ts";
import { CONFINED_FROM } from "../../../src/system/home.ts";
import { openSqlite } from "../../../src/system/sqlite.ts";
import { scratchFolder } from "../../system/support.ts";
import { create, refused } from "../suite/stores.ts";

async function opened(path = join(scratchFolder(), "store.db")) {
  const db = await openSqliteDatabase(path);
  onTestFinished(() => db.close());
  return { db, path };
}

async function storeIn(home: string, create: boolean) {
  const store = await openStore(home, { create, url: null });
  onTestFinished(() => store.close());
  return store;
}

const ask = (db: Database, query: string) => db.read(async (sql) => (await raw.raw(query).execute(sql)).rows);

describe("a home", () => {
  test("that has no store is read as empty, and stays untouched", async () => {
    const home = join(scratchFolder(), "home");
    const store = await storeIn(home, false);
    expect([await store.plans.ids(), store.shared, existsSync(home)]).toEqual([[], null, false]);
  });

  test("is refused to a program that is confined from it", async () => {
    const home = scratchFolder();
    vi.stubEnv(CONFINED_FROM, home);
    onTestFinished(() => vi.unstubAllEnvs());
    expect(await refused(storeIn(home, true))).toMatch(/^USER_ONLY: Only the user can reach/);
    expect(readdirSync(home)).toEqual([]);
  });

  test("has the time of its log set at each write, which is all that macOS reports", async () => {
    const { db, path } = await opened();
    await db.write((sql) => raw`create table a (b)`.execute(sql));
    utimesSync(`${path}-wal`, 1, 1);
    await db.write(async () => {});
    expect(statSync(`${path}-wal`).mtimeMs).toBeGreaterThan(1000);
  });

  test("is made private, and its store is whole in one file once it is closed", async () => {
    const home = join(scratchFolder(), "deep", "home");
    const store = await storeIn(home, true);
    await create(store);
    await store.close();
    expect(statSync(home).mode & 0o777).toBe(0o700);
    expect(readdirSync(home)).toEqual(["store.db", "store.db.migration-lock"]);
    expect(await (await storeIn(home, false)).plans.ids()).toEqual(["plan"]);
  });

  test("whose store is refused is left with nothing open", async () => {
    const { db, path } = await opened();
    await migrate(db, [...MIGRATIONS, { number: MIGRATIONS.length + 1, name: "later", statements: [] }]);
    await db.close();
    expect(await refused(storeIn(join(path, ".."), true))).toMatch(/^STORE_TOO_NEW/);
    expect(existsSync(`${path}-wal`)).toBe(false);
  });
});

test("every commit is flushed to disk, and blocks no reader", async () => {
  const { db } = await opened();
  const settings = { journal_mode: "wal", synchronous: 2, fullfsync: 1, cache_size: -2000 };
  for (const [name, value] of Object.entries(settings)) {
    expect(await ask(db, `pragma ${name}`)).toEqual([{ [name]: value }]);
  }
});

test("a store is copied as it is before it is migrated, over what a crash left of an earlier try", async () => {
  const { db, path } = await opened();
  await migrate(db, MIGRATIONS.slice(0, 2));
  writeFileSync(`${path}.v2.backup.part`, "Half of a copy.");
  await migrate(db, MIGRATIONS);
  expect(readdirSync(join(path, "..")).filter((name) => name.includes("backup"))).toEqual(["store.db.v2.backup"]);
  const backup = await opened(`${path}.v2.backup`);
  expect(await ask(backup.db, "select number from migrations")).toEqual([{ number: 1 }, { number: 2 }]);
});

test("a store whose copy fails is not migrated, and no part of the copy stays", async () => {
  const { db, path } = await opened();
  await migrate(db, MIGRATIONS.slice(0, 2));
  mkdirSync(`${path}.v2.backup`);
  await expect(migrate(db, MIGRATIONS)).rejects.toThrow();
  expect(existsSync(`${path}.v2.backup.part`)).toBe(false);
  expect(await ask(db, "select max(number) as at from migrations")).toEqual([{ at: 2 }]);
});

test("a store that another process migrated meanwhile is not copied again", async () => {
  const { db, path } = await opened();
  await migrate(db, MIGRATIONS.slice(0, 2));
  await migrate({ ...db, migrating: (work) => migrate(db, MIGRATIONS).then(() => db.migrating(work)) }, MIGRATIONS);
  expect(readdirSync(join(path, "..")).filter((name) => name.includes("backup"))).toEqual(["store.db.v2.backup"]);
});

test("a disk that fills during a migration is named, and the migration is not blamed", async () => {
  const { db } = await opened();
  await ask(db, "pragma max_page_count = 2");
  expect(await refused(migrate(db, MIGRATIONS))).toMatch(/^STORE_FULL/);
});

test("a write waits for another's lock before it reads anything, and a read does not wait", async () => {
  const { db, path } = await opened();
  const other = openSqlite(path, {});
  onTestFinished(() => void other.close());
  other.exec("create table notes (text text); begin immediate; insert into notes values ('first')");
  const writing = db.write(async (sql) => (await raw`select text from notes`.execute(sql)).rows);
  expect(await ask(db, "select text from notes")).toEqual([]);
  other.exec("commit");
  expect(await writing).toEqual([{ text: "first" }]);
});

test.each([
  ["is given up after five seconds in which nobody commits", 0, 7],
  ["is waited for while others commit", 4, 10],
])("a store that stays locked %s", async (_, commits, expected) => {
  const { db, path } = await opened();
  const [other, { uptime }] = [openSqlite(path, {}), process];
  let tries = 0;
  process.uptime = () => tries; // each try takes a second
  onTestFinished(() => {
    process.uptime = uptime;
    other.close();
  });
  const locked = db.read(async () => {
    if (++tries > 20) return;
    if (tries <= commits) other.exec(`create table t${tries} (text text)`);
    throw Object.assign(new Error("Locked."), { code: "SQLITE_BUSY_SNAPSHOT" });
  });
  expect([await refused(locked), tries]).toEqual([expect.stringMatching(/^STORE_BUSY/), expected]);
});

describe("an error", () => {
  const coded = (code: string) => Object.assign(new Error("Why"), { code });
  const advice = {
    STORE_BUSY:
      "Another process has FILE locked and is not moving, so nothing was written. It is probably stopped: find it " +
      "with `lsof FILE`, then continue it (`kill -CONT <pid>`) or end it. Either is safe.",
    STORE_FULL: `Could not write FILE (Why): the disk is full or failing. ${FREE_SPACE}`,
    STORE_READ_ONLY:
      "Could not open FILE for writing (Why). Make its folder writable, or set STEADYHAND_HOME to one that is.",
    STORE_DAMAGED:
      "FILE is damaged (Why), and was left as it is. Restore it from a backup, try `sqlite3 FILE .recover`, or move " +
      "it away to start afresh. Your branches are not affected.",
  };

  test.each([
    ["ABORT_ERR", "STORE_BUSY"],
    ["SQLITE_FULL", "STORE_FULL"],
    ["SQLITE_IOERR_FSYNC", "STORE_FULL"],
    ["ENOSPC", "STORE_FULL"],
    ["SQLITE_READONLY_DIRECTORY", "STORE_READ_ONLY"],
    ["EACCES", "STORE_READ_ONLY"],
    ["SQLITE_CORRUPT", "STORE_DAMAGED"],
    ["SQLITE_IOERR_READ", "STORE_DAMAGED"],
  ])("with the code %s is explained as %s", async (given, code) => {
    const { db, path } = await opened();
    const cause = coded(given);
    const message = advice[code].replaceAll("FILE", path);
    await expect(db.write(() => Promise.reject(cause))).rejects.toMatchObject({ code, message, cause });
    await expect(db.migrating(() => Promise.reject(cause))).rejects.toMatchObject({ code });
  });

  test("that is not the store's is passed on as it is", async () => {
    const { db } = await opened();
    const others = [new Failure("NOT_FOUND", "No."), coded("ENOENT"), new Error("JSON"), new SyntaxError("No."), "No."];
    for (const error of others) await expect(db.write(() => Promise.reject(error))).rejects.toBe(error);
  });

  test("in a row's JSON means damage", async () => {
    const { db } = await opened();
    expect(await refused(db.read(async () => JSON.parse("{")))).toMatch(/^STORE_DAMAGED/);
  });

  test("of a store that is stuck is waited out by one who asks to", async () => {
    const asked: string[] = [];
    const db = await openSqliteDatabase(join(scratchFolder(), "store.db"), ({ code }) => asked.push(code) < 3);
    onTestFinished(() => db.close());
    expect(await refused(db.write(() => Promise.reject(coded("ENOSPC"))))).toMatch(/^STORE_FULL/);
    expect(await refused(db.write(() => Promise.reject(coded("ABORT_ERR"))))).toMatch(/^STORE_BUSY/);
    expect(asked).toEqual(["STORE_BUSY", "STORE_BUSY", "STORE_BUSY"]);
  });

  test("at opening a file that is no store leaves the file as it is", async () => {
    const path = join(scratchFolder(), "store.db");
    const text = "Not a database. ".repeat(100);
    writeFileSync(path, text);
    expect(await refused(opened(path))).toMatch(/^STORE_DAMAGED/);
    expect(await refused(opened(join(path, "below.db")))).toMatch(/^STORE_READ_ONLY/);
    expect(readFileSync(path, "utf8")).toBe(text);
  });
});
