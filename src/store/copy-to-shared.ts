// Carries plans and chats from one store to another, row for row, each in one transaction.

import { sql as raw } from "kysely";
import type { Session } from "../core/chat/state.ts";
import type { Database, Sql, Tables } from "./database.ts";
import { copyThread } from "./discord-state.ts";
import { announce } from "./feed.ts";
import { copyItems } from "./items.ts";
import { requireFreeId, type StoredPlan, saveState } from "./plan-rows.ts";
import { ROWS_PER_STATEMENT } from "./rows.ts";

/** Each table whose rows of a plan or a chat are copied as they are, with the column that says whose, and the rest of its key. */
const PARTS = {
  ledger: ["plan_id", "revision", "position"],
  command_keys: ["plan_id", "key"],
  evidence: ["plan_id", "position"],
  artifacts: ["plan_id", "id"],
  command_runs: ["plan_id", "position"],
  transcripts: ["plan_id", "position"],
  images: ["session_id", "id"],
} as const;

export class StoreCopier {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** `plan` is what `source` has as `id`, with whatever differs here. Refused with PLAN_EXISTS if its id is taken. */
  takePlan(source: StoreCopier, id: string, { plan, revision }: StoredPlan): Promise<void> {
    return this.#db.write(async (sql) => {
      await requireFreeId(sql, plan.id);
      await saveState(sql, undefined, { plan, revision });
      await source.#copyParts(id, sql, plan.id);
      await source.#db.read((from) => copyItems(from, id, sql, plan));
      await source.#db.read((from) => copyThread(from, id, sql, plan.id, revision));
    });
  }

  /** False if it was here already. */
  takeChat(source: StoreCopier, session: Session): Promise<boolean> {
    const { id } = session;
    return this.#db.write(async (sql) => {
      if (await sql.selectFrom("sessions").select("id").where("id", "=", id).executeTakeFirst()) return false;
      const row = await source.#db.read((from) =>
        from.selectFrom("sessions").selectAll().where("id", "=", id).executeTakeFirstOrThrow(),
      );
      const state = JSON.stringify({ ...JSON.parse(row.state), place: session.place });
      await sql
        .insertInto("sessions")
        .values({ ...row, state })
        .execute();
      await source.#copyParts(id, sql, id);
      await announce(sql, { type: "session", id, revision: row.revision });
      return true;
    });
  }

  async #copyParts(id: string, into: Sql, as: string): Promise<void> {
    for (const [table, [owner, ...order]] of Object.entries(PARTS)) {
      const rowsAtOnce = table === "artifacts" ? 1 : ROWS_PER_STATEMENT; // one can have megabytes
      for (let offset = 0; ; offset += rowsAtOnce) {
        const page = raw<object>`select * from ${raw.table(table)} where ${raw.ref(owner)} = ${id}
          order by ${raw.join(order.map((column) => raw.ref(column)))} limit ${rowsAtOnce} offset ${offset}`;
        const { rows } = await this.#db.read((sql) => page.execute(sql));
        if (rows.length === 0) break;
        const renamed = rows.map((row) => ({ ...row, [owner]: as }));
        await into
          .insertInto(table as keyof Tables)
          .values(renamed)
          .execute();
      }
    }
  }
}
