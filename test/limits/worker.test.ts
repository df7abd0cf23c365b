// The worker that stays, its primer, and the holds.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "../support/world.ts";
import { limitsWorld, VENDOR_AGENT } from "./support.ts";

/** Its slot is at 13:00 UTC. */
const primerFor = (...agents) => ({ agents, timeZone: "Europe/Prague", times: ["14:00"] });

async function standingBy(w, options) {
  const worker = w.start(["worker"], options);
  await w.shown(worker, "Standing by");
  return worker;
}

test("a worker takes a stopped plan, leaves it stopped on SIGTERM, and never takes a paused one", async () => {
  const w = limitsWorld({ owner: (t) => (t.n <= 3 ? t.gate(`turn${t.n}`) : t.write("hello.txt")) });
  for (const [n, signal] of ["SIGINT", "SIGTERM"].entries()) {
    const run = w.startRun();
    await w.reached(`turn${n + 1}`);
    run.child.kill(signal);
    await run.result;
  }
  const first = await standingBy(w);
  await w.reached("turn3");
  first.child.kill("SIGTERM");
  expect(await first.result).toMatchObject({ code: 0, stdout: expect.stringContaining("Driving greet-2.") });
  expect([(await w.status()).status, w.processes()]).toEqual(["stopped", []]);

  await standingBy(w);
  await until(async () => (await w.status()).status === "done");
  expect([(await w.status("greet")).status, w.turns().length]).toEqual(["paused", 4]);
});

test("two workers prime each login once for a slot, and a slot that was slept through is not made up", async () => {
  const w = limitsWorld({ config: { primer: primerFor("a", "twin", "b") } });
  const workers = [await standingBy(w), await standingBy(w)];
  const told = (text) => until(() => workers.flatMap(({ seen }) => seen.stdout.split(text).slice(1)).length >= 2);
  w.setClock("2027-01-11T13:00Z");
  await told("primed.");
  w.setClock("2027-01-12T16:00Z");
  await told("skipped.");

  expect(w.takers().sort()).toEqual(["a", "b"]);
  expect((await w.agent("twin")).primer).toMatchObject([
    { slot: "2027-01-12T14:00", outcome: "skipped", detail: "The slot was missed." },
    { slot: "2027-01-11T14:00", outcome: "primed" },
  ]);
});

test("the primer skips a login that is limited or signed out, but not one in reserve, and records a failure", async () => {
  const w = limitsWorld({
    alone: (t) => ({ a: t.limit, b: t.signOut, c: t.n === 1 ? t.codexLimit : null })[t.agent]?.(9000),
  });
  w.configure({ primer: primerFor("a", "b", "c", "d"), agents: { d: { command: "false" } } });
  w.signIn("c");
  w.codexUsage([300, 100, "2027-01-11T16:00Z"]);
  await w.cli("agents", "test", "a", "b", "c");
  // Codex's limit is lifted early, which only a fresh reading shows.
  w.codexUsage([300, 0, "2027-01-11T18:00Z"], [10_080, 97, "2027-01-15T00:00Z"]);
  w.setClock("2027-01-11T13:00Z");
  const worker = await standingBy(w);
  await w.shown(worker, "Primer of 2027-01-11 14:00", 4);

  for (const line of ["a: skipped. It is limited.", "b: skipped. It is signed out.", "c: primed.", "d: failed. The"]) {
    expect(worker.seen.stdout).toContain(line);
  }
  w.codexUsage([10_080, 100, "2027-01-15T00:00Z"]);
  w.setClock("2027-01-12T13:00Z");
  await w.shown(worker, "c: skipped. It is limited.");
  expect(w.takers().filter((agent) => agent === "c")).toHaveLength(2);
});

test("the primer finds its program, and the Node that it needs, under a bare PATH", async () => {
  const w = limitsWorld({ at: "2027-01-11T13:00Z", config: { primer: primerFor("claude") } });
  const bin = join(w.env.HOME, ".local/bin");
  mkdirSync(bin, { recursive: true });
  const program = `#!/usr/bin/env node\nimport(${JSON.stringify(VENDOR_AGENT)});\n`;
  writeFileSync(join(bin, "claude-agent-acp"), program, { mode: 0o755 });
  const worker = await standingBy(w, { env: { PATH: w.control } });
  await w.shown(worker, "Primer of");

  expect(worker.seen.stdout).toContain("for claude: primed.");
});

test("a hold is on the login, for any role or kind of turn, and the held turn runs once after the primer's", async () => {
  const w = limitsWorld({
    roles: { owner: "b", reviewer: "twin" },
    config: { primer: { ...primerFor("a"), quiet: ["12:00-14:00"] } },
    at: "2027-01-11T10:00Z",
    alone: (t) => (t.n === 1 ? t.signOut() : undefined),
  });
  await w.cli("agents", "test", "a");
  w.setClock("2027-01-11T12:00Z");
  expect((await w.cli("agents", "test", "a")).stdout).toMatch(/Not tried: a is held .* Next try: 13:05:00\./);
  w.signIn("a");
  const run = w.startRun();
  expect(await w.waiting(run)).toBe(Date.parse("2027-01-11T13:05Z"));
  expect(run.seen.stderr).toContain("twin is held for its primer at 14:00.");
  const worker = await standingBy(w);
  w.setClock("2027-01-11T13:00Z");
  await w.shown(worker, "primed.");
  w.setClock("2027-01-11T13:05Z");

  expect((await run.result).code).toBe(0);
  expect(w.takers()).toEqual(["a", "b", "a", "twin"]);
});

test("a plan that a worker is driving follows a new config, and a bad one changes nothing", async () => {
  const w = limitsWorld({ owner: (t) => (t.n === 1 ? t.limit(3000) : t.write("hello.txt")) });
  const run = w.startRun();
  await w.waiting(run);
  run.child.kill("SIGTERM");
  await run.result;
  const worker = await standingBy(w);
  await until(async () => (await w.status()).status === "waiting");
  w.configure({ primer: { ...primerFor("a"), times: [], quiet: ["13:00-18:00"] } });
  await until(async () => (await w.status()).goals[0].waiting.until === "2027-01-11T17:00:00.000Z");
  w.configure({ primer: { ...primerFor("a"), timeZone: "Prague" } });
  await w.shown(worker, "The config from before stays in use.");
  expect(worker.seen.stdout).toContain('such as "Europe/Prague"');
  w.setClock("2027-01-11T17:00Z");

  await until(async () => (await w.status()).status === "done");
});
