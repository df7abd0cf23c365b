import { writeFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { expect, inject, onTestFinished, test } from "vitest";
import { announce, Feed } from "../../src/store/feed.ts";
import { migrate } from "../../src/store/migrate.ts";
import { MIGRATIONS } from "../../src/store/migrations.ts";
import { openPostgresDatabase } from "../../src/store/postgres/postgres.ts";
import { until } from "../support/world.ts";
import { ask, createDatabase, PASSWORD } from "./postgres.mjs";
import { briefOf, team } from "./team.ts";
import { wireTo } from "./wire.ts";

async function connect(url) {
  const db = await openPostgresDatabase(url);
  onTestFinished(() => db.close());
  await migrate(db, MIGRATIONS);
  return db;
}

function gate() {
  const controls = {};
  controls.opened = new Promise((open) => Object.assign(controls, { open }));
  return controls;
}

const change = (id) => ({ type: "plan", id, revision: 1 });

test("the feed misses nothing when the transaction that began first commits last", async () => {
  const db = await connect(await createDatabase(inject("postgres")));
  const feed = new Feed(db);
  const [announced, release] = [gate(), gate()];
  const slow = db.write(
    async (sql) => {
      await announce(sql, change("slow"));
      announced.open();
      await release.opened;
    },
    { name: "slow" },
  );
  await announced.opened;
  await db.write((sql) => announce(sql, change("quick")), { name: "quick" });
  expect(await feed.after(0)).toEqual([{ position: 1, change: change("quick") }]);
  release.open();
  await slow;
  expect(await feed.after(1)).toEqual([{ position: 2, change: change("slow") }]);
});

test.each(["request", "answer"])("a commit whose %s is lost is made exactly once", async (lost) => {
  const url = await createDatabase(inject("postgres"));
  const wire = await wireTo(url);
  const db = await connect(wire.url);
  let runs = 0;
  wire.dropAt(/insert into receipts/, lost);
  const result = await db.write(async (sql) => {
    await announce(sql, change("once"));
    return ++runs;
  });
  expect([wire.armed, result]).toEqual([false, lost === "request" ? 2 : 1]);
  expect(await ask(url, "select count(*)::int from feed")).toEqual([{ count: 1 }]);
});

test("a listener hears other clients' commits, and is told to look again after its connection has dropped", async () => {
  const url = await createDatabase(inject("postgres"));
  const wire = await wireTo(url);
  const [listening, writing] = [await connect(wire.url), await connect(url)];
  const heard = [];
  listening.server.listen((news) => heard.push(news));
  await until(() => heard.length === 1);
  wire.cut();
  wire.mend();
  await until(() => heard.length === 2);
  await writing.write((sql) => announce(sql, change("new")));
  await until(() => heard.length === 3);
  expect(heard).toEqual([null, null, change("new")]);
});

test("a client that stalls in a transaction loses its lock, and a claim does not wait for it", async () => {
  const w = await team();
  await w.queue(briefOf("One", 1));
  const db = await connect(w.url);
  const [locked, release] = [gate(), gate()];
  let runs = 0;
  const stalled = db.write(
    async (sql) => {
      if (++runs > 1) return;
      await announce(sql, change("stale"));
      locked.open();
      await release.opened;
    },
    { plan: "one" },
  );
  await locked.opened;
  await expect(db.write(async () => {}, { plan: "one", skipLocked: true })).rejects.toMatchObject({
    code: "LEASE_HELD",
  });
  expect((await w.cli("steer", "note", "Through.")).code).toBe(0);
  release.open();
  await stalled;
  expect(await w.sql("select * from feed where change like '%stale%'")).toEqual([]);
});

test("migrations wait for the advisory lock", async () => {
  const url = await createDatabase(inject("postgres"));
  const other = new pg.Client(url);
  await other.connect();
  await other.query("select pg_advisory_lock(hashtextextended('steadyhand migrations', 0))");
  const opening = connect(url);
  await until(async () => (await ask(url, "select from pg_locks where locktype = 'advisory' and not granted")).length);
  expect(await ask(url, "select from pg_tables where tablename = 'plans'")).toEqual([]);
  await other.end();
  expect(await (await opening).hasTable("plans")).toBe(true);
});

test("a worker that is too old for the schema refuses to start", async () => {
  const w = await team();
  await w.cli("list");
  await w.sql("insert into migrations values (999, 'later', '')");
  const { code, stderr } = await w.cli("worker");
  expect([code, stderr]).toEqual([1, expect.stringContaining("newer steadyhand")]);
});

test("a bad address is named without its password", async () => {
  const w = await team();
  const wire = await wireTo(w.url);
  wire.cut();
  const cases = {
    [w.url.replace(PASSWORD, "a-wrong-password")]: "BAD_CONFIG",
    [`${w.url.replace(`:${PASSWORD}`, "")}?password=x@a-wrong-password`]: "BAD_CONFIG",
    [w.url.replace(`steadyhand:${PASSWORD}`, "me@example:a-wrong-password")]: "BAD_CONFIG",
    [`${w.url}?sslrootcert=${w.root}/absent.pem`]: "BAD_CONFIG",
    [`${w.url}_absent`]: "BAD_CONFIG",
    [`${w.url}?sslmode=verify-full`]: "BAD_CONFIG",
    [w.url.replace("postgres:", "mysql:")]: "BAD_CONFIG",
    [wire.url]: "STORE_UNREACHABLE",
    [await createDatabase(inject("postgres"), "encoding 'LATIN1' template template0")]: "STORE_UNSUPPORTED",
  };
  for (const [url, code] of Object.entries(cases)) {
    const { json, stdout, stderr } = await w.start(["list", "--json"], { env: { STEADYHAND_DATABASE_URL: url } })
      .result;
    expect(json.error.code, url).toBe(code);
    expect(stdout + stderr).not.toMatch(/a-wrong-password|a-password-for/);
  }
});

test("a home may name its database in a file", async () => {
  const w = await team();
  await w.queue(briefOf("One", 1));
  writeFileSync(join(w.home, "database.url"), `${w.url}\n`);
  const { json } = await w.start(["status", "--json"], { env: { STEADYHAND_DATABASE_URL: "" } }).result;
  expect(json.id).toBe("one");
});
