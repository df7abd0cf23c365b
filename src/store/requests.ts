// The HTTP requests that came with a key and were carried out, so that a repeat changes nothing.

import { Failure } from "../core/errors.ts";
import type { Database, Sql } from "./database.ts";

export interface KeyedRequest {
  /** Its method and path. A key counts for one route only. */
  route: string;
  key: string;
  /** A hash of all else that it sent. */
  content: string;
}

export class Requests {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** What was kept of it, if it has been carried out. Refused with KEY_REUSED if its key came with other content. */
  async outcomeOf({ route, key, content }: KeyedRequest): Promise<object | undefined> {
    const row = await this.#db.read((sql) =>
      sql.selectFrom("requests").selectAll().where("route", "=", route).where("key", "=", key).executeTakeFirst(),
    );
    if (!row || row.content === content) return row && JSON.parse(row.outcome);
    throw new Failure("KEY_REUSED", `The key "${key}" was used for another request to ${route}. Use a new key.`);
  }

  /** Whether one with this key has been carried out, on any route. */
  async has(key: string): Promise<boolean> {
    const row = await this.#db.read((sql) =>
      sql.selectFrom("requests").select("key").where("key", "=", key).limit(1).executeTakeFirst(),
    );
    return row !== undefined;
  }

  /** For a change that has been made already. */
  async record(request: KeyedRequest, outcome: object): Promise<void> {
    await this.#db.write((sql) => insert(sql, request, outcome));
  }
}

/** Part of the transaction that makes the change, which it undoes if another server has made it meanwhile. */
export async function recordRequest(sql: Sql, request: KeyedRequest, outcome: object): Promise<void> {
  if (await insert(sql, request, outcome)) return;
  throw new Failure("KEY_REUSED", `Another server has just carried out a request with the key "${request.key}".`);
}

async function insert(sql: Sql, request: KeyedRequest, outcome: object): Promise<boolean> {
  const { numInsertedOrUpdatedRows } = await sql
    .insertInto("requests")
    .values({ ...request, outcome: JSON.stringify(outcome) })
    .onConflict((conflict) => conflict.doNothing())
    .executeTakeFirstOrThrow();
  return numInsertedOrUpdatedRows === 1n;
}
