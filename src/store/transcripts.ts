// What was said in each session. It goes past the core and the ledger, but is fenced like every holder's write.

import type { Fence } from "../core/commands.ts";
import type { Database, Sql } from "./database.ts";
import { nextPosition } from "./evidence.ts";
import type { Plans } from "./plans.ts";

export interface Chunk {
  session: string;
  role: string;
  kind: "prompt" | "text" | "thought" | "tool" | "output";
  text: string;
}

export interface StoredChunk extends Chunk {
  position: number;
  goal: string | null;
  at: number;
}

/** A plan, from this edition on. */
type Editions = { id: string; edition: number };

const PAGE = 100;

export class Transcripts {
  readonly #db: Database;
  readonly #plans: Plans;

  constructor(db: Database, plans: Plans) {
    this.#db = db;
    this.#plans = plans;
  }

  append(plan: string, fence: Fence, chunks: readonly Chunk[]): Promise<void> {
    return this.#plans.fenced(plan, fence, async (sql, at, { edition }) => {
      let position = await nextPosition(sql, "transcripts", plan);
      for (const chunk of chunks) {
        await sql
          .insertInto("transcripts")
          .values({ plan_id: plan, position: position++, edition, goal_id: fence.goal, at, ...chunk })
          .execute();
      }
    });
  }

  /** A plan's chunks in order: those of one goal or, with none, all. */
  async *read(plan: Editions, goal: string | null, from = 0): AsyncGenerator<StoredChunk> {
    for (let after = from; ; ) {
      const page = await this.#db.read((sql) =>
        select(sql, plan, goal).where("position", ">", after).orderBy("position").limit(PAGE).execute(),
      );
      yield* page as StoredChunk[];
      if (page.length < PAGE) return;
      after = page.at(-1)?.position ?? after;
    }
  }

  /** A goal's last few chunks, in order. */
  async tail(plan: Editions, goal: string, most: number): Promise<StoredChunk[]> {
    const rows = await this.#db.read((sql) =>
      select(sql, plan, goal).orderBy("position", "desc").limit(most).execute(),
    );
    return rows.reverse() as StoredChunk[];
  }
}

function select(sql: Sql, { id, edition }: Editions, goal: string | null) {
  return sql
    .selectFrom("transcripts")
    .select(["position", "goal_id as goal", "session", "role", "at", "kind", "text"])
    .where("plan_id", "=", id)
    .where("edition", ">=", edition)
    .$if(goal !== null, (query) => query.where("goal_id", "=", goal));
}
