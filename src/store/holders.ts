// The processes that hold leases, and whether each is alive.

import { randomBytes } from "node:crypto";
import { processSpace, ranHere } from "../system/machine.ts";
import { processTable } from "../system/process-table.ts";
import type { Database, Sql } from "./database.ts";

export interface Holder {
  id: string;
  machine: string;
  pid: number;
  started: string;
}

/** True only with proof. A process on another machine, or a frozen one, is not dead. */
export type IsDead = (holder: Holder) => boolean;

export const isDeadHere: IsDead = ({ machine, pid, started }) =>
  ranHere(machine, started) && processTable.find(pid)?.started !== started;

export function thisProcessAs(id: string = randomBytes(4).toString("hex")): Holder {
  return { id, machine: processSpace(), pid: process.pid, started: processTable.find(process.pid)?.started ?? "" };
}

/** It is no process of ours, so it is never proven dead: only its time runs out. */
export function attachedSession(id: string): Holder {
  return { id, machine: "", pid: 0, started: "" };
}

export class Holders {
  readonly #db: Database;
  readonly #isDead: IsDead;

  constructor(db: Database, isDead: IsDead) {
    this.#db = db;
    this.#isDead = isDead;
  }

  /** Says that this holder is alive for `seconds` more. It gives back no lease that another has taken meanwhile. */
  async beat(holder: Holder, seconds: number): Promise<void> {
    await this.#db.write((sql, now) => this.beatIn(sql, now, holder, seconds), { name: `holder ${holder.id}` });
  }

  async beatIn(sql: Sql, now: number, holder: Holder, seconds: number): Promise<void> {
    const expiry = { expires_at: now + seconds * 1000 };
    await sql
      .insertInto("holders")
      .values({ ...holder, ...expiry })
      .onConflict((conflict) => conflict.column("id").doUpdateSet(expiry))
      .execute();
  }

  lives(id: string): Promise<boolean> {
    return this.#db.read((sql, now) => this.isLive(sql, id, now));
  }

  async isLive(sql: Sql, id: string, now: number): Promise<boolean> {
    return (await this.liveAmong(sql, [id], now)).length > 0;
  }

  /** In the order given. */
  async liveAmong(sql: Sql, ids: readonly string[], now: number): Promise<string[]> {
    if (ids.length === 0) return [];
    const rows = await sql.selectFrom("holders").selectAll().where("id", "in", ids).execute();
    const live = new Set(rows.filter((row) => row.expires_at > now && !this.#isDead(row)).map(({ id }) => id));
    return ids.filter((id) => live.has(id));
  }

  /** It has not left and is not proven dead, whether or not its time has run out. */
  mayLive(id: string): Promise<boolean> {
    return this.#db.read((sql) => this.isLive(sql, id, Number.NEGATIVE_INFINITY));
  }

  /** Holders that died without leaving, so that what they started may still be running. */
  async dead(): Promise<string[]> {
    const all = await this.#db.read((sql) => sql.selectFrom("holders").selectAll().execute());
    return all.filter(this.#isDead).map(({ id }) => id);
  }

  async forget(id: string): Promise<void> {
    await this.#db.write(async (sql) => {
      await sql.deleteFrom("holders").where("id", "=", id).execute();
      await sql.deleteFrom("locks").where("holder", "=", id).execute();
    });
  }

  /** A lock that lapses with its holder's life. A kernel lock would stay with one that is frozen. */
  tryLock(name: string, holder: string): Promise<boolean> {
    return this.#db.write((sql, now) => this.lockIn(sql, now, name, holder), { name: `lock ${name}` });
  }

  async lockIn(sql: Sql, now: number, name: string, holder: string): Promise<boolean> {
    const held = await sql.selectFrom("locks").select("holder").where("name", "=", name).executeTakeFirst();
    if (held && (await this.isLive(sql, held.holder, now))) return false;
    // Of two that found it free, only one may get it, whatever else their transactions have locked.
    const taken = await sql
      .insertInto("locks")
      .values({ name, holder })
      .onConflict((conflict) =>
        conflict
          .column("name")
          .doUpdateSet({ holder })
          .where("locks.holder", "=", held?.holder ?? ""),
      )
      .returning("name")
      .execute();
    return taken.length > 0;
  }

  async unlock(name: string, holder: string): Promise<void> {
    await this.#db.write(
      (sql) => sql.deleteFrom("locks").where("name", "=", name).where("holder", "=", holder).execute(),
      { name: `lock ${name}` },
    );
  }
}
