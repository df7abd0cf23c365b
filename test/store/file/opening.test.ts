// Where a store in a file may be, what one in memory leaves alone, and what is tried again.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { sql as raw } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { IN_MEMORY, openSqliteDatabase } from "../../../src/store/sqlite.ts";
import { scratchFolder } from "../../system/support.ts";
import { refused } from "../suite/stores.ts";

test("a folder on a network file system is refused before anything is written there", async () => {
  const home = scratchFolder();
  expect(await refused(openSqliteDatabase(join(home, "store.db"), undefined, () => "nfs"))).toBe(
    `STORE_UNSUPPORTED: ${home} is on a network file system (nfs), whose locks cannot keep the store whole. ` +
      "Set STEADYHAND_HOME to a folder on a local disk.",
  );
  expect(readdirSync(home)).toEqual([]);
});

test("the file system is asked about thoroughly for a new store, and not at all for one in memory", async () => {
  const [home, asked] = [scratchFolder(), []];
  for (const path of [join(home, "store.db"), join(home, "store.db"), IN_MEMORY]) {
    await (await openSqliteDatabase(path, undefined, (...question) => void asked.push(question))).close();
  }
  expect(asked).toEqual([true, false].map((thorough) => [home, { thorough }]));
});

test("a store in memory leaves nothing in the current folder", async () => {
  const [folder, before] = [scratchFolder(), process.cwd()];
  process.chdir(folder);
  onTestFinished(() => process.chdir(before));
  const db = await openSqliteDatabase(IN_MEMORY);
  await db.migrating(async () => {});
  expect(readdirSync(folder)).toEqual([]);
});

test("SQLite's own wait for a lock, which holds up the whole process, is short", async () => {
  const db = await openSqliteDatabase(IN_MEMORY);
  expect((await db.read((sql) => raw`pragma busy_timeout`.execute(sql))).rows).toEqual([{ timeout: 50 }]);
});

test("a write is tried again if the store was locked, and after no other error", async () => {
  const db = await openSqliteDatabase(IN_MEMORY);
  const failingOnce = (code: string) => {
    const errors = [Object.assign(new Error(code), { code })];
    return db.write(async () => (errors.length > 0 ? Promise.reject(errors.pop()) : "written"));
  };
  await expect(failingOnce("SQLITE_CONSTRAINT")).rejects.toThrow("SQLITE_CONSTRAINT");
  expect(await failingOnce("SQLITE_BUSY")).toBe("written");
});
