import { once } from "node:events";
import { get } from "node:http";
import { expect, test } from "vitest";
import { serve, withChatAgents } from "../support/serve.ts";
import { ONE_GOAL, until, world } from "../support/world.ts";

const revisions = ({ seen }) => seen.flatMap(({ type, revision }) => (type === "plan" ? revision : []));

test("a stream has other processes' commits, and resumes across a restart with no gap or repeat", async () => {
  const w = world();
  const first = await serve(w);
  const before = await first.events();
  await until(() => before.seen.length > 0);
  await w.start(["plan", "-"], { input: ONE_GOAL }).result;
  await until(() => revisions(before).includes(1));
  await first.stop("SIGKILL");
  for (const text of ["one", "two"]) await w.cli("steer", "note", text);

  const second = await serve(w);
  const after = await second.events(before.seen.at(-1).eventId);
  await second.post("/plans/greet/note", { text: "three" });
  await until(() => revisions(after).includes(4));
  expect([...before.seen, ...after.seen].map(({ type, revision }) => revision ?? type)).toEqual(["hello", 1, 2, 3, 4]);

  const lost = await second.events("999999");
  expect(await until(() => lost.seen[0])).toMatchObject({ type: "hello", eventId: after.seen.at(-1).eventId });
});

test("a client that stops reading holds up nobody, and gets every chunk when it reads again", async () => {
  const w = withChatAgents(world());
  const api = await serve(w);
  const [stalled] = await once(get(`${api.url}/api/events?after=0`, { headers: api.headers }), "response");
  const path = `/sessions/${(await api.post("/sessions", { agent: "chat", repo: w.repo })).json.id}`;
  await api.post(`${path}/turns`, { text: "flood:16" });
  await api.when(path, ({ turns }) => turns[0].state === "ended");

  const last = await api.get(`${path}/transcript`);
  expect(last.more).toBe(true);
  expect(JSON.stringify(last).length).toBeLessThan(300_000);
  const earlier = await api.get(`${path}/transcript?before=${last.items[0].position}`);
  expect(earlier.items.at(-1).position).toBe(last.items[0].position - 1);

  let text = "";
  for await (const piece of stalled.setEncoding("utf8")) {
    text += piece;
    if (text.slice(-piece.length - 8).includes("end.")) break;
  }
  const positions = [...text.matchAll(/"position":(\d+)/g)].map(([, position]) => Number(position));
  expect(positions).toEqual(Array.from({ length: last.items.at(-1).position }, (_, n) => n + 1));
});
