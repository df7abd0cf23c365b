// The workers that stand by: what each says of itself, and when it last did.

import { isOverdue, type SeenWorker, type WorkerReport } from "../core/capacity/workers.ts";
import { DAY } from "../core/time.ts";
import type { Database } from "./database.ts";
import type { IsDead } from "./holders.ts";

/** One that went without a word stays in the list this long. */
const KEPT_MS = 7 * DAY;

export class Workers {
  readonly #db: Database;
  readonly #isDead: IsDead;

  constructor(db: Database, isDead: IsDead) {
    this.#db = db;
    this.#isDead = isDead;
  }

  /** It takes the place of any in the same home that died. */
  async arrive(report: WorkerReport): Promise<void> {
    const gone = (await this.list()).filter(
      (other) => other.lost && (other.place === report.place || other.silentMs > KEPT_MS),
    );
    for (const { id } of gone) await this.leave(id);
    await this.report(report);
  }

  async report(report: WorkerReport): Promise<void> {
    await this.#db.write(
      async (sql, now) => {
        const values = { seen_at: now, state: JSON.stringify(report) };
        await sql
          .insertInto("workers")
          .values({ id: report.id, ...values })
          .onConflict((conflict) => conflict.column("id").doUpdateSet(values))
          .execute();
      },
      { name: `worker ${report.id}` },
    );
  }

  async leave(id: string): Promise<void> {
    await this.#db.write((sql) => sql.deleteFrom("workers").where("id", "=", id).execute(), { name: `worker ${id}` });
  }

  /** By place. */
  list(): Promise<SeenWorker[]> {
    return this.#db.read(async (sql, now) => {
      const rows = await sql.selectFrom("workers").selectAll().orderBy("id").execute();
      const seen = rows.map(({ state, seen_at }): SeenWorker => {
        const report: WorkerReport = JSON.parse(state);
        const silentMs = now - seen_at;
        return { ...report, seenAt: seen_at, silentMs, lost: isOverdue(report, silentMs) || this.#isDead(report) };
      });
      return seen.sort((one, other) => Number(one.place > other.place) - Number(one.place < other.place));
    });
  }
}
