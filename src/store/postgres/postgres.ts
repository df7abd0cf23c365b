// The store's database on a PostgreSQL server, which several machines can share.

import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { Failure, hasCode } from "../../core/errors.ts";
import { type Database, type KeepWaiting, type Scope, SHARED_LOCK, type Sql, type Transaction } from "../database.ts";
import { holdBackEntries } from "../feed.ts";
import { CONNECT_MS, Connection, clientConfig, literal, nameOf } from "./connection.ts";
import { explain } from "./errors.ts";
import { Listener } from "./listener.ts";
import { advisoryKey, BEGIN_READ, type Begun, beginWrite, commit } from "./statements.ts";

const CONNECTIONS = 6;
const OLDEST_VERSION = 130_000;
/** How long a command tries before it says that the server is away. */
const PATIENCE_MS = 3000;
const PARTING_MS = 1000;
const AGAIN_MS = { first: 20, most: 500 };

export async function openPostgresDatabase(url: string, keepWaiting?: KeepWaiting): Promise<Database> {
  const db = new Postgres(url, keepWaiting);
  try {
    await db.requireFit();
    return db;
  } catch (error) {
    await db.close();
    throw error;
  }
}

/** A commit that was sent and never answered. */
interface Doubt<T> {
  connection: string;
  serial: number;
  result: T;
}

class Postgres implements Database {
  readonly server: NonNullable<Database["server"]>;
  readonly #pool: pg.Pool;
  readonly #listener: Listener;
  readonly #connections = new Map<pg.PoolClient, Connection>();
  #keepWaiting: KeepWaiting | undefined;
  /** Set once a process that was waiting has been told to stop. Each step of its leaving would otherwise wait anew. */
  #givenUp: Failure | null = null;
  /** Set while this process migrates, on the connection that has the lock. */
  #migrator: Connection | null = null;

