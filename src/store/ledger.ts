// Reads a plan's history, a page at a time.

import type { Entry } from "../core/change.ts";
import type { Database } from "./database.ts";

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
      const rows = await this.#db.read((sql) =>
        sql
          .selectFrom("ledger")
          .selectAll()
          .where("plan_id", "=", plan)
          .where("revision", ">", from)
          .where("revision", "<=", Math.min(from + REVISIONS_PER_PAGE, through))
          .orderBy("revision")
          .orderBy("position")
          .execute(),
      );
      for (const { revision, at, kind, goal_id, text, data } of rows) {
        yield { revision, at, kind, goal: goal_id, text, data: JSON.parse(data) };
      }
    }
  }
}
