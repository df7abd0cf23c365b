// Notifications from a real run to a real socket: what is sent, when, how often, and by whom.

import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { followSettings } from "../../src/notify/settings.ts";
import { openStore } from "../../src/store/store.ts";
import { freeze } from "../faults/support.ts";
import { goalsAtOnce, LONG_LEASE, limitsWorld, movableClock } from "../limits/support.ts";
import { serve } from "../support/serve.ts";
import { until } from "../support/world.ts";
import { allEnded, notifyWorld, nudge, SECRET, to, webhook } from "./support.ts";

const NIGHT = { quiet: "22:00-07:00", timeZone: "Europe/Prague" };
const MORNING = "2027-01-12T06:00Z";

function nightWorld(hook, more = {}) {
  const w = notifyWorld(
    { targets: { phone: to(hook) }, ...NIGHT },
    { limits: LONG_LEASE, env: { TZ: "UTC" }, ...more },
  );
  const setClock = movableClock(w);
  setClock("2027-01-12T01:00Z");
  return { ...w, setClock };
}

const doctor = async (w) => (await w.cli("doctor", "--json")).json.findings.filter(({ check }) => check === "notify");

test("a run with no serve delivers its question to a webhook that fails twice first, and then its end", async () => {
  const hook = await webhook((n) => (n <= 2 ? 503 : 200));
  const w = notifyWorld({ targets: { phone: to(hook) } });
  const { code, json, stderr } = await w.run();

  expect([code, hook.requests.map(({ status }) => status)]).toEqual([3, [503, 503, 200]]);
  expect(new Set(hook.requests.map(({ body }) => body)).size).toBe(1);
  expect(hook.taken()).toEqual([
    {
      id: expect.any(String),
      at: expect.any(String),
      assistant: "steadyhand",
      kind: "question",
      plan: "greet",
      goal: "G1",
      title: "Greet needs you",
      text: json.questions[0].text,
      command: json.questions[0].command,
      until: null,
    },
  ]);
  expect(stderr.match(/.*otif.*/g)).toEqual([
    "Could not notify phone: it answered 503 Service Unavailable. Trying again.",
    "Notified phone.",
  ]);
  expect(w.processes()).toEqual([]);

  await w.cli("answer", "8080");
  await allEnded(w);
  expect(hook.kinds()).toEqual(["question", "done"]);
  expect(await w.status()).not.toHaveProperty("undelivered");
});

test("a dead target holds up no other, shows without its address, and gets its due once it is mended", async () => {
  const [dead, live] = [await webhook(() => [429, { "retry-after": "600" }]), await webhook()];
  const targets = { dead: { type: "webhook", urlEnv: "HOOK" }, live: to(live) };
  const w = notifyWorld({ targets }, { env: { HOOK: dead.url } });
  const run = await w.run();

  expect([run.code, live.kinds(), dead.requests.length]).toEqual([3, ["question"], 1]);
  expect(run.stderr).toContain("Not notified yet: dead. The tries go on in the background.");
  const error = "it answered 429 Too Many Requests";
  const { undelivered } = await w.status();
  expect(undelivered).toMatchObject([{ target: "dead", kind: "question", state: "failing", tries: 1, error }]);
  expect(Date.parse(undelivered[0].nextTry) - dead.requests[0].at).toBeGreaterThanOrEqual(600_000);
  const message = `1 notification for dead could not be delivered: ${error}.`;
  const [text, findings] = [(await w.cli("status")).stdout, await doctor(w)];
  expect(text).toContain(message);
  expect(findings).toMatchObject([{ status: "warning", message }]);
  const watching = w.start(["status", "--watch"]);
  await until(() => watching.seen.stdout.includes(message));
  watching.child.kill();
  const files = readdirSync(w.home, { recursive: true })
    .map((name) => join(w.home, name))
    .filter((path) => /store\.db|\.log$/.test(path) && statSync(path).isFile());
  expect([run.stdout, run.stderr, text, ...files.map((path) => readFileSync(path, "latin1"))].join()).not.toContain(
    SECRET,
  );

  dead.answer = () => 200;
  expect((await w.cli("notify", "test", "dead")).code).toBe(0);
  expect([dead.kinds(), live.kinds()]).toEqual([["test", "question"], ["question"]]);
  nudge(w);
  await allEnded(w);
});