  constructor(url: string, keepWaiting: KeepWaiting | undefined) {
    const config = clientConfig(url);
    this.#keepWaiting = keepWaiting;
    this.#listener = new Listener(config);
    this.server = { name: nameOf(url), listen: this.#listener.listen };
    this.#pool = new pg.Pool({
      ...config,
      max: CONNECTIONS,
      idleTimeoutMillis: 12 * CONNECT_MS,
      allowExitOnIdle: true,
    });
    // The error of a connection that is in use comes with its next query, and an idle one is just dropped.
    this.#pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
    this.#pool.on("remove", (client) => this.#connections.delete(client));
  }

  async requireFit(): Promise<void> {
    const { version, encoding } = await this.#patiently((connection) =>
      connection.batch<{ version: number; encoding: string }>([
        "select current_setting('server_version_num')::int as version, current_setting('server_encoding') as encoding",
      ]),
    );
    if (version >= OLDEST_VERSION && encoding === "UTF8") return;
    throw new Failure(
      "STORE_UNSUPPORTED",
      `${this.server.name} is PostgreSQL ${Math.floor(version / 10_000)} with the encoding ${encoding}. steadyhand needs ` +
        `${OLDEST_VERSION / 10_000} or later, and a database made with \`createdb --encoding=UTF8 --template=template0\`.`,
    );
  }

  read<T>(work: Transaction<T>): Promise<T> {
    return this.#patiently(async (connection) => {
      const { now } = await connection.batch<Begun>(BEGIN_READ);
      const result = await work(connection.sql, now);
      await connection.batch(["commit"]);
      return result;
    });
  }

  async write<T>(work: Transaction<T>, scope: Scope = SHARED_LOCK): Promise<T> {
    let doubt: Doubt<T> | null = null;
    try {
      return await this.#patiently(async (connection) => {
        // A commit that is still on its way has this lock, so its fate is known once the lock is had.
        const { now, skipped } = await connection.batch<Begun>(
          beginWrite(doubt && "plan" in scope ? { ...scope, skipLocked: false } : scope),
        );
        if (skipped) throw new Failure("LEASE_HELD", "Another worker is writing to the plan.");
        const entries = holdBackEntries(connection.sql);
        const done = doubt && (await wentThrough(connection.sql, doubt)) ? doubt : null;
        if (!done) doubt = null;
        const result = done ? done.result : await work(connection.sql, now);
        connection.serial++;
        doubt ??= { connection: connection.id, serial: connection.serial, result };
        await connection.batch(commit(connection, entries, !this.#migrator));
        return result;
      });
    } catch (error) {
      if (!doubt || !hasCode(error, "STORE_UNREACHABLE")) throw error;
      throw new Failure(error.code, `${error.message} It went away during a commit, which may have been made.`);
    }
  }

  async hasTable(name: string): Promise<boolean> {
    // Not `to_regclass`, whose cache may not yet know of a table that another process has just made.
    const query = `select exists(select from pg_tables where schemaname = current_schema() and tablename = ${literal(name)}) as found`;
    return (await this.#patiently((connection) => connection.batch<{ found: boolean }>([query]))).found;
  }

  /** A migration is one transaction, so a failed one leaves nothing behind. Backups are the server's to make. */
  migrating(work: Parameters<Database["migrating"]>[0]): Promise<void> {
    return this.#patiently(async (connection) => {
      await connection.batch([`select pg_advisory_lock(${advisoryKey("migrations")})`]);
      this.#migrator = connection;
      try {
        await work(async () => {});
      } finally {
        this.#migrator = null;
        await connection.batch(["rollback", `select pg_advisory_unlock(${advisoryKey("migrations")})`]);
      }
    });
  }

  async close(): Promise<void> {
    this.#keepWaiting = undefined;
    this.#listener.close();
    // A polite end waits for the server, which may be gone.
    const clients = [...this.#connections.keys()];
    setTimeout(() => cut(clients), PARTING_MS).unref();
    await this.#pool.end();
  }

  async #patiently<T>(attempt: (connection: Connection) => Promise<T>): Promise<T> {
    if (this.#migrator) {
      return attempt(this.#migrator).catch((error) => Promise.reject(explain(error, this.server.name)));
    }
    let since: number | undefined;
    for (let pause = AGAIN_MS.first; ; pause = Math.min(2 * pause, AGAIN_MS.most)) {
      if (this.#givenUp) throw this.#givenUp;
      try {
        return await this.#connected(attempt);
      } catch (error) {
        const failure = explain(error, this.server.name);
        if (!hasCode(failure, "STORE_UNREACHABLE", "STORE_BUSY")) throw failure;
        since ??= performance.now();
        if (performance.now() - since <= PATIENCE_MS || this.#keepWaiting?.(failure)) await sleep(pause);
        else if (!this.#keepWaiting || failure.code === "STORE_BUSY") throw failure;
        else {
          this.#givenUp = failure;
          cut(this.#connections.keys());
        }
      }
    }
  }

  async #connected<T>(attempt: (connection: Connection) => Promise<T>): Promise<T> {
    const client = await this.#pool.connect();
    const connection = this.#connections.get(client) ?? new Connection(client);
    this.#connections.set(client, connection);
    let broken = false;
    try {
      return await attempt(connection);
    } catch (error) {
      // A refusal of the rules leaves the connection as good as it was.
      broken = !(error instanceof Failure) || (await connection.batch(["rollback"]).catch(() => false)) === false;
      throw error;
    } finally {
      client.release(broken);
    }
  }
}

function cut(clients: Iterable<pg.PoolClient>): void {
  for (const client of clients) client.connection.stream.destroy();
}

async function wentThrough(sql: Sql, { connection, serial }: Doubt<unknown>): Promise<boolean> {
  const receipt = await sql
    .selectFrom("receipts")
    .select("serial")
    .where("connection", "=", connection)
    .executeTakeFirst();
  return receipt?.serial === serial;
}
