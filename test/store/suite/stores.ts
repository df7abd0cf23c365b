// Stores on one new database, each like a process of its own, with a clock and deaths that the test controls.

import { expect } from "vitest";
import { Failure } from "../../../src/core/errors.ts";
import type { Fence } from "../../../src/core/plan/commands.ts";
import { createPlan } from "../../../src/core/plan/create.ts";
import { leaseOf } from "../../../src/core/plan/leases.ts";
import type { Database, Transaction } from "../../../src/store/database.ts";
import type { Holder } from "../../../src/store/holders.ts";
import { migrate } from "../../../src/store/migrate.ts";
import { MIGRATIONS } from "../../../src/store/migrations.ts";
import { type Store, storeOn } from "../../../src/store/store.ts";
import { type Given, newPlan, runOf } from "../../core/plans.ts";
import { newDatabase } from "./database.ts";

export const START = Date.UTC(2030, 0, 1);

export interface Site {
  store: Store;
  db: Database;
  /** The store's time. It moves only when the test moves it. */
  clock: { now: number };
  /** The holders that are proven dead. */
  dead: Set<string>;
  /** The same store, through another connection. */
  another(): Promise<Store>;
}

export async function newSite(): Promise<Site> {
  const database = await newDatabase();
  const clock = { now: START };
  const dead = new Set<string>();
  const onClock =
    <T>(work: Transaction<T>): Transaction<T> =>
    (sql) =>
      work(sql, clock.now);
  const connect = async (): Promise<Database> => {
    const real = await database.connect();
    return {
      server: real.server,
      hasTable: (name) => real.hasTable(name),
      migrating: (work) => real.migrating(work),
      close: () => real.close(),
      read: (work, ...rest) => real.read(onClock(work), ...rest),
      write: (work, ...rest) => real.write(onClock(work), ...rest),
    };
  };
  const open = (db: Database): Store => storeOn(db, ({ id }) => dead.has(id));
  const db = await connect();
  await migrate(db, MIGRATIONS);
  return { store: open(db), db, clock, dead, another: async () => open(await connect()) };
}

export const holder = (id: string): Holder => ({ id, machine: "machine", pid: 1, started: "1" });

export function create({ plans }: Store, given: Given = {}) {
  return plans.create((now) => createPlan(newPlan(given), now));
}

export const note = (text: string) => ({ type: "note", text, by: "user" }) as const;

/** Takes a lease of "plan" for a holder that is then alive for 30 s. */
export async function hold({ plans, holders }: Store, goal: string | null, id = "w1"): Promise<Fence> {
  await holders.beat(holder(id), 30);
  const { plan } = await plans.takeLease("plan", goal, id);
  return { goal, epoch: leaseOf(plan, goal)?.epoch ?? 0 };
}

/** Makes "plan" and takes it past its baseline, at revision 3. Returns the fence of w1, which drives it. */
export async function underWay(store: Store, given: Given = {}): Promise<Fence> {
  await create(store, given);
  const fence = await hold(store, null);
  await store.plans.commit("plan", { type: "baselined", run: runOf("base", ["suite"], true), fence });
  return fence;
}

/** What `attempt` is refused with, as "CODE: message". */
export async function refused(attempt: Promise<unknown>): Promise<string> {
  const error = await attempt.then(
    () => expect.unreachable("It was not refused."),
    (thrown: unknown) => thrown,
  );
  if (!(error instanceof Failure)) throw error;
  return `${error.code}: ${error.message}`;
}

export async function all<T>(items: AsyncIterable<T>): Promise<T[]> {
  const list: T[] = [];
  for await (const item of items) list.push(item);
  return list;
}

/** The whole numbers from `first` to `last`. */
export const range = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index);
