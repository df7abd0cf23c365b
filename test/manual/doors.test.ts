// One mistake, made at each door, gets one code.

import { expect, test } from "vitest";
import { attachedWorld, harness } from "../attached/support.ts";
import { serve } from "../support/serve.ts";
import { ONE_GOAL, world } from "../support/world.ts";

test("the command line, the API and the tools refuse alike", async () => {
  const w = world();
  const [api, session] = [await serve(w), harness(w, "one")];

  const { error } = (await w.cli("status", "nope", "--json")).json;
  expect(await api.get("/plans/nope")).toEqual({ error });
  expect(await session.call("status", { plan: "nope" })).toBe(`NO_PLAN: ${error.message}`);

  expect(await session.call("plan", {})).toMatch(/^BAD_CALL: .*brief/s);
  expect(await session.call("constructor")).toMatch(/^BAD_CALL: .*hand_off/);
});

test("a flag that a route takes elsewhere, or not at all, is refused and not dropped", async () => {
  const w = world();
  const api = await serve(w);
  const { revision } = (await api.post("/plans", { repo: w.repo, brief: ONE_GOAL })).json;

  for (const [route, body, advice] of [
    ["accept", { maxTokens: 1000 }, 'under "budget"'],
    ["resume", { reserve: 0 }, 'under "budget"'],
    ["accept", { budget: { until: "7pm" } }, "24-hour clock"],
    ["say", { text: "Hi.", queue: true }, '"delivery": "queue"'],
    ["merge", { pr: true }, "merge --pr"],
  ]) {
    const { status, json } = await api.post(`/plans/greet/${route}`, body);
    expect([status, json.error]).toMatchObject([400, { code: "BAD_USAGE", message: expect.stringContaining(advice) }]);
  }
  expect((await w.status()).revision).toBe(revision);
  expect((await api.post("/plans/greet/merge", { pr: false, other: 1 })).json.error.code).toBe("WRONG_STATE");
  expect((await api.post("/plans/greet/accept", { maxCost: 1, budget: { maxCost: 1 } })).status).toBe(200);
});

test("whoever meets a draft is told what starts it", async () => {
  const w = attachedWorld();
  await w.start(["plan", "-"], { input: ONE_GOAL }).result;
  const session = harness(w, "one");

  for (const tool of ["status", "claim", "hand_off"])
    expect(await session.call(tool)).toContain("steadyhand accept greet");
  expect((await w.cli("answer", "yes")).stderr).toContain("steadyhand accept greet");
});
