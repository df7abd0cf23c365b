// Reads work items, and commits commands to them. What a command means for the item's plan is in the same transaction.

import { isDeepStrictEqual } from "node:util";
import { Failure } from "../core/errors.ts";
import type { ItemCommand } from "../core/items/commands.ts";
import { decideItem } from "../core/items/decide.ts";
import { isSettled } from "../core/items/next.ts";
import { createItem, type ItemState, type NewItem, type WorkItem } from "../core/items/state.ts";
import { decide } from "../core/plan/decide.ts";
import type { Plan } from "../core/plan/state.ts";
import { newsOfItem } from "../notify/rules/notifications.ts";
import { type Database, SHARED_LOCK, type Sql, type Tables } from "./database.ts";
import { announce } from "./feed.ts";
import type { Holders } from "./holders.ts";
import { postNews } from "./outbox.ts";
import { loadPlan, type StoredPlan, savePlan } from "./plan-rows.ts";

export interface ItemReading extends ItemState {
  /** The holder of its lease is alive. */
  followed: boolean;
  /** The store's time. */
  now: number;
  /** Its plan's. */
  revision: number;
}

type Row = Tables["items"];

export class Items {
  readonly #db: Database;
  readonly #holders: Holders;

  constructor(db: Database, holders: Holders) {
    this.#db = db;
    this.#holders = holders;
  }

  /** For an item that is not made together with its plan. Refused with WRONG_STATE if its id is taken. */
  create(made: NewItem): Promise<void> {
    return this.#db.write(async (sql, now) => insertItem(sql, now, made, (await planOf(sql, made.plan))?.plan ?? null));
  }

  /** With an earlier reading, only what has changed in its plan is read. */
  read(id: string, earlier?: ItemReading): Promise<ItemReading> {
    return this.#db.read(async (sql, now) => {
      const known = earlier?.plan && { plan: earlier.plan, revision: earlier.revision };
      return this.#reading(sql, now, await rowOf(sql, id), known && (await loadPlan(sql, known.plan.id, known)));
    });
  }

  /** The newest. */
  ofPlan(plan: string): Promise<ItemReading | undefined> {
    return this.#newest("plan_id", plan);
  }

  /** The newest. */
  ofIssue(key: string): Promise<ItemReading | undefined> {
    return this.#newest("issue", key);
  }

  /** Oldest first, and without their plans. */
  async list({ repo, unsettled = false }: { repo?: string; unsettled?: boolean } = {}): Promise<WorkItem[]> {
    const rows = await this.#db.read((sql) =>
      sql
        .selectFrom("items")
        .select("state")
        .$if(repo !== undefined, (query) => query.where("repo_id", "=", repo ?? ""))
        .$if(unsettled, (query) => query.where("settled", "=", 0))
        .orderBy("created_at")
        .orderBy("id")
        .execute(),
    );
    return rows.map(({ state }) => JSON.parse(state));
  }

  /** Refused with LEASE_HELD while another holder is alive. */
  takeLease(id: string, holder: string): Promise<ItemReading & { news: string[] }> {
    return this.#write(id, ({ followed }) => ({ type: "takeLease", holder, isHeld: followed }));
  }

  commit(id: string, command: Exclude<ItemCommand, { type: "takeLease" }>): Promise<ItemReading & { news: string[] }> {
    return this.#write(id, () => command);
  }

  async #write(
    id: string,
    commandFor: (before: ItemReading) => ItemCommand,
  ): Promise<ItemReading & { news: string[] }> {
    const { plan_id: planId } = await this.#db.read((sql) => rowOf(sql, id));
    const scope = planId === null ? SHARED_LOCK : { ...SHARED_LOCK, plan: planId };
    return this.#db.write(async (sql, now) => {
      const row = await rowOf(sql, id);
      let stored = await planOf(sql, planId);
      const before = await this.#reading(sql, now, row, stored);
      const { item, commands, news } = decideItem(before, commandFor(before), now);
      for (const command of commands)
        if (stored) stored = await savePlan(sql, stored, decide(stored.plan, command, now), now);
      const after = { item, plan: stored?.plan ?? null };
      if (!isDeepStrictEqual(item, before.item)) {
        const revision = row.revision + 1;
        const values = { revision, settled: Number(isSettled(after)), state: JSON.stringify(item) };
        await sql.updateTable("items").set(values).where("id", "=", id).execute();
        await postNews(sql, `item ${id}`, revision, newsOfItem(before.item, item, after.plan, now), now);
        // Doors show an item with its plan.
        if (stored) await announce(sql, { type: "plan", id: stored.plan.id, revision: stored.revision });
      }
      return { ...after, revision: stored?.revision ?? 0, followed: await this.#isFollowed(sql, now, item), now, news };
    }, scope);
  }

  #newest(column: "plan_id" | "issue", value: string): Promise<ItemReading | undefined> {
    return this.#db.read(async (sql, now) => {
      const rows = sql.selectFrom("items").selectAll().where(column, "=", value);
      const row = await rows.orderBy("created_at", "desc").orderBy("id", "desc").limit(1).executeTakeFirst();
      return row && this.#reading(sql, now, row);
    });
  }

  async #reading(sql: Sql, now: number, row: Row, known?: StoredPlan | null): Promise<ItemReading> {
    const item: WorkItem = JSON.parse(row.state);
    const stored = known ?? (await planOf(sql, item.plan));
    return { item, plan: null, revision: 0, ...stored, followed: await this.#isFollowed(sql, now, item), now };
  }

  async #isFollowed(sql: Sql, now: number, { lease }: WorkItem): Promise<boolean> {
    return lease !== null && this.#holders.isLive(sql, lease.holder, now);
  }
}

function rowOf(sql: Sql, id: string): Promise<Row> {
  return sql.selectFrom("items").selectAll().where("id", "=", id).executeTakeFirstOrThrow();
}

async function planOf(sql: Sql, id: string | null): Promise<StoredPlan | null> {
  return id === null ? null : loadPlan(sql, id, undefined);
}

function rowFor(item: WorkItem, plan: Plan | null): Row {
  const keys = { id: item.id, repo_id: item.repoId, issue: item.issue?.key ?? null, plan_id: item.plan };
  const settled = Number(isSettled({ item, plan }));
  return { ...keys, created_at: item.createdAt, settled, revision: 1, state: JSON.stringify(item) };
}

export async function insertItem(sql: Sql, now: number, made: NewItem, plan: Plan | null): Promise<void> {
  if (await sql.selectFrom("items").select("id").where("id", "=", made.id).executeTakeFirst()) {
    throw new Failure("WRONG_STATE", `Another process has just taken ${made.issue?.url ?? made.plan}.`);
  }
  const item = createItem(made, now);
  await sql.insertInto("items").values(rowFor(item, plan)).execute();
  await postNews(sql, `item ${item.id}`, 1, newsOfItem(undefined, item, plan, now), now);
}

/** Those of the plan `id`, which is `plan` in the other store. An issue that has an item there keeps that one. */
export async function copyItems(from: Sql, id: string, into: Sql, plan: Plan): Promise<void> {
  for (const { state } of await from.selectFrom("items").select("state").where("plan_id", "=", id).execute()) {
    const old: WorkItem = JSON.parse(state);
    const renamed = old.issue ? old.id : old.id.replace(id, plan.id);
    const item = { ...old, id: renamed, repoId: plan.repo.id, plan: plan.id, lease: null };
    await into
      .insertInto("items")
      .values(rowFor(item, plan))
      .onConflict((conflict) => conflict.column("id").doNothing())
      .execute();
  }
}
