// Opens a SQLite file, and reads the driver's errors.

import type Database from "better-sqlite3";
import { Failure, messageOf } from "../core/errors.ts";
import { DRIVER } from "./sqlite-driver.ts";

export type SqliteDatabase = Database.Database;

let Driver: typeof Database | undefined;

/** Nothing else may open the file: closing any other descriptor on it drops this process's locks. */
export function openSqlite(path: string, options: Database.Options): SqliteDatabase {
  try {
    Driver ??= require(DRIVER) as typeof Database;
    return new Driver(path, options);
  } catch (error) {
    if (sqliteCode(error)) throw error;
    if (!/bindings file|Cannot find module|NODE_MODULE_VERSION/.test(messageOf(error))) throw error;
    throw new Failure(
      "STORE_UNSUPPORTED",
      `The SQLite driver ${DRIVER} is not built for Node ${process.versions.node}. Use Node 22 or later, which needs ` +
        "no build, or install steadyhand again with `--allow-scripts=better-sqlite3`, python3, make and a C++ compiler.",
      { cause: error },
    );
  }
}

/** SQLite's result code, such as `SQLITE_BUSY`, or "" for any other error. */
export function sqliteCode(error: unknown): string {
  const code = error instanceof Error && "code" in error ? String(error.code) : "";
  return code.startsWith("SQLITE_") ? code : "";
}
