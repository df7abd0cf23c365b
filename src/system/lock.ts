// A lock that the kernel holds for a process: it is released when the process dies, and kept while it is frozen.

import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure, messageOf } from "../core/errors.ts";
import { openSqlite, type SqliteDatabase, sqliteCode } from "./sqlite.ts";

export interface Lock {
  release(): void;
}

/** A connection that is garbage-collected closes, which would release its lock. */
const held = new Set<SqliteDatabase>();

/** Null if anyone has it, this process included. Nothing else may open the file at `path`. */
export function tryLock(path: string): Lock | null {
  let db: SqliteDatabase | undefined;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    db = openSqlite(path, { timeout: 0 });
    db.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    db?.close();
    if (sqliteCode(error).startsWith("SQLITE_BUSY")) return null;
    if (error instanceof Failure) throw error;
    throw new Failure("LOCK_FAILED", `Could not lock ${path}: ${messageOf(error)}. Make its folder writable.`);
  }
  const locked = db;
  held.add(locked);
  return {
    release(): void {
      if (held.delete(locked)) locked.close();
    },
  };
}

/** The lock, once it is free. Rejects if `signal` aborts first. */
export async function takeLock(path: string, signal: AbortSignal | undefined): Promise<Lock> {
  for (;;) {
    const lock = tryLock(path);
    if (lock) return lock;
    await sleep(50, undefined, { signal });
  }
}

/** Runs `work` with the lock, once it is free. Rejects if `signal` aborts first. */
export async function withLock<T>(path: string, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
  const lock = await takeLock(path, signal);
  try {
    return await work();
  } finally {
    lock.release();
  }
}
