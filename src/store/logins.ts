// Each login's capacity, shared by every plan and process, and the record of its primer.

import {
  type Admission,
  type AdmissionTerms,
  admit,
  applySignal,
  type Capacity,
  type LoginSignal,
  UNTRIED,
} from "../core/capacity/login.ts";
import { newsOfLogin } from "../notify/rules/notifications.ts";
import type { Database, Sql } from "./database.ts";
import { announce } from "./feed.ts";
import type { Holders } from "./holders.ts";
import { postNews } from "./outbox.ts";

export interface Priming {
  slot: string;
  at: number;
  /** "started" stays if its worker died. */
  outcome: "started" | "primed" | "skipped" | "failed";
  detail: string;
}

export class Logins {
  readonly #db: Database;
  readonly #holders: Holders;

  constructor(db: Database, holders: Holders) {
    this.#db = db;
    this.#holders = holders;
  }

  capacity(login: string): Promise<Capacity> {
    return this.#db.read((sql) => load(sql, login));
  }

  /** `termsAt` is given the store's time. */
  admission(login: string, termsAt: (now: number) => AdmissionTerms): Promise<Admission> {
    return this.#db.read(async (sql, now) => admit(await load(sql, login), termsAt(now), now));
  }

  /** As `admission`, but only one caller is told to try, until it calls `endTry` or dies. The others get "busy". */
  admit(
    login: string,
    holder: string,
    termsAt: (now: number) => AdmissionTerms,
  ): Promise<{ now: number; admission: Admission | { kind: "busy" } }> {
    return this.#db.write(async (sql, now) => {
      const admission = admit(await load(sql, login), termsAt(now), now);
      const busy = admission.kind === "try" && !(await this.#holders.lockIn(sql, now, `try ${login}`, holder));
      return { now, admission: busy ? { kind: "busy" } : admission };
    });
  }

  endTry(login: string, holder: string): Promise<void> {
    return this.#holders.unlock(`try ${login}`, holder);
  }

  record(login: string, signal: LoginSignal): Promise<void> {
    return this.#db.write((sql, now) => recordSignal(sql, now, login, signal));
  }

  /** True for the one caller that gets this slot. */
  async takeSlot(login: string, slot: string): Promise<boolean> {
    const taken = await this.#db.write((sql, at) =>
      sql
        .insertInto("primings")
        .values({ login, slot, at, outcome: "started", detail: "" })
        .onConflict((conflict) => conflict.doNothing())
        .returning("slot")
        .execute(),
    );
    return taken.length > 0;
  }

  async settleSlot(login: string, slot: string, result: Pick<Priming, "outcome" | "detail">): Promise<void> {
    await this.#db.write((sql) =>
      sql.updateTable("primings").set(result).where("login", "=", login).where("slot", "=", slot).execute(),
    );
  }

  /** Newest first. */
  primings(login: string, most: number): Promise<Priming[]> {
    return this.#db.read((sql) =>
      sql
        .selectFrom("primings")
        .select(["slot", "at", "outcome", "detail"])
        .where("login", "=", login)
        .orderBy("slot", "desc")
        .limit(most)
        .$castTo<Priming>()
        .execute(),
    );
  }
}

export async function recordSignal(sql: Sql, now: number, login: string, signal: LoginSignal): Promise<void> {
  const before = await load(sql, login);
  const after = applySignal(before, signal, now);
  const state = JSON.stringify(after);
  await sql
    .insertInto("capacity")
    .values({ login, state })
    .onConflict((conflict) => conflict.column("login").doUpdateSet({ state }))
    .execute();
  await postNews(sql, `login:${login}`, now, newsOfLogin(login, before, after, now), now);
  await announce(sql, { type: "agents" });
}

async function load(sql: Sql, login: string): Promise<Capacity> {
  const row = await sql.selectFrom("capacity").select("state").where("login", "=", login).executeTakeFirst();
  return row ? JSON.parse(row.state) : UNTRIED;
}