test("quiet hours hold questions until morning with no serve, in order, but for one that was answered", async () => {
  const hook = await webhook();
  const w = nightWorld(hook, { owner: (t) => t.report("blocked", "Which port?") });
  const run = await w.run(goalsAtOnce(3));
  expect(run.stderr).toContain("Quiet hours: phone will be notified at 06:00:00, from the background.");
  const asked = (await w.log()).filter(({ kind }) => kind === "question.asked").map(({ goal }) => goal);
  expect((await w.cli("steer", "drop", asked[1], "--reason", "Not needed")).code).toBe(0);
  await w.cli("resume");

  const held = { state: "held", nextTry: new Date(MORNING).toISOString() };
  expect((await w.status()).undelivered).toMatchObject([held, held]);
  await until(() => w.processes().length === 1);
  expect(hook.requests).toEqual([]);
  w.setClock(MORNING);
  await allEnded(w);
  expect(hook.taken().map(({ goal }) => goal)).toEqual([asked[0], asked[2]]);
});

test("an editor that empties the config before it writes it costs nothing, and a target that is removed is owed nothing", async () => {
  const hook = await webhook();
  const w = nightWorld(hook);
  const api = await serve(w);
  await w.run();
  const path = join(w.home, "config.json");
  const config = readFileSync(path);
  const store = await openStore(w.home, { create: false });
  writeFileSync(path, "");
  // The first look of a process that starts just then.
  const looking = followSettings({ home: w.home }, store)();
  writeFileSync(path, config);
  expect([...(await looking).targets.keys()]).toEqual(["phone"]);
  await store.close();
  expect((await w.status()).undelivered).toHaveLength(1);
  expect((await api.get("/plans/greet")).undelivered).toHaveLength(1);

  w.configure({});
  await api.when("/plans/greet", (plan) => !plan.undelivered);
  await api.stop();
  await allEnded(w);
  expect(hook.requests).toEqual([]);
});

test("a target hears nothing of what came before it or was imported, and all that comes after", async () => {
  const hook = await webhook();
  const owner = (t) =>
    t.n === 1 ? t.report("blocked", "Which port?") : t.gate("turn").then(() => t.report("blocked", "Which host?"));
  const w = notifyWorld(undefined, { owner });
  await w.run();
  await w.cli("export", join(w.root, "export"));
  const other = notifyWorld({ targets: { phone: to(hook) } });
  await other.cli("notify", "test");
  expect((await other.cli("import", join(w.root, "export"))).code).toBe(0);
  expect(await other.status()).not.toHaveProperty("undelivered");

  await w.cli("answer", "8080");
  await w.reached("turn");
  w.configure({ notify: { targets: { phone: to(hook) } } });
  expect(await w.status()).not.toHaveProperty("undelivered");
  w.open("turn");
  await allEnded(w);
  expect(hook.taken().map(({ kind, text }) => [kind, text.includes("Which host?")])).toEqual([
    ["test", false],
    ["question", true],
  ]);
});

test("of several processes one sends, and another repeats only a try that was killed", async () => {
  const hook = await webhook((n) => (n === 1 ? null : 200));
  const w = notifyWorld({ targets: { phone: to(hook) } });
  const run = w.startRun();
  await until(() => hook.requests.length === 1);
  await freeze(w, run);
  const servers = await Promise.all([serve(w), serve(w)]);
  expect((await servers[0].get("/plans/greet")).undelivered).toMatchObject([{ state: "waiting" }]);
  expect(hook.requests).toHaveLength(1);
  run.child.kill("SIGKILL");

  await servers[1].when("/plans/greet", (plan) => !plan.undelivered);
  await Promise.all(servers.map((server) => server.stop()));
  expect(hook.requests.map(({ body }) => body)).toEqual([hook.requests[0].body, hook.requests[0].body]);
});

test("Ctrl-C does not wait for a target that hangs, and the question still arrives", async () => {
  const hook = await webhook((n) => (n === 1 ? null : 200));
  const w = notifyWorld({ targets: { phone: to(hook) } });
  const run = w.startRun();
  await until(async () => hook.requests.length === 1 && (await w.kinds()).at(-1) === "lease.released");
  run.child.kill("SIGINT");

  expect(await run.result).toMatchObject({ code: 130, stderr: expect.stringContaining("Not notified yet: phone.") });
  await allEnded(w);
  expect(hook.kinds()).toEqual(["question"]);
});

