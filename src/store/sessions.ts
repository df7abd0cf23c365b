// Reads sessions, and commits commands to them: each is decided by the core and written in one transaction.

import { createHash } from "node:crypto";
import { checkEpoch, decideSession, endIfHolderGone, type SessionCommand } from "../core/chat/decide.ts";
import { needsWorker, noSession, type Session } from "../core/chat/state.ts";
import { Failure } from "../core/errors.ts";
import { type Chunk, insertChunks } from "./chunk-rows.ts";
import type { Database, Sql } from "./database.ts";
import { announce } from "./feed.ts";
import type { Holders } from "./holders.ts";

export interface StoredSession {
  session: Session;
  revision: number;
}

/** Writes what must be stored with a change to the session `id`, or not at all. */
export type AlongsideSession = (sql: Sql, id: string) => Promise<void>;

export interface Image {
  mimeType: string;
  /** Base64. */
  data: string;
}

export function imageId({ mimeType, data }: Image): string {
  return createHash("sha256").update(mimeType).update(data).digest("hex").slice(0, 32);
}

export class Sessions {
  readonly #db: Database;
  readonly #holders: Holders;

  constructor(db: Database, holders: Holders) {
    this.#db = db;
    this.#holders = holders;
  }

  /** It takes the place of a deleted one with its id, as when an attached session claims a goal again. */
  create(
    given: Omit<Session, "createdAt" | "turns" | "conversation" | "lease" | "epoch">,
    alongside?: AlongsideSession,
  ): Promise<StoredSession> {
    return this.#db.write(async (sql, createdAt) => {
      const session = { ...given, createdAt, turns: [], conversation: null, lease: null, epoch: 0 };
      const { id } = session;
      const old = await sql
        .deleteFrom("sessions")
        .where("id", "=", id)
        .where("deleted", "=", 1)
        .returning("revision")
        .executeTakeFirst();
      const revision = (old?.revision ?? 0) + 1;
      const row = { id, created_at: createdAt, revision, busy: 0, deleted: 0, state: JSON.stringify(session) };
      await sql.insertInto("sessions").values(row).execute();
      await alongside?.(sql, id);
      await announce(sql, { type: "session", id, revision });
      return { session, revision };
    });
  }

  /** Newest first. With `busy`, those that have work for a worker. Without, all that are not deleted. */
  async ids({ busy }: { busy: boolean }): Promise<string[]> {
    const rows = await this.#db.read((sql) =>
      sql
        .selectFrom("sessions")
        .select("id")
        .where(busy ? "busy" : "deleted", "=", busy ? 1 : 0)
        .orderBy("created_at", "desc")
        .orderBy("id", "desc")
        .execute(),
    );
    return rows.map(({ id }) => id);
  }

  /** Also one that is deleted, so that an id which was listed a moment ago can always be read. */
  read(id: string): Promise<StoredSession> {
    return this.#db.read((sql, now) => this.#current(sql, id, now));
  }

  /** For the user, to whom a deleted session is none. */
  async readUndeleted(id: string): Promise<StoredSession> {
    const stored = await this.read(id);
    if (stored.session.deleted) throw noSession(id);
    return stored;
  }

  /** `images` are stored only if the command is taken. */
  commit(id: string, command: SessionCommand, images: readonly Image[] = []): Promise<StoredSession> {
    return this.#db.write(
      async (sql, now) => {
        const before = await this.#current(sql, id, now);
        const session = decideSession(before.session, command, await this.#isHeld(sql, before.session, now), now);
        if (session === before.session) return before;
        const revision = before.revision + 1;
        const [busy, deleted] = [Number(needsWorker(session)), session.deleted ? 1 : 0];
        await sql
          .updateTable("sessions")
          .set({ revision, busy, deleted, state: JSON.stringify(session) })
          .where("id", "=", id)
          .execute();
        if (command.type === "delete") {
          await sql.deleteFrom("transcripts").where("plan_id", "=", id).execute();
          await sql.deleteFrom("images").where("session_id", "=", id).execute();
        }
        for (const image of images) {
          await sql
            .insertInto("images")
            .values({ session_id: id, id: imageId(image), type: image.mimeType, data: image.data })
            .onConflict((conflict) => conflict.doNothing())
            .execute();
        }
        await announce(sql, { type: "session", id, revision });
        return { session, revision };
      },
      { name: `session ${id}` },
    );
  }

  append(id: string, epoch: number, turn: string, chunks: readonly Chunk[]): Promise<void> {
    return this.#db.write(
      async (sql, at) => {
        const { session } = await load(sql, id);
        checkEpoch(session, epoch);
        if (session.deleted) return; // its turn is being stopped
        await insertChunks(sql, { plan_id: id, edition: 1, goal_id: null, turn, at }, chunks);
      },
      { name: `session ${id}` },
    );
  }

  async image(session: string, id: string): Promise<Image> {
    const image = await this.#db.read((sql) =>
      sql
        .selectFrom("images")
        .select(["type as mimeType", "data"])
        .where("session_id", "=", session)
        .where("id", "=", id)
        .executeTakeFirst(),
    );
    if (!image) throw new Failure("NOT_FOUND", `Session ${session} has no image ${id}.`);
    return image;
  }

  /**
   * A holder that is gone for good has ended its turn, and that counts as a revision. One whose heartbeat is only late
   * may come back, so its turn runs until a commit says otherwise.
   */
  async #current(sql: Sql, id: string, now: number): Promise<StoredSession> {
    const stored = await load(sql, id);
    const holderMayLive = await this.#isHeld(sql, stored.session, Number.NEGATIVE_INFINITY);
    const session = endIfHolderGone(stored.session, holderMayLive, now);
    return session === stored.session ? stored : { session, revision: stored.revision + 1 };
  }

  async #isHeld(sql: Sql, { lease }: Session, now: number): Promise<boolean> {
    return lease !== null && this.#holders.isLive(sql, lease.holder, now);
  }
}

async function load(sql: Sql, id: string): Promise<StoredSession> {
  const row = await sql.selectFrom("sessions").select(["revision", "state"]).where("id", "=", id).executeTakeFirst();
  if (!row) throw noSession(id);
  return { session: JSON.parse(row.state), revision: row.revision };
}
