// One feed, in commit order, of what changed. Each entry is written in the transaction that made the change.

import type { Database, FeedChange, Sql } from "./database.ts";

/** A reader that is further behind than this starts afresh from current state. */
export const KEPT = 50_000;
export const PRUNE_EVERY = 1000;
const PAGE = 100;

const heldBack = new WeakMap<Sql, FeedChange[]>();

/**
 * Where transactions overlap, an entry's position is not known until its commit. The database then collects the entries
 * of the transaction that begins on `sql`, and writes them itself.
 */
export function holdBackEntries(sql: Sql): FeedChange[] {
  const entries: FeedChange[] = [];
  heldBack.set(sql, entries);
  return entries;
}

export async function announce(sql: Sql, change: FeedChange): Promise<void> {
  if (heldBack.get(sql)?.push(change)) return;
  const position = (await headOf(sql)) + 1;
  await sql
    .insertInto("feed")
    .values({ position, change: JSON.stringify(change) })
    .execute();
  if (position % PRUNE_EVERY === 0) {
    await sql
      .deleteFrom("feed")
      .where("position", "<=", position - KEPT)
      .execute();
  }
}

async function headOf(sql: Sql): Promise<number> {
  const { last } = await sql
    .selectFrom("feed")
    .select(({ fn }) => fn.max("position").as("last"))
    .executeTakeFirstOrThrow();
  return last ?? 0;
}

export class Feed {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Null where the database cannot tell of commits, and its files must be watched. */
  listen(listener: () => void): (() => void) | null {
    return this.#db.server?.listen(listener) ?? null;
  }

  head(): Promise<number> {
    return this.#db.read(headOf);
  }

  /** The next few entries. Null if some that follow `position` are gone, or it is none of this store's. */
  after(position: number): Promise<{ position: number; change: FeedChange }[] | null> {
    return this.#db.read(async (sql) => {
      const rows = await sql
        .selectFrom("feed")
        .selectAll()
        .where("position", ">", position)
        .orderBy("position")
        .limit(PAGE)
        .execute();
      const whole = rows[0] ? rows[0].position === position + 1 : position === (await headOf(sql));
      return whole ? rows.map((row) => ({ position: row.position, change: JSON.parse(row.change) })) : null;
    });
  }
}
