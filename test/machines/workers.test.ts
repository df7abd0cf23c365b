import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serve, withChatAgents } from "../support/serve.ts";
import { isRunning, until } from "../support/world.ts";
import { PASSWORD } from "./postgres.mjs";
import { briefOf, team } from "./team.ts";
import { wireTo } from "./wire.ts";

const oneAtOnce = (config) => ({ ...config, parallel: 1 });

test("a queued plan says that no worker runs, is shared by those that come, and ends on a branch at the origin", async () => {
  const w = await team({
    roles: { reviewer: "b" },
    owner: async (t) => {
      await t.gate(t.goal);
      t.write(t.goal);
      await t.report("done");
    },
  });
  const queued = await w.queue(briefOf("Two", 2));
  expect([queued.code, queued.json.status]).toEqual([0, "stopped"]);
  expect(queued.json.goals[0]).toMatchObject({
    status: "waiting",
    waiting: { reason: expect.stringContaining("No worker is running") },
  });
  expect(existsSync(join(w.home, "store.db"))).toBe(false);

  await Promise.all(["one", "two"].map((name) => w.machine(name, oneAtOnce).worker()));
  await Promise.all([w.reached("G1"), w.reached("G2")]);
  expect(w.turns().map(w.machineOf).sort()).toEqual(["one", "two"]);
  expect((await w.status()).status).toBe("running");
  const listed = await until(async () => {
    const { json } = await w.cli("workers", "--json");
    return json.every(({ status }) => status === "working") && json;
  });
  expect(listed.map(({ parallel, goals }) => [parallel, goals.length])).toEqual([
    [1, 1],
    [1, 1],
  ]);
  expect((await w.cli("workers")).stdout).toMatch(/one +working +1\/1 +seen .* two G\d/);

  w.open("G1");
  w.open("G2");
  await w.logged("plan.done");
  const { tip, branch } = await w.status();
  expect(w.atOrigin("rev-parse", branch)).toBe(tip);
  expect(w.git("branch", "--list", "steadyhand/*")).toBe("");
  expect(w.calls().every(({ ok }) => ok)).toBe(true);

  // A machine that had no part in it reads, verifies and merges it from a clone of its own.
  const third = w.machine("third");
  const there = (...args) => third.start(args, { cwd: `${third.home}-clone` }).result;
  third.clone();
  expect((await there("diff")).stdout).toContain("+++ b/G2");
  expect((await there("verify")).code).toBe(0);
  expect((await there("export", join(w.root, "exported"))).code).toBe(0);
  expect((await there("merge", "--json")).json).toMatchObject({ outcome: "fast_forwarded", commit: tip });

  expect(w.atOrigin("for-each-ref", "refs/steadyhand")).toMatch(/two\/G1\/e\d+-\d+/);
  await until(async () => (await w.cli("clean", "--json")).json.refs.length > 0);
  expect(w.atOrigin("for-each-ref", "--format=%(refname)")).toBe(`refs/heads/main\nrefs/heads/${branch}`);
});

test("no secret reaches the database, an agent or a check", async () => {
  const w = await team({
    files: { ".gitignore": ".env\n", "steadyhand.json": { copy: [".env"], checks: ["env && cat .env"] } },
    owner: async (t) => {
      t.write(t.goal);
      await t.report("done", t.read(".env"));
    },
  });
  w.write({ ".env": "API_TOKEN=sk-of-the-project-1234567890\n" });
  expect((await w.run(briefOf("One", 1))).code).toBe(0);
  const everything = await w.dump();
  expect(everything).toContain("API_TOKEN=");
  expect(everything).not.toMatch(new RegExp(`${PASSWORD}|sk-of-the-project`));
  expect(JSON.stringify(w.turns()[0].env)).not.toContain(PASSWORD);
});

