// A plan's history as rows, read a page at a time.

import type { Entry } from "../core/plan/change.ts";
import type { Plan } from "../core/plan/state.ts";
import type { Database, Sql, Tables } from "./database.ts";

export interface LedgerEntry extends Entry {
  revision: number;
  at: number;
}

const REVISIONS_PER_PAGE = 500;

export class Ledger {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** The entries of the revisions after `after`, up to and including `through`, in commit order. */
  async *entries(plan: string, after: number, through: number): AsyncGenerator<LedgerEntry> {
    for (let from = after; from < through; from += REVISIONS_PER_PAGE) {
      const page = await this.#db.read((sql) =>
        sql
          .selectFrom("ledger")
          .selectAll()
          .where("plan_id", "=", plan)
          .where("revision", ">", from)
          .where("revision", "<=", Math.min(from + REVISIONS_PER_PAGE, through))
          .orderBy("revision")
          .orderBy("position")
          .execute()
          .then(entriesOf),
      );
      yield* page;
    }
  }

  /** The last revision that belongs to a plan which this one replaced, or 0. */
  async before({ id, edition }: Plan): Promise<number> {
    if (edition === 1) return 0;
    const { replaced } = await this.#db.read((sql) =>
      sql
        .selectFrom("ledger")
        .select(({ fn }) => fn.max("revision").as("replaced"))
        .where("plan_id", "=", id)
        .where("kind", "=", "plan.replaced")
        .executeTakeFirstOrThrow(),
    );
    return (replaced ?? 1) - 1;
  }

  /** A goal's last few entries of these kinds, in order. */
  async recent(plan: Plan, goal: string, kinds: string[], most: number): Promise<LedgerEntry[]> {
    const after = await this.before(plan);
    const latestFirst = await this.#db.read((sql) =>
      sql
        .selectFrom("ledger")
        .selectAll()
        .where("plan_id", "=", plan.id)
        .where("revision", ">", after)
        .where("goal_id", "=", goal)
        .where("kind", "in", kinds)
        .orderBy("revision", "desc")
        .orderBy("position", "desc")
        .limit(most)
        .execute()
        .then(entriesOf),
    );
    return latestFirst.reverse();
  }
}

export async function entriesAt(sql: Sql, plan: string, revision: number): Promise<LedgerEntry[]> {
  const rows = await sql
    .selectFrom("ledger")
    .selectAll()
    .where("plan_id", "=", plan)
    .where("revision", "=", revision)
    .orderBy("position")
    .execute();
  return entriesOf(rows);
}

export function ledgerRow(plan: string, position: number, entry: LedgerEntry): Tables["ledger"] {
  const { revision, at, kind, goal, text, data } = entry;
  return { plan_id: plan, revision, position, at, kind, goal_id: goal, text, data: JSON.stringify(data) };
}

/** Call it inside the read, which is where a row that cannot be parsed is named as damage to the store. */
function entriesOf(rows: Tables["ledger"][]): LedgerEntry[] {
  return rows.map(({ revision, at, kind, goal_id, text, data }) => ({
    revision,
    at,
    kind,
    goal: goal_id,
    text,
    data: JSON.parse(data),
  }));
}

/** An entry as `log --json` and an export show it. */
export function publicEntry({ revision, kind, at, goal, text, data }: LedgerEntry): Record<string, unknown> {
  return { revision, kind, at: new Date(at).toISOString(), goal, text, data };
}
