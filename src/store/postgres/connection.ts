// One connection to PostgreSQL, as the store's SQL sees it: its numbers, its text, and its time limits.

import { randomUUID } from "node:crypto";
import { Kysely, PostgresDialect, type PostgresPoolClient } from "kysely";
import pg from "pg";
import { Failure } from "../../core/errors.ts";
import type { Sql, Tables } from "../database.ts";

export const CONNECT_MS = 5000;
/** A network that drops packets gives no error of its own. */
const ANSWER_MS = 30_000;

/** PostgreSQL's text cannot hold a NUL, which a check may well print. It is written as this noncharacter and a 0. */
const ESCAPE = "\ufdd0";
const encode = (text: string): string => text.replaceAll(ESCAPE, ESCAPE + ESCAPE).replaceAll("\0", `${ESCAPE}0`);
const decode = (text: string): string => text.replace(/\ufdd0(.)/g, (_, next) => (next === "0" ? "\0" : next));

export function clientConfig(url: string): pg.ClientConfig {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.NUMERIC, Number);
  types.setTypeParser(pg.types.builtins.TEXT, decode);
  return {
    connectionString: url,
    types,
    fallback_application_name: "steadyhand",
    connectionTimeoutMillis: CONNECT_MS,
    query_timeout: ANSWER_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: ANSWER_MS,
  };
}

/** The URL without what is secret in it. Throws BAD_CONFIG if it is none of PostgreSQL's. */
export function nameOf(url: string): string {
  const [, scheme, rest = ""] = /^(postgres(?:ql)?):\/\/(.*)$/.exec(url) ?? [];
  // An @ may be in a parameter's value, and a ? in a password that was not escaped.
  const bare = rest.replace(/^([^/]*\/[^?@]*|[^?:]*(?::\d+)?)\?\w+=.*/, "$1");
  if (scheme) return `${scheme}://${bare.replace(/^([^:]*):.*@/, "$1@").replace(/\?.*/, "")}`;
  throw new Failure(
    "BAD_CONFIG",
    "STEADYHAND_DATABASE_URL is no PostgreSQL address. Write it as postgres://user:password@host/database, or unset it.",
  );
}

export function literal(text: string): string {
  return pg.escapeLiteral(encode(text));
}

export class Connection {
  readonly id = randomUUID();
  readonly sql: Sql;
  /** How many writes it has begun. */
  serial = 0;
  readonly #client: pg.ClientBase;

  constructor(client: pg.ClientBase) {
    this.#client = client;
    const query = (text: string, values: unknown[]): Promise<unknown> =>
      client.query(
        text,
        values.map((value) => (typeof value === "string" ? encode(value) : value)),
      );
    const own = { query, release: () => {} } as PostgresPoolClient;
    this.sql = new Kysely<Tables>({
      dialect: new PostgresDialect({ pool: { connect: async () => own, end: async () => {} } }),
    });
  }

  /** The server gets all the statements at once, so it never waits for this process between two. Gives the last's row. */
  async batch<Row>(statements: string[]): Promise<Row> {
    const results: pg.QueryResult[] = [await this.#client.query(statements.join(";\n"))].flat();
    return results.at(-1)?.rows[0];
  }
}
