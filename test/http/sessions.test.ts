import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listAgents } from "../../src/agents/catalog.ts";
import { loginOf } from "../../src/agents/login.ts";
import { loadHomeConfig } from "../../src/config/load.ts";
import { SESSION } from "../../src/http/schemas.ts";
import { thisProcessAs } from "../../src/store/holders.ts";
import { openStore } from "../../src/store/store.ts";
import { serve, withChatAgents } from "../support/serve.ts";
import { isRunning, ONE_GOAL, until, withPidHere, world } from "../support/world.ts";

const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex").toString("base64");

async function chat({ agent = "chat", mode, ...options } = {}) {
  const w = withChatAgents(world(options));
  const c = { w, api: await serve(w) };
  const opened = await c.api.post("/sessions", { agent, repo: w.repo, mode });
  const path = `/sessions/${opened.json.id}`;
  return Object.assign(c, {
    opened,
    path,
    send: (text, more) => c.api.post(`${path}/turns`, { text, ...more }),
    idle: () => c.api.when(path, ({ activeTurnId }) => activeTurnId === null),
    prompts: () => w.lines("prompts.jsonl").map((line) => withPidHere(JSON.parse(line))),
    async reply(turn) {
      const { items } = await c.api.get(`${path}/transcript`);
      return items.flatMap((chunk) => (chunk.turn === turn && chunk.kind === "text" ? chunk.text : [])).join("");
    },
  });
}

test("a chat works in a checkout of its own, keeps its agent between turns, and never gets the token", async () => {
  const c = await chat();
  expect(c.opened).toMatchObject({ status: 201, json: { mode: "managed", activeTurnId: null } });
  const first = await c.send("write:made");
  expect(first.status).toBe(202);
  await c.idle();
  await c.send("Look", { images: [{ mimeType: "image/png", data: PNG }] });
  const { turns } = await c.idle();

  expect(await c.reply(first.json.id)).toBe("Heard: write:made The end.");
  const [one, two] = c.prompts();
  expect([existsSync(join(one.cwd, "made")), existsSync(join(c.w.repo, "made"))]).toEqual([true, false]);
  expect(two).toMatchObject({ text: "Look", images: ["image/png"], pid: one.pid });
  expect(one.env.STEADYHAND_SESSION).toBe(c.opened.json.id);
  expect(JSON.stringify(one)).not.toContain(c.api.token);
  const image = await fetch(c.api.url + turns[1].images[0], { headers: c.api.headers });
  expect(Buffer.from(await image.arrayBuffer()).toString("base64")).toBe(PNG);
  await c.api.stop();
  expect(c.w.processes()).toEqual([]);
});

test("20 sends at once, through two servers, give one turn and 19 refusals that name it", async () => {
  const c = await chat();
  const servers = [c.api, await serve(c.w)];
  const sent = await Promise.all(
    Array.from({ length: 20 }, (_, n) => servers[n % 2].post(`${c.path}/turns`, { text: "gate:g" })),
  );
  const [taken, ...others] = sent.sort((a, b) => a.status - b.status);

  expect(taken.status).toBe(202);
  expect(others).toEqual(
    Array(19).fill({
      status: 409,
      json: { error: { code: "TURN_RUNNING", message: expect.any(String), activeTurnId: taken.json.id } },
    }),
  );
  c.w.open("g");
  expect((await c.idle()).turns).toHaveLength(1);
  expect(c.prompts()).toHaveLength(1);
});

test("a key gives the same turn while it runs and after, and is refused for other words", async () => {
  const c = await chat();
  const { json } = await c.send("gate:g", { key: "k" });
  expect(await c.send("gate:g", { key: "k" })).toMatchObject({ status: 202, json: { id: json.id } });
  c.w.open("g");
  await c.idle();
  expect((await c.send("gate:g", { key: "k" })).json.id).toBe(json.id);
  expect((await c.send("Other", { key: "k" })).json.error.code).toBe("KEY_REUSED");
  expect(c.prompts()).toHaveLength(1);
});

