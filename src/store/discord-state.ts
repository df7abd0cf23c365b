// What Discord has been told, and what has been read from it. Only the holder of the door's lock can write here.

import { Failure } from "../core/errors.ts";
import type { Database, Sql, Tables } from "./database.ts";

export const DISCORD_LOCK = "discord";

/** The name of the record that says how the last try to connect went, or why that connection ended. */
export const CONNECTION = "connection";
export type Connection = { holder: string; bot: string } | { fault: string };

const OVER = ["done", "cancelled"];

export class DiscordState {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Who has the lock, alive or not. */
  speaker(): Promise<string | null> {
    return this.#db.read(speakerIn);
  }

  requireSpeaker(holder: string): Promise<void> {
    return this.#db.read((sql) => fence(sql, holder));
  }

  record<T>(name: string): Promise<T | null> {
    return this.#db.read(async (sql) => {
      const row = await sql.selectFrom("discord_records").select("state").where("name", "=", name).executeTakeFirst();
      return row ? JSON.parse(row.state) : null;
    });
  }

  async keep(holder: string, name: string, value: unknown): Promise<void> {
    const state = JSON.stringify(value);
    await this.#db.write(async (sql) => {
      await fence(sql, holder);
      await sql
        .insertInto("discord_records")
        .values({ name, state })
        .onConflict((conflict) => conflict.column("name").doUpdateSet({ state }))
        .execute();
    });
  }

  async mark(holder: string, plan: string, values: Partial<Omit<Tables["discord_threads"], "plan_id">>): Promise<void> {
    await this.#db.write(async (sql) => {
      await fence(sql, holder);
      await sql
        .insertInto("discord_threads")
        .values({ plan_id: plan, room: null, thread: null, settled: 0, ...values })
        .onConflict((conflict) => conflict.column("plan_id").doUpdateSet(values))
        .execute();
    });
  }

  /** The plan of each thread. */
  async threads(): Promise<Map<string, string>> {
    const rows = await this.#db.read((sql) => sql.selectFrom("discord_threads").selectAll().execute());
    return new Map(rows.flatMap(({ thread, plan_id }) => (thread === null ? [] : [[thread, plan_id] as const])));
  }

  /** The plans that go on, or of which something is left to say, oldest first. */
  async unsettled(): Promise<string[]> {
    const rows = await this.#db.read((sql) =>
      sql
        .selectFrom("plans")
        .leftJoin("discord_threads", "plan_id", "id")
        .select("id")
        .where((is) => is.or([is("settled", "is", null), is("settled", "<", is.ref("revision"))]))
        .orderBy("created_at")
        .execute(),
    );
    return rows.map(({ id }) => id);
  }

  /** The plans that have a thread in a room, newest first: every one that goes on, then the last few that are over. */
  plansIn(room: string, over: number): Promise<{ id: string; thread: string | null }[]> {
    return this.#db.read(async (sql) => {
      const all = sql
        .selectFrom("plans")
        .innerJoin("discord_threads", "plan_id", "id")
        .select(["id", "thread"])
        .where("room", "=", room)
        .orderBy("created_at", "desc");
      return [
        ...(await all.where("phase", "not in", OVER).execute()),
        ...(await all.where("phase", "in", OVER).limit(over).execute()),
      ];
    });
  }

  async hasCommitted(plan: string, key: string): Promise<boolean> {
    const row = await this.#db.read((sql) =>
      sql
        .selectFrom("command_keys")
        .select("revision")
        .where("plan_id", "=", plan)
        .where("key", "=", key)
        .executeTakeFirst(),
    );
    return row !== undefined;
  }

  /**
   * The last thing that an agent said in the turn that ended at `endedAt`: its text between two calls of a tool, or after
   * the last. The session may have had other turns since.
   */
  lastWords(plan: string, goal: string, session: string, endedAt: number): Promise<string> {
    return this.#db.read(async (sql) => {
      const chunks = sql
        .selectFrom("transcripts")
        .select(["position", "text"])
        .where("plan_id", "=", plan)
        .where("goal_id", "=", goal)
        .where("session", "=", session);
      const newest = chunks.where("at", "<=", endedAt).orderBy("position", "desc").limit(1);
      const last = await newest.where("kind", "in", ["text", "prompt"]).executeTakeFirst();
      if (!last) return "";
      const before = await newest
        .where("kind", "in", ["tool", "prompt"])
        .where("position", "<=", last.position)
        .executeTakeFirst();
      const said = await chunks
        .where("kind", "=", "text")
        .where("position", ">", before?.position ?? 0)
        .where("position", "<=", last.position)
        .orderBy("position")
        .execute();
      return said.map(({ text }) => text).join("");
    });
  }
}

/** A record's kind, the plan that it is about, and the rest of its name. */
const OF_PLAN = /^(thread|progress|starter) (\S+)(.*)$/;

/**
 * Gives a plan that comes from another store its thread there, and the rooms' records where this store has none. A plan
 * that had no thread counts as told, so that its history is not news here.
 */
export async function copyThread(from: Sql, id: string, into: Sql, as: string, revision: number): Promise<void> {
  const all = await from.selectFrom("discord_records").selectAll().where("name", "!=", CONNECTION).execute();
  const records = all.flatMap(({ name, state }) => {
    const [, kind, plan, rest] = OF_PLAN.exec(name) ?? [];
    if (plan === undefined) return { name, state };
    return plan === id ? { name: `${kind} ${as}${rest}`, state } : [];
  });
  for (const record of [...records, { name: `thread ${as}`, state: JSON.stringify({ revision }) }]) {
    await into
      .insertInto("discord_records")
      .values(record)
      .onConflict((conflict) => conflict.column("name").doNothing())
      .execute();
  }
  const thread = await from.selectFrom("discord_threads").selectAll().where("plan_id", "=", id).executeTakeFirst();
  if (thread) {
    await into
      .insertInto("discord_threads")
      .values({ ...thread, plan_id: as })
      .execute();
  }
}

async function speakerIn(sql: Sql): Promise<string | null> {
  const lock = await sql.selectFrom("locks").select("holder").where("name", "=", DISCORD_LOCK).executeTakeFirst();
  return lock?.holder ?? null;
}

async function fence(sql: Sql, holder: string): Promise<void> {
  if ((await speakerIn(sql)) !== holder) throw new Failure("LEASE_LOST", "Another `serve` speaks to Discord now.");
}
