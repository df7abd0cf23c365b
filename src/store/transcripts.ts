// What was said in each session. It goes past the core and the ledger, but is fenced like every holder's write.

import type { SelectQueryBuilder } from "kysely";
import type { Fence } from "../core/plan/commands.ts";
import type { Database, Sql, Tables } from "./database.ts";
import { announce } from "./feed.ts";
import type { Plans } from "./plans.ts";
import { inParts, nextPosition } from "./rows.ts";

export interface Chunk {
  session: string;
  role: string;
  kind: "prompt" | "text" | "thought" | "tool" | "output";
  text: string;
}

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
  kind?: Chunk["kind"];
  /** With `after`, the page starts there. Otherwise it ends at `before`, or at the end. */
  after?: number;
  before?: number;
}

/** A plan, from this edition on. A session has only edition 1. */
type Editions = { id: string; edition: number };

const PAGE = 100;
/** Bounds on characters, so that a reader's page costs the same however much an agent prints. */
const LONGEST_CHUNK = 16_384;
const LONGEST_PAGE = 200_000;
/** What a chunk's other members count for in a page. */
const CHUNK_OVERHEAD = 200;

type SharedColumns = Pick<Tables["transcripts"], "plan_id" | "edition" | "goal_id" | "turn" | "at">;

export async function insertChunks(sql: Sql, shared: SharedColumns, chunks: readonly Chunk[]): Promise<void> {
  const { plan_id, edition, goal_id, turn, at } = shared;
  const after = (await nextPosition(sql, "transcripts", plan_id)) - 1;
  const rows: Tables["transcripts"][] = [];
  for (const { session, role, kind, text: whole } of chunks) {
    // Each tool chunk stands for one call, so a long title is cut and not continued.
    for (const text of pieces(whole).slice(0, kind === "tool" ? 1 : undefined)) {
      // Spelt out, since spreading two objects into each row costs more time and memory than inserting it.
      rows.push({ plan_id, edition, goal_id, turn, at, session, role, kind, text, position: after + rows.length + 1 });
    }
  }
  for (const part of inParts(rows)) await sql.insertInto("transcripts").values(part).execute();
  const through = after + rows.length;
  await announce(sql, { type: "chunks", id: plan_id, goal: goal_id, after, through });
}

function pieces(text: string): string[] {
  const all: string[] = [];
  for (let from = 0; from < text.length; ) {
    const cutsCharacter = (text.codePointAt(from + LONGEST_CHUNK - 1) ?? 0) > 0xffff;
    const to = from + LONGEST_CHUNK - Number(cutsCharacter);
    all.push(text.slice(from, to));
    from = to;
  }
  return all;
}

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
        .execute(),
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
          .$if(kind !== undefined, (query) => query.where("kind", "=", kind ?? "text"))
          .where("position", ">", from)
          .where("position", "<", to)
          .orderBy("position", forwards ? "asc" : "desc")
          .limit(limit)
          .execute();
        for (const row of rows) {
          if (size >= LONGEST_PAGE) return { items: forwards ? items : items.reverse(), more: true };
          items.push(row);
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
      yield* page;
      if (page.length < PAGE) return;
      after = page.at(-1)?.position ?? after;
    }
  }

  /** A goal's last few chunks, in order. */
  async tail(plan: Editions, goal: string, most: number): Promise<StoredChunk[]> {
    const rows = await this.#db.read((sql) =>
      select(sql, plan, goal).orderBy("position", "desc").limit(most).execute(),
    );
    return rows.reverse();
  }
}

function select(
  sql: Sql,
  { id, edition }: Editions,
  goal: string | null,
): SelectQueryBuilder<Tables, "transcripts", StoredChunk> {
  return sql
    .selectFrom("transcripts")
    .select(["position", "goal_id as goal", "turn", "session", "role", "at", "kind", "text"])
    .where("plan_id", "=", id)
    .where("edition", ">=", edition)
    .$if(goal !== null, (query) => query.where("goal_id", "=", goal))
    .$castTo<StoredChunk>();
}