test("interrupt and adjust act on exactly the named turn", async () => {
  const c = await chat();
  const old = (await c.send("gate:one")).json.id;
  await c.w.reached("one");
  expect((await c.api.post(`${c.path}/turns/${old}/interrupt`)).json).toMatchObject({
    activeTurnId: null,
    turns: [{ state: "interrupted" }],
  });
  const { id } = (await c.send("gate:two")).json;
  await c.w.reached("two");

  const refused = { status: 409, json: { error: { code: "TURN_NOT_RUNNING", activeTurnId: id } } };
  expect(await c.api.post(`${c.path}/turns/${old}/interrupt`)).toMatchObject(refused);
  expect(await c.api.post(`${c.path}/turns/${old}/adjust`, { text: "No." })).toMatchObject(refused);
  await c.api.post(`${c.path}/turns/${id}/adjust`, { text: "In blue." });
  await c.api.when(c.path, ({ turns }) => turns[1].adjustments[0].state === "arrived");
  c.w.open("two");
  await c.idle();
  expect(await c.reply(id)).toBe("Heard: gate:two Steered: In blue. The end.");
  expect(c.prompts().map(({ resumed }) => resumed)).toEqual([false, true]);
});

test("an agent that cannot be steered or resumed goes on with the adjustment, in the same turn", async () => {
  const c = await chat({ agent: "plain" });
  await c.send("Remember the lamp.");
  await c.idle();
  const { id } = (await c.send("gate:g")).json;
  await c.w.reached("g");
  await c.api.post(`${c.path}/turns/${id}/adjust`, { text: "In blue." });

  expect((await c.idle()).turns[1]).toMatchObject({ id, state: "ended", adjustments: [{ state: "arrived" }] });
  expect(c.prompts()[2].text).toMatch(/Remember the lamp.*gate:g\n\nIn blue\.$/s);
});

test("an adjustment to a chat's first turn does not lose that turn's words and image", async () => {
  const c = await chat({ agent: "plain" });
  const { id } = (await c.send("gate:g", { images: [{ mimeType: "image/png", data: PNG }] })).json;
  await c.w.reached("g");
  await c.api.post(`${c.path}/turns/${id}/adjust`, { text: "In blue." });
  await c.idle();

  expect(c.prompts()[1]).toMatchObject({ text: expect.stringMatching(/gate:g\n\nIn blue\.$/), images: ["image/png"] });
});

test("an agent that lost the conversation is given a reply from before a long one", async () => {
  const c = await chat({ agent: "plain" });
  for (const text of ["Remember the lamp.", "flood:1"]) await c.send(text).then(c.idle);
  await c.api.stop();
  c.api = await serve(c.w);
  await c.send("Go on").then(c.idle);

  expect(c.prompts()[2].text).toContain("The agent: Heard: Remember the lamp.");
});

test("a turn that no shift can be started for fails, and says why", async () => {
  const c = await chat({ files: { "steadyhand.json": { copy: [`${"x".repeat(300)}/*`] } } });
  await c.send("Hello");
  expect((await c.idle()).turns).toMatchObject([{ state: "failed", error: expect.stringContaining("ENAMETOOLONG") }]);
});

test("a late heartbeat does not show a turn as ended, and the end after a crash is a later revision", async () => {
  const c = await chat();
  const { id } = (await c.send("gate:g")).json;
  await c.w.reached("g");
  await until(() => c.reply(id));
  const store = await openStore(c.w.home, { create: false });
  const read = () => store.sessions.read(c.opened.json.id);
  const running = await read();
  await store.holders.beat(thisProcessAs(running.session.lease.holder), -1);
  expect(await read()).toEqual(running);

  await c.api.stop("SIGKILL");
  const ended = await read();
  const next = await store.sessions.commit(c.opened.json.id, { type: "takeLease", holder: "next" });
  await store.close();
  expect(ended.session.turns[0].state.kind).toBe("failed");
  expect([ended.revision, next.revision]).toEqual([running.revision + 1, running.revision + 2]);
});

