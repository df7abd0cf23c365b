import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { until } from "../support/world.ts";
import { startPostgres } from "./postgres.mjs";
import { briefOf, team } from "./team.ts";
import { wireTo } from "./wire.ts";

const [PLANS, GOALS] = [8, 25];

/** Looks seldom, since each look is a connection and the workers need the cores. */
function eventually(probe) {
  return until(() => sleep(500).then(probe));
}

test("four workers land 200 goals once each, through kills, freezes, a cut and a restart of the database", {
  timeout: 1_800_000,
}, async () => {
  const server = await startPostgres();
  onTestFinished(server.remove);
  const w = await team({
    server: server.url,
    limits: { leaseSeconds: 6 },
    owner: async (t) => {
      // While the test has a fault in store for this machine, its turn stays open.
      const machine = t.cwd.split("/").at(-4);
      t.write(t.goal, t.env.STEADYHAND_SESSION);
      if (t.has(`${t.control}/hold-${machine}`)) await t.gate(t.read(`${t.control}/hold-${machine}`));
    },
  });
  const wire = await wireTo(w.url);
  for (let n = 0; n < PLANS; n++) await w.queue(briefOf(`Plan ${n}`, GOALS, n % 4 === 0 ? "" : "After: none\n\n"));
  const start = (n) => w.machine(`m${n}`).worker({ env: { STEADYHAND_DATABASE_URL: n === 3 ? wire.url : w.url } });
  const workers = await Promise.all([0, 1, 2, 3].map(start));

  const count = async (kind) => (await w.sql("select count(*)::int from ledger where kind = $1", [kind]))[0].count;
  const afterMore = async (goals) => {
    const wanted = Math.min((await count("goal.landed")) + goals, PLANS * GOALS);
    await eventually(async () => (await count("goal.landed")) >= wanted);
  };
  /** Does `harm` in the middle of a turn on that machine, and waits until another has taken its goal. */
  async function inTurn(n, name, harm) {
    writeFileSync(join(w.control, `hold-m${n}`), name);
    await w.reached(name);
    const moves = await count("lease.takeover");
    harm();
    w.open(name);
    await eventually(async () => (await count("lease.takeover")) > moves);
  }
  const kill = async (n) => {
    workers[n].child.kill("SIGKILL");
    await workers[n].result;
    workers[n] = await start(n);
  };

  for (const round of [0, 1]) {
    await afterMore(5);
    await inTurn(round, `freeze${round}`, () => workers[round].child.kill("SIGSTOP"));
    await afterMore(3);
    workers[round].child.kill("SIGCONT");
    await afterMore(5);
    await inTurn(2, `kill${round}`, () => workers[2].child.kill("SIGKILL"));
    await kill(2);
    await afterMore(5);
    await inTurn(3, `cut${round}`, wire.cut);
    await afterMore(3);
    wire.mend();
    await afterMore(5);
    await server.stop();
    if (round === 1) await until(() => workers[0].seen.stdout.includes("Waiting for the store"));
    await server.start();
    // And wherever they happen to be.
    for (const n of [0, 1, 2, 3]) {
      await afterMore(2);
      workers[n].child.kill("SIGSTOP");
      await kill((n + 1) % 4);
      await afterMore(2);
      workers[n].child.kill("SIGCONT");
    }
  }
  await eventually(async () => (await count("plan.done")) + (await count("plan.halted")) >= PLANS);
  expect(await w.entries("plan.halted")).toEqual([]);

  const landed = await w.entries("goal.landed");
  const turns = await w.entries("turn.%");
  expect(new Set(landed.map(({ plan_id, goal_id }) => `${plan_id} ${goal_id}`)).size).toBe(PLANS * GOALS);
  expect(landed).toHaveLength(PLANS * GOALS);
  for (let n = 0; n < PLANS; n++) {
    const { id, base, branch, status } = await w.status(`plan-${n}`);
    const own = landed.filter(({ plan_id }) => plan_id === id).sort((a, b) => a.revision - b.revision);
    const line = [base, ...own.map(({ data }) => data.commit)];
    expect([status, ...w.atOrigin("rev-list", "--reverse", branch).split("\n")]).toEqual(["done", ...line]);
    // Every move of the branch was forwards, to a commit that had landed.
    const moves = w
      .atOrigin("reflog", "--format=%H", branch)
      .split("\n")
      .reverse()
      .map((commit) => line.indexOf(commit));
    expect(moves).toEqual([...new Set(moves)].filter((index) => index >= 0).sort((a, b) => a - b));
    // What landed is the work of the goal's last owner, and never of one that was replaced.
    for (const { goal_id } of own) {
      const last = turns.findLast((turn) => turn.plan_id === id && turn.goal_id === goal_id);
      expect(w.atOrigin("show", `${branch}:${goal_id}`), `${id} ${goal_id}`).toBe(last.data.session);
    }
  }
  // Each turn ended once, and its session wrote nothing after that.
  const ends = turns.filter(({ kind }) => kind !== "turn.started");
  expect(ends).toHaveLength(turns.length / 2);
  const lastWords = await w.sql("select session, max(at) as at from transcripts group by session");
  const late = lastWords.filter(
    ({ session, at }) => Number(at) > ends.findLast(({ data }) => data.session === session).at,
  );
  expect(late).toEqual([]);
  expect(new Set(w.turns().map(w.machineOf)).size).toBe(4);
  expect(await count("lease.takeover")).toBeGreaterThanOrEqual(6);
});