test("a goal that no worker can take names what each lacks, and goes on once one has it", async () => {
  const w = await team({
    files: { ".gitignore": ".env\n", "steadyhand.json": { copy: [".env", "absent.*"], checks: ["grep mine .env"] } },
  });
  w.write({ ".env": "the maker's\n" });
  await w.queue(briefOf("One", 1));
  rmSync(join(w.repo, ".env"));
  const agentless = w.machine("agentless", (config) => ({ ...config, agents: {}, roles: {} }));
  const [fileless, cloned] = [w.machine("fileless"), w.machine("cloned")];
  const clone = cloned.clone();
  await Promise.all([agentless.worker(), fileless.worker(), cloned.worker({ args: ["--clone", clone] })]);
  const reason = await until(async () => {
    const said = (await w.status()).goals[0].waiting?.reason;
    return ["agentless", "fileless", "cloned"].every((name) => said?.includes(name)) && said;
  });
  expect(reason).toContain('agentless: It has no agent named "a", for the owner.');
  expect(reason).toContain(`cloned: It has no .env in ${clone}.`);
  expect(w.turns()).toEqual([]);

  writeFileSync(join(clone, ".env"), "mine\n");
  await w.logged("plan.done");
  expect(w.turns().map(w.machineOf)).toEqual(["cloned"]);
});

test("a plan that was made where hooks run goes only to a worker that has hooks too", async () => {
  const w = await team();
  const hook = ['#!/bin/sh\necho "Seen-by: hook" >> "$1"\n', { mode: 0o755 }];
  const inRepo = join(w.repo, ".git/hooks/commit-msg");
  writeFileSync(inRepo, ...hook);
  await w.queue(briefOf("One", 1));
  const other = w.machine("other");
  const clone = other.clone();
  await other.worker({ args: ["--clone", clone] });
  await until(async () => (await w.status()).goals[0].waiting?.reason.includes("Its git runs no hooks"));

  writeFileSync(join(clone, ".git/hooks/commit-msg"), ...hook);
  await w.logged("plan.done");
  expect(w.atOrigin("log", "-1", "--format=%B", "steadyhand/one")).toContain("Seen-by: hook");
});

test("run refuses a repository with no origin or one out of reach, and takes along a base that was not pushed", async () => {
  const w = await team();
  w.git("remote", "set-url", "origin", join(w.root, "gone.git"));
  expect((await w.queue(briefOf("One", 1))).json.error).toMatchObject({
    code: "NO_ORIGIN",
    message: expect.stringContaining("gone.git"),
  });
  w.git("remote", "rename", "origin", "other");
  const none = await w.queue(briefOf("One", 1));
  expect([none.code, none.json.error.message]).toEqual([2, expect.stringContaining("git remote add origin")]);
  expect((await w.cli("list", "--all", "--json")).json).toEqual([]);

  w.git("remote", "rename", "other", "origin");
  w.git("remote", "set-url", "origin", "../origin.git");
  w.commit({ unpushed: "Mine.\n" });
  expect((await w.queue(briefOf("One", 1))).stderr).toContain("1 commit that you had not pushed");
  const { branch } = await w.status();
  rmSync(w.repo, { recursive: true });
  await w.machine("one").worker();
  await w.logged("plan.done");
  expect(readdirSync(join(w.origin, "refs/heads/steadyhand"))).toEqual([branch.split("/")[1]]);
  expect(readFileSync(join(w.turns()[0].cwd, "unpushed"), "utf8")).toBe("Mine.\n");
});

test("an origin that refuses our refs pauses the plan with its words, and a branch that was rewritten is left alone", async () => {
  const w = await team({
    owner: async (t) => {
      await t.gate(t.goal);
      t.write(t.goal);
    },
  });
  await w.queue(briefOf("Two", 2, ""));
  await w.machine("one").worker();
  await w.reached("G1");
  const hook = join(w.origin, "hooks/pre-receive");
  writeFileSync(hook, "#!/bin/sh\necho Not today >&2\nexit 1\n", { mode: 0o755 });
  w.open("G1");
  await w.logged("plan.halted");
  expect(await w.status()).toMatchObject({ status: "paused", reason: expect.stringContaining("Not today") });

  rmSync(hook);
  w.git("commit", "-q", "--amend", "-m", "Rewritten");
  w.git("push", "-qf", "origin", "HEAD:steadyhand/two");
  w.open("G2");
  expect((await w.cli("resume", "--detach")).code).toBe(0);
  await w.logged("plan.done");
  const { branch, tip } = await w.status();
  expect([branch, w.atOrigin("rev-parse", branch)]).toEqual(["steadyhand/two-2", tip]);
  expect(w.atOrigin("rev-parse", "steadyhand/two")).toBe(w.git("rev-parse", "HEAD"));
  expect(w.turns()).toHaveLength(2);
});