test("a message that its target calls bad is given up, shows, and lets the next one through", async () => {
  const hook = await webhook((n) => (n <= 4 ? 400 : 200));
  const w = notifyWorld({ targets: { phone: to(hook) } }, { owner: (t) => t.report("blocked", "Which port?") });
  const { stderr } = await w.run(goalsAtOnce(2));

  expect(stderr).toContain("Gave up notifying phone: it answered 400 Bad Request.");
  expect([hook.kinds(), w.processes()]).toEqual([["question"], []]);
  expect((await w.status()).undelivered).toMatchObject([{ state: "given_up", tries: 4, nextTry: null }]);
});

test("a process that lacks the address says so, and leaves the notification to one that has it", async () => {
  const hook = await webhook();
  const w = notifyWorld({ targets: { phone: { type: "webhook", urlEnv: "HOOK" } } });
  expect((await w.run()).stderr).toContain("Could not notify phone: HOOK is not set.");
  expect(w.processes()).toEqual([]);
  expect((await w.status()).undelivered).toMatchObject([{ state: "failing", error: "HOOK is not set", tries: 0 }]);
  expect((await doctor(w))[0]).toMatchObject({ status: "warning", fix: "Set HOOK to the webhook's address." });

  w.env.HOOK = hook.url;
  await serve(w);
  await hook.took(1);
});

test("a login that expires is told with its command, even though another agent does the work", async () => {
  const hook = await webhook();
  const w = limitsWorld({
    roles: { owner: ["a", "b"] },
    config: { notify: { targets: { phone: to(hook) } } },
    owner: (t) => (t.agent === "a" ? t.signOut() : t.write("hello.txt")),
  });
  expect((await w.run()).code).toBe(0);
  expect(hook.taken()).toMatchObject([
    { kind: "login", plan: null, title: "a is signed out", text: expect.stringContaining("claude auth login") },
    { kind: "done", command: "steadyhand report greet" },
  ]);
});

test("a login that was signed in again before morning is not told", async () => {
  const hook = await webhook();
  const w = limitsWorld({
    at: "2027-01-12T01:00Z",
    roles: { owner: ["a", "b"] },
    config: { notify: { targets: { phone: to(hook) }, ...NIGHT } },
    owner: (t) => (t.agent === "a" ? t.signOut() : t.write("hello.txt")),
  });
  await w.run();
  expect((await w.status()).undelivered).toMatchObject([{ kind: "login" }, { kind: "done" }]);
  w.signIn("a");
  w.setClock(MORNING);
  nudge(w);
  await allEnded(w);
  expect(hook.kinds()).toEqual(["done"]);
});

test("a long wait is told once however often it is prolonged, and a short one is not", async () => {
  const hook = await webhook();
  const w = limitsWorld({
    config: { notify: { targets: { phone: to(hook) } } },
    owner: (t) => (t.n <= 3 ? t.limit(t.n === 1 ? 300 : 7200) : t.write("hello.txt")),
  });
  const run = w.startRun();
  w.setClock((await w.waiting(run, 1)) + 1000);
  const end = await w.waiting(run, 2);
  await hook.took(1);
  w.setClock(end + 1000);
  w.setClock((await w.waiting(run, 3)) + 1000);

  expect((await run.result).code).toBe(0);
  expect(hook.taken()).toMatchObject([
    {
      kind: "wait",
      until: new Date(end).toISOString(),
      text: expect.stringMatching(/limit\.\n\nNext try: Monday,? 14:05\.$/),
    },
    { kind: "done" },
  ]);
});

test("a draft that is ready and a plan that runs out of budget are told, and the user's own pause is not", async () => {
  const hook = await webhook();
  const w = limitsWorld({
    roles: { planner: "a" },
    config: { notify: { targets: { phone: to(hook) } } },
    planner: async (t) =>
      void (await t.call("propose", {
        title: "Greet.",
        goals: [
          { title: "Greet", objective: "Greet.", criteria: [{ text: "It is there.", check: "test -f hello.txt" }] },
        ],
      })),
    owner: (t) => t.tokens(500),
  });
  await w.run("Write a greeting.");
  await w.cli("accept", "--max-tokens", "100");
  await w.cli("pause");
  expect(hook.taken()).toMatchObject([
    { kind: "draft", title: "Greet is ready to accept", text: "The planner proposes 1 goal:\n\n- G1 Greet" },
    { kind: "paused", text: expect.stringContaining("its budget is 100") },
  ]);
});
