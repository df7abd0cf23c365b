// The store's database as one SQLite file in the home folder.

import { existsSync, mkdirSync, renameSync, rmSync, utimesSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type DatabaseConnection,
  DefaultQueryExecutor,
  QueryCreator,
  SingleConnectionProvider,
  SqliteAdapter,
  SqliteDriver,
  SqliteQueryCompiler,
} from "kysely";
import { Failure, hasCode } from "../core/errors.ts";
import { withLock } from "../system/lock.ts";
import { networkFileSystem } from "../system/mounts.ts";
import { openSqlite, type SqliteDatabase, sqliteCode } from "../system/sqlite.ts";
import type { Database, KeepWaiting, Sql, Tables, Transaction } from "./database.ts";
import { explain } from "./sqlite-errors.ts";

export const IN_MEMORY = ":memory:";

/** SQLite's own wait blocks the event loop, so it is short, and the longer wait is ours. */
const BLOCKING_WAIT_MS = 50;
/** How long the store may stay locked with nobody committing before we say so. */
const STUCK_MS = 5000;
const READS_KEPT = 200;

export async function openSqliteDatabase(
  path: string,
  keepWaiting?: KeepWaiting,
  networkTypeOf: typeof networkFileSystem = networkFileSystem,
): Promise<Database> {
  const file = await connect(path, networkTypeOf).catch((error: unknown) => Promise.reject(explain(error, path)));
  const driver = new SqliteDriver({ database: keepingReads(file) });
  await driver.init();
  const connection = await driver.acquireConnection();
  const sql = queriesOn(connection);
  const oneAtATime = new SingleConnectionProvider(connection);

  // The driver is synchronous, so a transaction never yields to the event loop: signals and timers fall between two.
  const attempt = <T>(begin: string, work: Transaction<T>): Promise<T> =>
    oneAtATime.provideConnection(async () => {
      file.exec(begin);
      try {
        const result = await work(sql, Date.now());
        file.exec("COMMIT");
        return result;
      } finally {
        if (file.inTransaction) file.exec("ROLLBACK");
      }
    });

  const transact = async <T>(begin: string, work: Transaction<T>): Promise<T> => {
    for (;;) {
      try {
        return await patiently(file, () => attempt(begin, work));
      } catch (error) {
        const failure = explain(error, path);
        if (!hasCode(failure, "STORE_BUSY") || !keepWaiting?.(failure)) throw failure;
      }
    }
  };

  const backUp = async (version: number): Promise<void> => {
    const backup = `${path}.v${version}.backup`;
    rmSync(`${backup}.part`, { force: true });
    try {
      file.prepare("VACUUM INTO ?").run(`${backup}.part`);
      renameSync(`${backup}.part`, backup);
    } finally {
      rmSync(`${backup}.part`, { force: true }); // on a full disk, it would keep the disk full
    }
  };

  return {
    read: (work) => transact("BEGIN", work),
    async write<T>(work: Transaction<T>): Promise<T> {
      const result = await transact("BEGIN IMMEDIATE", work);
      if (path !== IN_MEMORY) touchLog(path);
      return result;
    },
    hasTable: (name) =>
      transact("BEGIN", async () => !!file.prepare("SELECT 1 FROM sqlite_master WHERE name = ?").get(name)),
    async migrating(work): Promise<void> {
      if (path === IN_MEMORY) return work(async () => {});
      await withLock(`${path}.migration-lock`, AbortSignal.timeout(4 * STUCK_MS), () => work(backUp)).catch(
        (error: unknown) => Promise.reject(explain(error, path)),
      );
    },
    close: () => driver.destroy(),
  };
}

/** Kysely's query builders alone. Its main class brings a schema builder and much else that every start would load. */
function queriesOn(connection: DatabaseConnection): Sql {
  const executor = new DefaultQueryExecutor(new SqliteQueryCompiler(), new SqliteAdapter(), {
    provideConnection: (use) => use(connection),
  });
  return Object.assign(new QueryCreator<Tables>({ executor }), { getExecutor: () => executor });
}

/**
 * Other processes learn of a commit by watching the store's folder. macOS reports no write to a file that stays open, as
 * SQLite's log does, but it reports a new time. Setting one opens nothing, so SQLite's locks are safe.
 */
function touchLog(path: string): void {
  try {
    utimesSync(`${path}-wal`, new Date(), new Date());
  } catch {} // they still find the commit at their next look
}

/** A worker makes the same few reads many times a second. Compiling one takes longer than running it. */
function keepingReads(file: SqliteDatabase): Pick<SqliteDatabase, "prepare" | "close"> {
  const kept = new Map<string, ReturnType<SqliteDatabase["prepare"]>>();
  const prepare = (sql: string): unknown => {
    const statement = kept.get(sql) ?? file.prepare(sql);
    if (kept.size === READS_KEPT) kept.clear();
    if (statement.readonly) kept.set(sql, statement);
    return statement;
  };
  return { prepare: prepare as SqliteDatabase["prepare"], close: () => file.close() };
}

async function connect(path: string, networkTypeOf: typeof networkFileSystem): Promise<SqliteDatabase> {
  if (path !== IN_MEMORY) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const type = networkTypeOf(dirname(path), { thorough: !existsSync(path) });
    if (type) {
      throw new Failure(
        "STORE_UNSUPPORTED",
        `${dirname(path)} is on a network file system (${type}), whose locks cannot keep the store whole. ` +
          "Set STEADYHAND_HOME to a folder on a local disk.",
      );
    }
  }
  const file = openSqlite(path, { timeout: BLOCKING_WAIT_MS });
  // On macOS only `fullfsync` reaches the disk. Elsewhere it changes nothing.
  const durable = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON";
  // The driver's own 16 MB would fill with transcripts that are written once.
  const pragmas = `${durable}; PRAGMA cache_size = -2000`;
  try {
    await patiently(file, async () => file.exec(pragmas));
    return file;
  } catch (error) {
    file.close();
    throw error;
  }
}

/** Waits for the lock for as long as others keep committing: a queue is no fault, a frozen writer is. */
async function patiently<T>(file: SqliteDatabase, attempt: () => Promise<T>): Promise<T> {
  let seen: unknown;
  let stuckSince = uptimeMs();
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!sqliteCode(error).startsWith("SQLITE_BUSY")) throw error;
      const version = dataVersion(file) ?? seen;
      if (version !== seen) stuckSince = uptimeMs();
      else if (uptimeMs() - stuckSince > STUCK_MS) throw error;
      seen = version;
      await sleep(Math.random() * BLOCKING_WAIT_MS);
    }
  }
}

function uptimeMs(): number {
  return process.uptime() * 1000;
}

function dataVersion(file: SqliteDatabase): unknown {
  try {
    return file.pragma("data_version", { simple: true });
  } catch {
    return undefined; // locked even for reading
  }
}
