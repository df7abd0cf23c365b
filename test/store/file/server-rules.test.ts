// What the store must ask of PostgreSQL, where SQLite would let anything pass. A file stands in for the server.

import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { QueryCreator, SqliteQueryCompiler } from "kysely";
import { expect, test } from "vitest";
import type { Database, Scope, Transaction } from "../../../src/store/database.ts";
import { migrate } from "../../../src/store/migrate.ts";
import { MIGRATIONS } from "../../../src/store/migrations.ts";
import { postNews } from "../../../src/store/outbox.ts";
import { IN_MEMORY, openSqliteDatabase } from "../../../src/store/sqlite.ts";
import { openStore, storeOn } from "../../../src/store/store.ts";
import { scratchFolder } from "../../system/support.ts";
import { create, refused } from "../suite/stores.ts";

/** Notes each write's lock and each query. */
async function onServer() {
  const file = await openSqliteDatabase(IN_MEMORY);
  const [scopes, queries]: [(Scope | undefined)[], { sql: string; parameters: readonly unknown[] }[]] = [[], []];
  const plugin = {
    transformQuery: ({ node, queryId }) => queries.push(new SqliteQueryCompiler().compileQuery(node, queryId)) && node,
    transformResult: async ({ result }) => result,
  };
  const noted =
    <T>(work: Transaction<T>): Transaction<T> =>
    (sql, now) => {
      const executor = sql.getExecutor().withPlugin(plugin);
      return work(Object.assign(new QueryCreator({ executor }), { getExecutor: () => executor }), now);
    };
  const db: Database = {
    ...file,
    server: { name: "server", listen: () => () => {} },
    read: (work) => file.read(noted(work)),
    write: (work, scope) => scopes.push(scope) && file.write(noted(work)),
  };
  await migrate(db, MIGRATIONS);
  const store = storeOn(db, () => false);
  return { db, store, scopes, queries, ...(await create(store)) };
}

test("artifacts and runs are written under their plan's lock, and an item under the shared one too", async () => {
  const { store, scopes } = await onServer();
  await store.items.create({ id: "with", repoId: "repo", remote: "origin", plan: "plan" });
  await store.items.create({ id: "without", repoId: "repo", remote: "origin", plan: null, refusal: "No." });
  scopes.length = 0;
  await store.artifacts.add("plan", { files: [], leftOut: [], leftOutCount: 0 }, new Map());
  await store.artifacts.remove("plan", 1, []);
  await store.runs.update("plan", 1, { ended: true });
  await store.items.takeLease("with", "w1");
  await store.items.takeLease("without", "w1");
  const [plan, shared] = [{ plan: "plan" }, { name: "store" }];
  expect(scopes).toStrictEqual([plan, plan, plan, { ...plan, ...shared }, shared]);
});

test("a server gets a table of receipts, and integers that hold a time", async () => {
  const { db, queries } = await onServer();
  const tables = queries.map(({ sql }) => sql).filter((sql) => /^create table (?!if not exists migrations)/.test(sql));
  expect([await db.hasTable("receipts"), tables.filter((sql) => /\binteger\b/.test(sql))]).toEqual([true, []]);
  expect(tables).toContainEqual(expect.stringMatching(/^create table plans .*revision bigint/s));
});

test("no query has an empty list, an `is` before a value, or a number that is none", async () => {
  const { db, store, plan, queries } = await onServer();
  await store.runs.running(await store.plans.read("plan"));
  await db.write((sql, now) => postNews(sql, "plan", 2, { raised: [], settled: [] }, now));
  await store.ledger.recent(plan, "G1", ["goal.tips"], 1);
  expect(await store.evidence.report("plan", "one")).toBeNull();
  const isInvalid = ({ sql, parameters }) => /\bin \(\)|\bis \?/.test(sql) || parameters.includes(Number.NaN);
  expect(queries.filter(isInvalid)).toEqual([]);
});

test("a plan that is moved is read page by page in the order of its keys, and its artifacts one at a time", async () => {
  const [{ store, plan, revision, queries }, shared] = [await onServer(), await onServer()];
  await shared.store.moves.takePlan(store.moves, "plan", { plan: { ...plan, id: "moved" }, revision });
  const pageOf = (table: string) => queries.find(({ sql }) => sql.startsWith(`select * from "${table}"`));
  expect(pageOf("ledger").sql).toContain('order by "revision", "position" limit');
  expect(pageOf("artifacts").parameters).toEqual(["plan", 1, 0]);
});

test("a home whose store is on a server is made private, and only if it is to be made", async () => {
  const home = join(scratchFolder(), "deep", "home");
  const open = (create: boolean) => refused(openStore(home, { create, url: "no database" }));
  expect([await open(false), existsSync(home)]).toEqual([expect.stringMatching(/^BAD_CONFIG/), false]);
  await open(true);
  expect(statSync(home).mode & 0o777).toBe(0o700);
});
