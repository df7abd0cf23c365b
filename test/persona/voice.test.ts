import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { serve, withChatAgents } from "../support/serve.ts";
import { personaWorld } from "./support.ts";

test("an owner has the persona of the moment at each turn, and reviewers and arbiters never", async () => {
  const p = personaWorld(
    {},
    {
      roles: { arbiter: "c" },
      limits: { rounds: 2 },
      owner: async (t) => {
        await t.gate("owner");
        t.write("hello.txt", `${t.n}`);
      },
      reviewer: (t) => t.revise("Again."),
      arbiter: (t) => t.rule("proceed"),
    },
  );
  p.save({ name: "Adalberta" });
  const running = p.startRun();
  await p.reached("owner");
  await p.persona("set", "--name", "Evangelina");
  p.open("owner");
  expect((await running.result).code).toBe(0);
  const heard = p.turns().map(({ role, prompt }) => `${role} ${prompt.match(/Adalberta|Evangelina/g) ?? "none"}`);
  expect(heard).toEqual(["owner Adalberta", "reviewer none", "owner Evangelina", "reviewer none", "arbiter none"]);
  expect(new Set(p.turns("owner").map(({ pid }) => pid)).size).toBe(1);
});

test("an open chat follows the persona from its next turn, and hears when it is gone", async () => {
  const p = withChatAgents(personaWorld());
  const api = await serve(p);
  const path = `/sessions/${(await api.post("/sessions", { agent: "chat", repo: p.repo })).json.id}`;
  const say = async (text) => {
    await api.post(`${path}/turns`, { text });
    await api.when(path, ({ activeTurnId }) => activeTurnId === null);
    return JSON.parse(p.lines("prompts.jsonl").at(-1)).text;
  };
  expect(await say("One.")).not.toContain("persona");
  await api.post("/persona", { name: "Ada" });
  expect(await say("Two.")).toMatch(/^<persona>.*Your name is Ada\..*<\/persona>\n\nTwo\.$/s);
  expect(await say("/compact")).toBe("/compact");
  rmSync(p.file);
  expect(await say("Three.")).toContain("no longer applies");
  expect(await say("Four.")).toBe("Four.");
  expect((await api.get(path)).turns[1].text).toBe("Two.");
});

test("the API writes over the hash that was read, and answers 409 with the current persona", async () => {
  const p = personaWorld();
  const api = await serve(p);
  expect(await api.get("/persona")).toEqual({ hash: "none", persona: null });
  expect((await api.post("/persona/confirm", {})).status).toBe(404);
  expect((await api.post("/persona/preview", { name: "Ada", language: "cs" })).json.voice).toContain(
    "Jmenuješ se Ada.",
  );
  const first = (await api.post("/persona", { name: "Ada", tone: "Dry.", ifHash: "none" })).json;
  for (const [route, body] of [
    ["/persona", { name: "Eve" }],
    ["/persona/confirm", {}],
  ]) {
    const error = { code: "PERSONA_CHANGED", ...first };
    expect(await api.post(route, { ...body, ifHash: "none" })).toMatchObject({ status: 409, json: { error } });
  }
  const error = { code: "BAD_PERSONA", member: "name" };
  expect(await api.post("/persona", { name: "\ud800" })).toMatchObject({ status: 400, json: { error } });
  expect((await api.post("/persona", { nmae: "Eve" })).status).toBe(400);
  expect((await api.post("/persona", { tone: null, ifHash: first.hash })).json.persona).toEqual({ name: "Ada" });
  expect((await api.post("/persona/apply")).json.state).toBe("in_place");
  expect((await api.get("/persona/targets")).targets).toMatchObject([{ target: "steadyhand", state: "in_place" }]);
  expect((await fetch(`${api.url}/api/persona`)).status).toBe(401);
});