test("work goes on from the last finished turn on another machine, and from that machine's when it comes back", async () => {
  const w = await team({
    owner: async (t) => {
      t.write("turns", `${t.has("turns") ? t.read("turns") : ""}${t.n}`);
      if (t.n === 2 || t.n === 4) await t.gate(`turn${t.n}`);
      if (t.n === 5) t.write(t.goal);
      await t.report(t.n === 5 ? "done" : "progress");
    },
  });
  await w.queue(briefOf("One", 1));
  for (const [name, gate] of [
    ["one", "turn2"],
    ["two", "turn4"],
  ]) {
    const worker = await w.machine(name).worker();
    await w.reached(gate);
    worker.child.kill("SIGKILL");
    await worker.result;
  }
  await w.machine("one").worker();
  await w.logged("plan.done");
  expect(w.turns().map(w.machineOf)).toEqual(["one", "one", "two", "two", "one"]);
  expect(w.atOrigin("show", "steadyhand/one:turns")).toBe("135");
  expect(readFileSync(join(w.turns()[1].cwd, "turns"), "utf8")).toBe("12");
  expect((await w.cli("workers", "--json")).json.map(({ status }) => status === "lost")).toEqual([false, true]);
});

test("SIGTERM lets the running turn end and be saved, and starts no other", async () => {
  const w = await team({
    owner: async (t) => {
      await t.gate("turn");
      t.write(t.goal);
    },
  });
  await w.queue(briefOf("Two", 2));
  const worker = await w.machine("one", oneAtOnce).worker();
  await w.reached("turn");
  worker.child.kill("SIGTERM");
  await until(async () => (await w.cli("workers", "--json")).json[0].status === "draining");
  w.open("turn");
  expect((await worker.result).code).toBe(0);
  expect(await w.entries("turn.%")).toMatchObject([{ kind: "turn.started" }, { kind: "turn.ended" }]);
  expect((await w.cli("workers", "--json")).json).toEqual([]);
  const { status, goals } = await w.status();
  expect([status, goals[1].waiting.reason]).toEqual(["stopped", expect.stringContaining("No worker is running")]);

  await w.machine("two").worker();
  await w.logged("plan.done");
  expect(w.turns().map(({ goal }) => goal)).toEqual(["G1", "G2"]);
});

test("a worker's places go round its plans", async () => {
  const w = await team({
    owner: async (t) => {
      await t.gate("first");
      t.write(t.goal);
    },
  });
  await w.queue(briefOf("Long", 4));
  await w.machine("one", oneAtOnce).worker();
  await w.reached("first");
  await w.queue(briefOf("Short", 2));
  await w.logged("baseline.passed", 2);
  w.open("first");
  await w.logged("plan.done", 2);
  const order = w.turns().map(({ env }) => env.STEADYHAND_PLAN);
  expect(order.lastIndexOf("short")).toBeLessThan(order.lastIndexOf("long"));
  expect(order[1]).toBe("short");
});

test("a run in the foreground keeps its plan from the workers", async () => {
  const w = await team({ config: { parallel: 1 } });
  await w.machine("one").worker();
  const { code } = await w.run(briefOf("Three", 3));
  expect([code, ...new Set(w.turns().map(w.machineOf))]).toEqual([0, "home"]);
});

