import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { openSqliteDatabase } from "../../src/store/sqlite.ts";
import { openStore } from "../../src/store/store.ts";
import { explainDisk } from "../../src/system/disk.ts";
import { drafted, dump, inStore, type World } from "../faults/support.ts";
import { CLI } from "../support/world.ts";
import { scratchFolder } from "../system/support.ts";

describe("a full disk", () => {
  test.each([
    ["when the store is opened", 1],
    ["in the middle of a commit", 100],
  ])("%s is named, harms nothing, and is over once there is room", async (_, blocks) => {
    const w = await drafted();
    const before = await dump(w.home);
    // The kernel refuses to let any file grow past this.
    const limited = [
      "-c",
      `ulimit -f ${blocks}; exec node "$@"`,
      "sh",
      CLI,
      "steer",
      "note",
      "x".repeat(120_000),
      "--json",
    ];
    const { status, stdout } = spawnSync("sh", limited, { cwd: w.repo, env: w.env, encoding: "utf8" });

    expect([status, JSON.parse(stdout).error.code]).toEqual([1, "STORE_FULL"]);
    expect(await dump(w.home)).toEqual(before);
    expect((await w.cli("steer", "note", "Room again.", "--json")).json.revision).toBe(2);
  });

  test("undoes the whole transaction, and leaves the connection usable", async () => {
    const db = await openSqliteDatabase(join(scratchFolder(), "store.db"));
    const write = (...statements: string[]): Promise<void> =>
      db.write(async (connection) => {
        for (const statement of statements) await sql.raw(statement).execute(connection);
      });
    await write("create table t (n)", "pragma max_page_count = 10");
    const tooMuch = write("insert into t values (1)", "insert into t values (zeroblob(1000000))");
    await expect(tooMuch).rejects.toMatchObject({ code: "STORE_FULL" });
    await write("insert into t values (2)");
    expect((await db.read((connection) => sql`select n from t`.execute(connection))).rows).toEqual([{ n: 2 }]);
    await db.close();
  });

  test.each([
    ["ENOSPC", "STORE_FULL"],
    ["EROFS", "STORE_READ_ONLY"],
    ["ENOENT", "ENOENT"],
  ])("or other trouble outside the store: %s is reported as %s", (code, reported) => {
    const error = Object.assign(new Error(`${code}: open '/some/file'`), { code });
    expect(explainDisk(error)).toMatchObject({ code: reported, message: expect.stringContaining("/some/file") });
  });
});

describe("a read-only store", () => {
  /** Permissions do not hold root back. */
  async function unprivileged<T>(work: () => Promise<T>): Promise<T> {
    const user = process.geteuid();
    if (user === 0) process.seteuid(65_534);
    return work().finally(() => process.seteuid(user));
  }

  test.each([
    ["folder", 0o555, 0o666],
    ["file", 0o777, 0o444],
  ])("%s is named, and left as it is", async (_, folderMode, fileMode) => {
    const home = scratchFolder();
    const path = join(home, "store.db");
    await (await openStore(home, { create: true })).close();
    const before = readFileSync(path);
    chmodSync(path, fileMode);
    chmodSync(home, folderMode);

    const writing = unprivileged(async () => {
      const store = await openStore(home, { create: true });
      await store.holders.tryLock("any", "me").finally(() => store.close());
    });
    await expect(writing).rejects.toMatchObject({ code: "STORE_READ_ONLY", message: expect.stringContaining(path) });
    chmodSync(home, 0o700);
    expect(readFileSync(path).equals(before)).toBe(true);
  });
});

describe("a damaged store", () => {
  async function expectRefused(w: World, ...commands: string[][]): Promise<void> {
    const path = join(w.home, "store.db");
    const before = readFileSync(path);
    for (const args of commands) {
      const { code, json, stderr } = await w.cli(...args, "--json");
      expect([code, json.error, stderr]).toEqual([
        1,
        { code: "STORE_DAMAGED", message: expect.stringContaining(path) },
        "",
      ]);
    }
    expect(readFileSync(path).equals(before)).toBe(true);
  }

  test.each([
    ["is no database", (bytes: Buffer) => bytes.fill("junk")],
    ["is cut short", (bytes: Buffer) => bytes.subarray(0, 10_000)],
    ["has its tables overwritten", (bytes: Buffer) => bytes.fill("junk", 3 * 4096)],
  ])("that %s is named, and left as it is", async (_, damage) => {
    const w = await drafted();
    const path = join(w.home, "store.db");
    writeFileSync(path, damage(readFileSync(path)));
    await expectRefused(w, ["status"], ["steer", "note", "Hello."]);
  });

  test("with bad JSON in its ledger is named", async () => {
    const w = await drafted();
    await inStore(w.home, (db) => db.exec("update ledger set data = '{'"));
    await expectRefused(w, ["log"]);
  });

  test.each(["plans", "goals"])("with bad JSON in a row of %s is named, and other plans go on", async (table) => {
    const w = await drafted();
    await inStore(w.home, (db) => db.exec(`update ${table} set state = substr(state, 1, 40)`));
    await expectRefused(w, ["status"], ["steer", "note", "Hello."]);
    await w.cli("plan", "-m", "# Later\n\n## Goal: Wait\n\nCheck: `true`");
    expect((await w.status()).id).toBe("later");
  });
});