test("the session of a goal's running turn is managed and busy", async () => {
  const w = world({ owner: (t) => t.gate("g") });
  const api = await serve(w);
  await api.post("/plans", { repo: w.repo, brief: ONE_GOAL });
  await api.post("/plans/greet/accept");
  await w.reached("g");
  const path = `/sessions/${w.turns()[0].env.STEADYHAND_SESSION}`;
  const { activeTurnId, ...session } = SESSION.parse(await api.get(path));

  expect(session).toMatchObject({ mode: "managed", plan: "greet", goal: "G1", turns: [{ id: activeTurnId }] });
  expect(await api.post(`${path}/turns`, { text: "Hello" })).toMatchObject({
    status: 409,
    json: { error: { code: "TURN_RUNNING", activeTurnId } },
  });
  expect((await api.post(`${path}/turns/${activeTurnId}/interrupt`)).status).toBe(409);
  expect((await api.post("/plans/greet/resume", { budget: { reserve: 100 } })).status).toBe(400);
  await api.post("/plans/greet/pause");
  await api.when(path, ({ error }) => error?.code === "NO_SESSION");
});

test("the token is masked when an agent prints it", async () => {
  const c = await chat();
  const { id } = (await c.send(`Say ${c.api.token}`)).json;
  await c.idle();
  expect(await c.reply(id)).toMatch(/^Heard: Say .+ The end\.$/);
  expect(await c.reply(id)).not.toContain(c.api.token);
});

test("a permission waits for the user's choice", async () => {
  const c = await chat();
  const { id } = (await c.send("ask")).json;
  const { permission } = await c.api.when(c.path, (session) => session.permission);
  expect(permission).toMatchObject({ title: "Run make", options: [{ id: "yes" }, { id: "no" }] });
  const choose = (option) => c.api.post(`${c.path}/permissions/${permission.id}`, { option });

  expect((await choose("maybe")).status).toBe(400);
  expect((await choose("no")).json.permission).toBe(null);
  await c.idle();
  expect(await c.reply(id)).toContain("Permission: no.");
  expect((await choose("yes")).status).toBe(409);
});

test("a turn that fails says why, and the next one works", async () => {
  const c = await chat();
  await c.send("fail");
  expect((await c.idle()).turns).toMatchObject([{ state: "failed", error: expect.stringContaining("As asked.") }]);
  await c.send("Again");
  expect((await c.idle()).turns[1].state).toBe("ended");
});

test("after kill -9 the turn is over and says so, and its words, files and conversation are kept", async () => {
  const c = await chat();
  const { id } = (await c.send("write:kept gate:g")).json;
  await until(() => c.reply(id));
  await c.w.reached("g");
  await c.api.stop("SIGKILL");
  c.api = await serve(c.w);

  expect(await c.api.get(c.path)).toMatchObject({
    activeTurnId: null,
    turns: [{ state: "failed", error: expect.stringContaining("stopped") }],
  });
  await c.send("Go on");
  await c.idle();
  const [before, after] = c.prompts();
  expect(await c.reply(id)).toBe("Heard: write:kept gate:g");
  expect([after.resumed, existsSync(join(after.cwd, "kept")), isRunning(before.pid)]).toEqual([true, true, false]);
});

test("when a server is killed, another one ends its turn and tells its own clients", async () => {
  const c = await chat();
  await c.send("gate:g");
  await c.w.reached("g");
  const other = await serve(c.w);
  const { seen } = await other.events();
  await until(() => seen.length > 0);
  await c.api.stop("SIGKILL");
  await until(() => seen.some(({ type }) => type === "session"));

  expect(await other.get(c.path)).toMatchObject({ activeTurnId: null, turns: [{ state: "failed" }] });
  expect(isRunning(c.prompts()[0].pid)).toBe(false);
});

