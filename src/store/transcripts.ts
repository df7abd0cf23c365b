// What was said in each session. It goes past the core and the ledger, but is fenced like every holder's write.

import type { SelectQueryBuilder } from "kysely";
import type { Fence } from "../core/plan/commands.ts";
import { type Chunk, insertChunks } from "./chunk-rows.ts";
import type { Database, Sql, Tables } from "./database.ts";
import type { Plans } from "./plans.ts";

export type { Chunk };

export interface StoredChunk extends Chunk {
  position: number;
  goal: string | null;
  /** In a session that the user talks to, the turn that this answers. */
  turn: string | null;
  at: number;
}

export interface PageRequest {
  goal: string | null;
  role?: string;
  kind?: Chunk["kind"] | Chunk["kind"][];
  /** With `after`, the page starts there. Otherwise it ends at `before`, or at the end. */
  after?: number;
  before?: number;
}

/** A plan, from this edition on. A session has only edition 1. */
type Editions = { id: string; edition: number };

const PAGE = 100;
/** In characters, so that a reader's page costs the same however much an agent prints. */
const LONGEST_PAGE = 200_000;
/** What a chunk's other members count for in a page. */
const CHUNK_OVERHEAD = 200;

export class Transcripts {
  readonly #db: Database;
  readonly #plans: Plans;

  constructor(db: Database, plans: Plans) {
    this.#db = db;
    this.#plans = plans;
  }

  append(plan: string, fence: Fence, chunks: readonly Chunk[]): Promise<void> {
    return this.#plans.fenced(plan, fence, (sql, at, { edition }) =>
      insertChunks(sql, { plan_id: plan, edition, goal_id: fence.goal, turn: null, at }, chunks),
    );
  }

  /** The chunks of one batch. */
  between(id: string, after: number, through: number): Promise<StoredChunk[]> {
    return this.#db.read((sql) =>
      select(sql, { id, edition: 1 }, null)
        .where("position", ">", after)
        .where("position", "<=", through)
        .orderBy("position")
        .execute()
        .then((rows) => rows.map(chunkOf)),
    );
  }

  /** In order. `more` says that there are others in the direction of reading. */
  page(
    plan: Editions,
    { goal, role, kind, after, before }: PageRequest,
  ): Promise<{ items: StoredChunk[]; more: boolean }> {
    const forwards = after !== undefined;
    return this.#db.read(async (sql) => {
      const items: StoredChunk[] = [];
      let [from, to, size] = [after ?? 0, before ?? Number.MAX_SAFE_INTEGER, 0];
      // A few rows first, since each may be long.
      for (let limit = 16; ; limit = Math.min(limit * 2, PAGE)) {
        const rows = await select(sql, plan, goal)
          .$if(role !== undefined, (query) => query.where("role", "=", role ?? ""))
          .$if(kind !== undefined, (query) => query.where("kind", "in", [kind ?? []].flat()))
          .where("position", ">", from)
          .where("position", "<", to)
          .orderBy("position", forwards ? "asc" : "desc")
          .limit(limit)
          .execute();
        for (const row of rows) {
          if (size >= LONGEST_PAGE) return { items: forwards ? items : items.reverse(), more: true };
          items.push(chunkOf(row));
          size += row.text.length + CHUNK_OVERHEAD;
          if (forwards) from = row.position;
          else to = row.position;
        }
        if (rows.length < limit) return { items: forwards ? items : items.reverse(), more: false };
      }
    });
  }

  /** A plan's chunks in order: those of one goal or, with none, all. */
  async *read(plan: Editions, goal: string | null, from = 0): AsyncGenerator<StoredChunk> {
    for (let after = from; ; ) {
      const page = await this.#db.read((sql) =>
        select(sql, plan, goal).where("position", ">", after).orderBy("position").limit(PAGE).execute(),
      );
      yield* page.map(chunkOf);
      if (page.length < PAGE) return;
      after = page.at(-1)?.position ?? after;
    }
  }

  /** A goal's last few chunks, in order. */
  async tail(plan: Editions, goal: string, most: number): Promise<StoredChunk[]> {
    const rows = await this.#db.read((sql) =>
      select(sql, plan, goal).orderBy("position", "desc").limit(most).execute(),
    );
    return rows.reverse().map(chunkOf);
  }
}

type Row = Omit<StoredChunk, "ref"> & { ref: string | null };

function chunkOf({ ref, ...chunk }: Row): StoredChunk {
  return ref === null ? chunk : { ...chunk, ref };
}

function select(
  sql: Sql,
  { id, edition }: Editions,
  goal: string | null,
): SelectQueryBuilder<Tables, "transcripts", Row> {
  return sql
    .selectFrom("transcripts")
    .select(["position", "goal_id as goal", "turn", "session", "role", "at", "kind", "text", "ref"])
    .where("plan_id", "=", id)
    .where("edition", ">=", edition)
    .$if(goal !== null, (query) => query.where("goal_id", "=", goal))
    .$castTo<Row>();
}
