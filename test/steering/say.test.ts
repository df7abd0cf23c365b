// Talking to a running goal, through the built CLI.

import { expect, test } from "vitest";
import { world } from "../support/world.ts";

const STEERABLE = { STEERABLE: "1" };

function news({ prompt }) {
  return /## New from the user\n\nAttend to this first.\n\n(.*?)\n\n##/s.exec(prompt)?.[1] ?? "";
}

async function midTurn(options) {
  const w = world({ roles: { reviewer: null }, ...options });
  const run = w.startRun();
  await w.reached("work");
  return { w, run };
}

test("steers go into the running turn, in order, and the reviewer knows them too", async () => {
  const { w, run } = await midTurn({
    env: STEERABLE,
    roles: {},
    owner: async (t) => {
      await t.gate("work");
      t.write("hello.txt", t.steers.join(""));
    },
  });
  await w.cli("say", "In French");
  expect(await w.cli("say", "--wait", "And briefly")).toMatchObject({ code: 0, stdout: "Message 2 to G1 arrived.\n" });
  w.open("work");

  const { json } = await run.result;
  expect(json).toMatchObject({ status: "done", goals: [{ messages: [{ state: "arrived" }, { state: "arrived" }] }] });
  expect(w.git("show", `${json.branch}:hello.txt`)).toMatch(/In French.*And briefly/s);
  expect(w.turns("owner")).toHaveLength(1);
  expect(w.turns("reviewer")[0].prompt).toMatch(/In French.*And briefly/s);
});

test("an agent that cannot be steered is interrupted, and goes on with its files and the message", async () => {
  const { w, run } = await midTurn({
    limits: { failures: 1 },
    owner: async (t) => {
      if (t.n > 1) return t.write("hello.txt", t.read("half.txt"));
      t.write("half.txt");
      await t.gate("work");
    },
  });
  expect((await w.cli("say", "--wait", "--json", "In French")).json.message).toMatchObject({ id: 1, state: "arrived" });

  expect((await run.result).code).toBe(0);
  expect(w.turns().map((turn) => [turn.resumed, news(turn)])).toEqual([
    [false, ""],
    [true, "- In French"],
  ]);
});

test("each queued message gets a turn, and one in the inbox rides along without causing any", async () => {
  const { w, run } = await midTurn({
    owner: async (t) => {
      if (t.n === 3) await t.gate("last");
      if (t.n > 1) return t.say("Noted.");
      await t.gate("work");
      t.write("hello.txt");
    },
  });
  await w.cli("say", "--queue", "First");
  await w.cli("say", "--inbox", "By the way");
  await w.cli("say", "--queue", "Second");
  w.open("work");
  await w.reached("last");
  await w.cli("say", "--inbox", "Too late");
  w.open("last");

  const { json } = await run.result;
  expect(w.turns().map(news)).toEqual(["", "- First\n- By the way", "- Second"]);
  expect(json.status).toBe("done");
  expect(json.goals[0].messages.map(({ state }) => state)).toEqual(["arrived", "arrived", "arrived", "unread"]);
  expect((await w.cli("status")).stdout).toContain("Message 4 (inbox), unread: Too late");
});

test("a turn that only answered a message is not the owner's word that it is done", async () => {
  const { w, run } = await midTurn({
    owner: (t) => {
      t.write("hello.txt", "The check passes from the first turn on.\n");
      return [() => t.gate("work"), () => t.say("Halfway."), () => t.write("rest.txt")][t.n - 1]();
    },
  });
  await w.cli("say", "How far are you?");

  const { json } = await run.result;
  expect(w.turns().map(news)).toEqual(["", "- How far are you?", ""]);
  expect(w.git("diff", "--name-only", "main", json.branch)).toBe("hello.txt\nrest.txt");
});

test("messages survive a crash, even of the turn that carried them, and a repeated key adds none", async () => {
  const { w, run } = await midTurn({
    owner: (t) => (t.n < 3 ? t.gate(t.n === 1 ? "work" : "again") : t.write("hello.txt")),
  });
  await w.cli("say", "--queue", "--key", "k", "First");
  run.child.kill("SIGKILL");
  await run.result;
  expect((await w.cli("say", "--queue", "--key", "k", "First")).stdout).toMatch(/^Message 1 to G1 is stored/);
  expect(await w.cli("say", "--wait", "Second")).toMatchObject({ code: 1, stdout: expect.stringContaining("resume") });

  const second = w.start(["resume"]);
  await w.reached("again");
  second.child.kill("SIGKILL");
  await second.result;

  expect((await w.cli("resume")).code).toBe(0);
  expect(w.turns().map(news)).toEqual(["", "- Second", "- Second", "- First"]);
  expect((await w.kinds()).filter((kind) => kind === "message.arrived")).toHaveLength(2);
});

test("a steer reaches a reviewer mid-turn, and a queued message calls the owner back before the goal lands", async () => {
  const { w, run } = await midTurn({
    env: STEERABLE,
    roles: {},
    owner: (t) => t.write("hello.txt", `turn ${t.n}`),
    reviewer: async (t) => {
      await t.gate("work");
      await t.call("review", { verdict: "approve", summary: `Heard: ${t.steers}` });
    },
  });
  await w.cli("say", "--wait", "Mind the spelling");
  await w.cli("say", "--queue", "One more thing");
  w.open("work");

  const { json } = await run.result;
  expect((await w.log()).find(({ kind }) => kind === "goal.reviewed").text).toContain("Mind the spelling");
  expect(w.turns().map(({ role }) => role)).toEqual(["owner", "reviewer", "owner", "reviewer"]);
  expect(w.git("show", `${json.branch}:hello.txt`)).toBe("turn 2");
  expect(await w.cli("say", "Hello?")).toMatchObject({ code: 2, stderr: expect.stringContaining("steadyhand revise") });
});

test("a full queue says so and stores nothing, and no message that it took is forgotten", async () => {
  const w = world();
  await w.cli("plan", "-m", "## Goal: Greet\n\nCheck: `test -f hello.txt`");
  const texts = Array.from({ length: 20 }, (_, index) => `Wish ${index + 1}.`);
  for (const text of texts) await w.cli("say", "--inbox", text);

  expect(await w.cli("say", "--json", "One more")).toMatchObject({ code: 1, json: { error: { code: "QUEUE_FULL" } } });
  expect((await w.cli("accept")).code).toBe(0);
  for (const { prompt } of w.turns()) expect(prompt.match(/Wish \d+\.|One more/g)).toEqual(texts);
  expect(w.turns()).toHaveLength(2);
});