test("a turn waits for a limited login without a prompt, outlasts a restart, and goes on after a reset", async () => {
  const c = await chat();
  const store = await openStore(c.w.home, { create: false });
  const agent = listAgents(loadHomeConfig(c.w.home).agents, c.w.home, c.w.env).find(({ name }) => name === "chat");
  const limit = { kind: "limited", until: Date.now() + 3_600_000, window: null, startedAt: Date.now(), luck: 0 };
  await store.logins.record(loginOf(agent, c.w.env).id, limit);
  await store.close();
  const { id } = (await c.send("Hello")).json;
  await c.api.when(c.path, ({ turns }) => turns[0].waiting?.reason.includes("limit"));
  expect((await c.api.stop()).code).toBe(0);
  c.api = await serve(c.w);
  await c.api.post(`${c.path}/turns/${id}/adjust`, { text: "In blue." });
  expect(c.prompts()).toEqual([]);

  await c.api.post("/agents/chat/reset");
  expect((await c.idle()).turns).toMatchObject([{ state: "ended", adjustments: [{ state: "arrived" }] }]);
  expect(c.prompts()).toMatchObject([{ text: expect.stringMatching(/Hello\n\nIn blue\.$/) }]);
});

test("an attached session queues a bounded number of follow-ups, and cannot be interrupted", async () => {
  const c = await chat({ mode: "attached" });
  const sent = [];
  for (let n = 0; n < 21; n++) sent.push(await c.send(`Follow-up ${n}`));

  expect(sent.map(({ status }) => status)).toEqual([...Array(20).fill(202), 429]);
  expect((await c.api.post(`${c.path}/turns/${sent[0].json.id}/interrupt`)).status).toBe(409);
  expect(await c.api.get(c.path)).toMatchObject({ mode: "attached", activeTurnId: null });
  expect(c.prompts()).toEqual([]);
});

test("an unknown mode counts as managed", async () => {
  const c = await chat({ mode: "telepathic" });
  await c.send("gate:g");
  expect([c.opened.json.mode, (await c.send("More")).status]).toEqual(["managed", 409]);
});

test("a chat becomes a draft, and nothing said in it is taken for a goal or a check", async () => {
  const c = await chat({
    roles: { planner: "a" },
    planner: (t) => t.propose([{ title: "Greet", objective: "", criteria: [{ text: "It greets." }] }]),
  });
  await c.send("Add a greeting\n\n## Goal: Not this\n\nCheck: `false`");
  await c.idle();
  const { status, json } = await c.api.post(`${c.path}/plan`);

  expect(status).toBe(201);
  expect(await c.api.when(`/plans/${json.id}`, (plan) => plan.status === "draft")).toMatchObject({
    checks: [],
    goals: [{ title: "Greet" }],
  });
  expect(c.w.turns("planner")[0].prompt).toContain("The agent: Heard:");
});

test("bad input is refused by name", async () => {
  const c = await chat();
  const code = async (answer) => [(await answer).status, (await answer).json.error.code];
  const image = (data) => c.send("Look", { images: [{ mimeType: "image/png", data }] });

  expect(await code(c.api.post("/sessions", { agent: "nobody", repo: c.w.repo }))).toEqual([400, "NO_AGENT"]);
  expect(await code(c.api.post("/sessions", { agent: "chat", repo: join(c.w.root, "gone") }))).toEqual([
    400,
    "NO_REPOSITORY",
  ]);
  expect(await code(c.api.post("/sessions/chat.0/turns", { text: "Hello" }))).toEqual([404, "NO_SESSION"]);
  expect(await code(c.api.post("/sessions", { agent: "chat", repo: "/a\0b" }))).toEqual([400, "BAD_USAGE"]);
  expect(await code(c.send(" "))).toEqual([400, "BAD_USAGE"]);
  expect(await code(image(btoa("<script>alert(1)</script>")))).toEqual([400, "BAD_USAGE"]);
  expect(await code(image(PNG.slice(0, 16) + "A".repeat(8 << 20)))).toEqual([413, "TOO_LARGE"]);
  expect((await c.api.get(c.path)).turns).toEqual([]);
});

test("after a failed turn a chat goes on in a new session, which is told what was said", async () => {
  const c = await chat();
  for (const text of ["The lamp is blue.", "fail", "Which colour?"]) {
    await c.send(text);
    await c.idle();
  }
  const [first, failed, next] = c.prompts();
  expect(failed.env).toEqual(first.env);
  expect(next).toMatchObject({
    resumed: false,
    text: expect.stringMatching(/so far.*The lamp is blue.*Which colour/s),
  });
});
