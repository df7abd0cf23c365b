// Each repository's tips. One text is stored once, so no write can double a tip.

import { createHash } from "node:crypto";
import type { Tip } from "../core/goal/tips.ts";
import type { TipChanges } from "../core/plan/state.ts";
import type { Database, Sql, Tables } from "./database.ts";
import { announce } from "./feed.ts";

export class Tips {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Newest first. */
  async list(repo: string): Promise<Tip[]> {
    const rows = await this.#db.read((sql) =>
      sql.selectFrom("tips").selectAll().where("repo_id", "=", repo).orderBy("at", "desc").orderBy("id").execute(),
    );
    return rows.map(({ id, text, plan_id: plan, goal_id: goal, at }) => ({
      id,
      text,
      source: plan !== null && goal !== null ? { plan, goal } : null,
      at,
    }));
  }

  /** The ids of the repositories that have any. */
  async repositories(): Promise<string[]> {
    const rows = await this.#db.read((sql) => sql.selectFrom("tips").select("repo_id").distinct().execute());
    return rows.map(({ repo_id }) => repo_id);
  }

  /** Adds a tip of the user's, or makes an agent's tip with that text theirs. */
  add(repo: string, text: string): Promise<Tip> {
    return this.#db.write(async (sql, at) => {
      const tip = { id: idOf(text), text, source: null, at };
      await sql
        .insertInto("tips")
        .values(rowOf(repo, tip))
        .onConflict((conflict) => conflict.columns(["repo_id", "id"]).doUpdateSet({ plan_id: null, goal_id: null, at }))
        .execute();
      await announce(sql, { type: "tips" });
      return tip;
    });
  }

  remove(repo: string, id: string): Promise<void> {
    return this.#db.write(async (sql) => {
      await sql.deleteFrom("tips").where("repo_id", "=", repo).where("id", "=", id).execute();
      await announce(sql, { type: "tips" });
    });
  }

  /** Takes tips from another store. Those that are here already stay as they are. */
  take(repo: string, tips: readonly Tip[]): Promise<void> {
    return this.#db.write(async (sql) => {
      for (const tip of tips) {
        await sql
          .insertInto("tips")
          .values(rowOf(repo, tip))
          .onConflict((conflict) => conflict.doNothing())
          .execute();
      }
      await announce(sql, { type: "tips" });
    });
  }
}

/** Part of the transaction in which a goal lands. The user's own tips stay, and a tip that is given again counts as new. */
export async function applyTipChanges(
  sql: Sql,
  repo: string,
  source: NonNullable<Tip["source"]>,
  { added, wrong }: TipChanges,
  at: number,
): Promise<void> {
  for (const id of wrong) {
    await sql
      .deleteFrom("tips")
      .where("repo_id", "=", repo)
      .where("id", "=", id)
      .where("plan_id", "is not", null)
      .execute();
  }
  for (const text of added) {
    await sql
      .insertInto("tips")
      .values(rowOf(repo, { id: idOf(text), text, source, at }))
      .onConflict((conflict) => conflict.columns(["repo_id", "id"]).doUpdateSet({ at }))
      .execute();
  }
  await announce(sql, { type: "tips" });
}

function idOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 8);
}

function rowOf(repo: string, { id, text, source, at }: Tip): Tables["tips"] {
  return { repo_id: repo, id, text, plan_id: source?.plan ?? null, goal_id: source?.goal ?? null, at };
}
