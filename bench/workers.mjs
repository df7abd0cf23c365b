// How many more goals a minute four workers finish than one, and how many commits a second their database takes.
// It starts a PostgreSQL of its own, which flushes every commit.
// Usage: node bench/workers.mjs

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { ask, createDatabase, startPostgres } from "../test/machines/postgres.mjs";
import { CLI, rig } from "./rig.mjs";
import { describeMachine } from "./timing.mjs";
import { briefOf, bundled, plainAgent, soleAgent } from "./work.mjs";

const [PLANS, GOALS, TURN_SECONDS, PARALLEL] = [4, 8, 10, 2];
const TARGET = 3.2;
const COMMIT_SECONDS = 10;

const server = await startPostgres();

/** A repository with an origin, and its plans queued in a database of their own. */
async function team() {
  const bench = rig(() => ({ parallel: PARALLEL, ...soleAgent(plainAgent(TURN_SECONDS)) }));
  const url = await createDatabase(server.url);
  bench.options.env.STEADYHAND_DATABASE_URL = url;
  bench.run("git", ["clone", "-q", "--bare", ".", "../origin.git"]);
  bench.run("git", ["remote", "add", "origin", "../origin.git"]);
  const brief = (n) => briefOf(GOALS, { title: `Plan ${n}`, independent: true });
  const queue = (_, n) => JSON.parse(bench.cli(["run", "-", "--detach", "--json"], brief(n)));
  return { ...bench, url, plans: Array.from({ length: PLANS }, queue).map(({ id }) => id) };
}

async function goalsAMinute(count) {
  const { root, home, options, url } = await team();
  const begun = Date.now();
  const workers = Array.from({ length: count }, (_, n) => {
    const own = join(root, `worker-${n}`);
    mkdirSync(own);
    copyFileSync(join(home, "config.json"), join(own, "config.json"));
    const env = { ...options.env, STEADYHAND_HOME: own };
    return spawn(process.execPath, [CLI, "worker"], { cwd: own, env, stdio: "ignore" });
  });
  while ((await ask(url, "select from plans where phase = 'active'")).length > 0) await sleep(1000);
  await Promise.all(workers.map((worker) => worker.kill() && once(worker, "exit")));
  const done = await ask(url, "select at from ledger where kind = 'plan.done' order by at");
  if (done.length < PLANS) throw new Error(`Only ${done.length} plans were done.`);
  const [{ commits }] = await ask(url, "select max(position) as commits from feed");
  const rate = (PLANS * GOALS * 60_000) / (done.at(-1).at - begun);
  console.log(
    `${count} at work: ${rate.toFixed(1)} goals a minute, ${(commits / PLANS / GOALS).toFixed(0)} commits a goal`,
  );
  return rate;
}

/** Two processes, each writing to two plans at once. */
async function commitsASecond(kind) {
  const { root, options, plans } = await team();
  const program = bundled(root, "committer.mjs");
  const clients = [plans.slice(0, PLANS / 2), plans.slice(PLANS / 2)].map((own) =>
    promisify(execFile)(process.execPath, [program, kind, String(COMMIT_SECONDS), ...own], options),
  );
  const made = (await Promise.all(clients)).reduce((sum, { stdout }) => sum + Number(stdout), 0);
  console.log(`${Math.round(made / COMMIT_SECONDS)} commits a second, each a ${kind}`);
}

try {
  const [{ server_version: version }] = await ask(server.url, "show server_version");
  console.log(`${describeMachine()}, PostgreSQL ${version}`);
  console.log(`${PLANS} plans of ${GOALS} goals, one turn of ${TURN_SECONDS} s each, ${PARALLEL} at once on a worker`);
  const ratio = (await goalsAMinute(4)) / (await goalsAMinute(1));
  console.log(`${ratio.toFixed(2)} times as many (target: ${TARGET})`);
  if (ratio < TARGET) process.exitCode = 1;
  for (const kind of ["command", "batch of transcript"]) await commitsASecond(kind);
} finally {
  await server.remove();
}
