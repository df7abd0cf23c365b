// Notifications that are owed to the user: one row for each target, written with the change that caused it.

import type { UndeliveredView } from "../core/views/status.ts";
import { isToldOnce, type News, type Notification } from "../notify/rules/notifications.ts";
import { type DeliveryFailure, KEPT_MS, nextTry } from "../notify/rules/retries.ts";
import type { Database, Sql, Tables } from "./database.ts";

type Row = Tables["outbox"];

/** A store that is a file has only one home, however the machine or the folder is renamed. */
export const OWN_HOME = "";

export interface PendingNotification extends Omit<Row, "notification"> {
  notification: Notification;
}

/** With no target configured anywhere, nothing is written. */
export async function postNews(sql: Sql, source: string, revision: number, news: News, now: number): Promise<void> {
  const { raised, settled } = news;
  if (settled.length > 0) {
    await sql
      .deleteFrom("outbox")
      .where("source", "=", source)
      .where("topic", "in", settled)
      .where("state", "!=", "sent")
      .execute();
  }
  if (raised.length === 0) return;
  const targets = await sql.selectFrom("notify_targets").select("target").distinct().execute();
  if (targets.length === 0) return;
  const earlier = await sql.selectFrom("outbox").select(["target", "topic"]).where("source", "=", source).execute();
  const untried = { state: "owed", at: now, tries: 0, due_at: now, held_until: null, error: null } as const;
  for (const [position, { topic, notification }] of raised.entries()) {
    for (const { target } of targets) {
      if (earlier.some((row) => row.target === target && row.topic === topic)) continue;
      await sql
        .insertInto("outbox")
        .values({ ...untried, target, source, revision, position, topic, notification: JSON.stringify(notification) })
        .execute();
    }
  }
}

export class Outbox {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** A store that was moved to a server brings the targets of its own home along. */
  async targetsOf(home: string): Promise<string[]> {
    const rows = await this.#db.read((sql) =>
      sql.selectFrom("notify_targets").select("target").where("home", "in", [home, OWN_HOME]).execute(),
    );
    return rows.map(({ target }) => target);
  }

  /** From now on these targets of that home are owed what happens. One that no home has any more is owed nothing. */
  async subscribe(home: string, targets: string[]): Promise<void> {
    if (targets.length === 0 && (await this.targetsOf(home)).length === 0) return;
    await this.#db.write(async (sql) => {
      await sql.deleteFrom("notify_targets").where("home", "in", [home, OWN_HOME]).execute();
      for (const target of targets) await sql.insertInto("notify_targets").values({ home, target }).execute();
      await sql
        .deleteFrom("outbox")
        .where("target", "not in", sql.selectFrom("notify_targets").select("target"))
        .execute();
    });
  }

  /** All that has not arrived, oldest first, with the store's time. */
  unsent(): Promise<{ rows: PendingNotification[]; now: number }> {
    return this.#db.read(async (sql, now) => {
      const all = await sql
        .selectFrom("outbox")
        .selectAll()
        .where("state", "!=", "sent")
        .where("at", ">", now - KEPT_MS)
        .orderBy("at")
        .orderBy("source")
        .orderBy("revision")
        .orderBy("position")
        .orderBy("target")
        .execute();
      return { now, rows: all.map((row) => ({ ...row, notification: JSON.parse(row.notification) })) };
    });
  }

  /** A plan's, with those about logins; with no plan, all. */
  async undelivered(plan?: string): Promise<UndeliveredView[]> {
    const { rows, now } = await this.unsent();
    return rows
      .filter(({ notification }) => plan === undefined || (notification.plan ?? plan) === plan)
      .map((row) => viewOf(row, (row.state === "owed" && firstFor(rows, row.target)) || row, now));
  }

  /** It has arrived, or is no longer true. */
  async settle(row: PendingNotification): Promise<void> {
    await this.#db.write(async (sql, now) => {
      if (isToldOnce(row.notification)) await change(sql, row, { state: "sent" });
      else
        await sql
          .deleteFrom("outbox")
          .where((where) => where.and(keyOf(row)))
          .execute();
      await sql
        .deleteFrom("outbox")
        .where("at", "<=", now - KEPT_MS)
        .execute();
    });
  }

  /** Counts a try that failed. False if it was the last. */
  fail(row: PendingNotification, failure: DeliveryFailure): Promise<boolean> {
    return this.#db.write(async (sql, now) => {
      const tries = row.tries + 1;
      const due = nextTry(row.at, tries, failure, now);
      const next = due === null ? { state: "given_up" as const } : { due_at: due };
      await change(sql, row, { ...next, tries, error: failure.error, held_until: null });
      return due !== null;
    });
  }

  /** Says why it is not being tried, for those who look. */
  async note(row: PendingNotification, why: Partial<Pick<Row, "held_until" | "error">>): Promise<void> {
    await this.#db.write((sql) => change(sql, row, why));
  }

  /** Gives all that a target is owed a fresh start, also what was given up. */
  async revive(target: string): Promise<void> {
    await this.#db.write((sql, now) =>
      sql
        .updateTable("outbox")
        .set({ state: "owed", tries: 0, due_at: now, error: null })
        .where("target", "=", target)
        .where("state", "!=", "sent")
        .execute(),
    );
  }
}

/** The one that a target gets next. The others wait behind it. */
export function firstFor(rows: readonly PendingNotification[], target: string): PendingNotification | undefined {
  return rows.find((row) => row.target === target && row.state === "owed");
}

function keyOf({ source, revision, position, target }: PendingNotification): Partial<Row> {
  return { source, revision, position, target };
}

async function change(sql: Sql, row: PendingNotification, values: Partial<Row>): Promise<void> {
  await sql
    .updateTable("outbox")
    .set(values)
    .where((where) => where.and(keyOf(row)))
    .execute();
}

function viewOf(
  { target, notification, at, tries, state }: PendingNotification,
  first: PendingNotification,
  now: number,
): UndeliveredView {
  const held = first.held_until !== null && first.held_until > now ? first.held_until : null;
  const waiting = held ? "held" : first.error ? "failing" : "waiting";
  return {
    target,
    kind: notification.kind,
    at: new Date(at).toISOString(),
    state: state === "owed" ? waiting : "given_up",
    tries,
    error: first.error,
    nextTry: state === "owed" ? new Date(held ?? first.due_at).toISOString() : null,
  };
}
