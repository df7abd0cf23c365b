// Whether this process shares its store with other machines, and what it is called among them.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { machineNameIn } from "./machine.ts";

export const DATABASE_URL = "STEADYHAND_DATABASE_URL";

/** Null while the store is the home's own SQLite file. */
export function databaseUrl(): string | null {
  return process.env[DATABASE_URL] || null;
}

/** A home may name its database in a file, for the programs that a harness starts without the user's environment. */
export function readDatabaseFile(home: string): void {
  const path = join(home, "database.url");
  if (!databaseUrl() && existsSync(path)) process.env[DATABASE_URL] = readFileSync(path, "utf8").trim();
}

/** Names one home on one machine, which is where a checkout or an agent's session stays. */
export function machineIdOf(home: string): string {
  return `${machineNameIn(home)}:${home}`;
}