test("cut off from the database, a worker stops its agent, keeps its files, and goes on when it is back", async () => {
  const w = await team({
    limits: { leaseSeconds: 3 },
    owner: async (t) => {
      if (t.n > 1) return t.write(t.goal, t.read("unsaved"));
      t.write("unsaved", "Kept.");
      t.write(`${t.control}/turn.reached`);
      await t.hang();
    },
  });
  const wire = await wireTo(w.url);
  await w.queue(briefOf("One", 1));
  const worker = await w.machine("one").worker({ env: { STEADYHAND_DATABASE_URL: wire.url } });
  await w.reached("turn");
  wire.cut();
  await until(() => !isRunning(w.turns()[0].pid) && worker.seen.stdout.includes("Waiting for the store"));
  expect(worker.seen.stdout).not.toContain(PASSWORD);
  expect([(await w.status()).status, w.turns().length]).toEqual(["stopped", 1]);

  wire.mend();
  await w.logged("plan.done");
  expect(w.atOrigin("show", "steadyhand/one:G1")).toBe("Kept.");
  expect(await w.entries("turn.failed")).toEqual([]);
});

test("the workspace lists the workers, and streams what another machine commits", async () => {
  const w = await team();
  const server = await serve(w);
  await w.machine("one").worker();
  const { items } = await server.when("/workers", ({ items }) => items.length === 2);
  expect(items.map(({ place, status }) => [place.split("/").at(-1), status])).toEqual([
    ["home", "idle"],
    ["one", "idle"],
  ]);
  const events = await server.events();
  await w.queue(briefOf("One", 1));
  const { revision } = await server.when("/plans/one", ({ status }) => status === "done");
  await until(() => events.seen.some((event) => event.revision === revision));
  const revisions = events.seen.filter(({ type }) => type === "plan").map((event) => event.revision);
  expect(revisions.slice(0, revision)).toEqual(Array.from({ length: revision }, (_, index) => index + 1));
});

test("a workspace merges into its own machine's clone, and says so when it has none", async () => {
  const w = await team();
  await w.run(briefOf("One", 1));
  const other = w.machine("other");
  const clone = other.clone();
  rmSync(w.repo, { recursive: true });
  const without = await serve(other);
  expect((await without.post("/plans/one/merge", {})).json.error.code).toBe("NO_REPOSITORY");
  await without.stop();
  const server = await serve(other, { args: ["--clone", clone] });
  expect((await server.post("/plans/one/merge", {})).json.outcome).toBe("fast_forwarded");
  expect(existsSync(join(clone, "G1"))).toBe(true);
});

test("a worker whose database has gone silent stops its agent and leaves on Ctrl-C", async () => {
  const w = await team({ owner: (t) => t.gate("turn") });
  const wire = await wireTo(w.url);
  await w.queue(briefOf("One", 1));
  const worker = await w.machine("one").worker({ env: { STEADYHAND_DATABASE_URL: wire.url } });
  await w.reached("turn");
  wire.silence();
  worker.child.kill("SIGINT");
  expect((await worker.result).signal).toBeNull();
  expect(w.processes()).toEqual([]);
});

test("a chat is read anywhere, and answered only by the machine that opened it", async () => {
  const w = withChatAgents(await team());
  const [own, other] = [await serve(w), await serve(w.machine("other"))];
  const { id } = (await own.post("/sessions", { agent: "chat", repo: w.repo })).json;
  expect((await other.post(`/sessions/${id}/turns`, { text: "Hello." })).status).toBe(202);
  const { turns } = await other.when(`/sessions/${id}`, ({ activeTurnId }) => activeTurnId === null);
  expect(JSON.stringify(turns)).toContain('"ended"');
  expect([w.home, join(w.root, "other")].map((home) => existsSync(join(home, "checkouts", id)))).toEqual([true, false]);
});

test("cancel stops a turn on another machine", async () => {
  const w = await team({ owner: (t) => t.gate("turn") });
  await w.queue(briefOf("One", 1));
  await w.machine("one").worker();
  await w.reached("turn");
  expect((await w.cli("cancel", "--json")).json.status).toBe("cancelled");
  await until(() => !isRunning(w.turns()[0].pid));
});
