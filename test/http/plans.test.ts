import { expect, test } from "vitest";
import { DIFF } from "../../src/http/review-schemas.ts";
import * as schemas from "../../src/http/schemas.ts";
import { serve } from "../support/serve.ts";
import { ONE_GOAL, world } from "../support/world.ts";

test("a plan goes from a brief to a merge, and each answer has the shape that is described", async () => {
  const w = world({
    owner: (t) =>
      t.n === 1 ? t.report("blocked", "Which word?") : t.say("Writing.").then(() => t.write("hi.txt", "hi\n")),
  });
  const api = await serve(w);
  const read = async (path, schema) => schema.parse(await api.get(path));

  expect(await api.post("/plans", { repo: w.repo, brief: ONE_GOAL })).toMatchObject({
    status: 201,
    json: { id: "greet", status: "draft" },
  });
  const { text } = await api.get("/plans/greet/draft");
  await api.request("PUT", "/plans/greet/draft", { text: text.replace("hello.txt", "hi.txt") });
  expect((await api.post("/plans/greet/accept")).json.status).not.toMatch(/draft|stopped/);
  await api.when("/plans/greet", ({ status }) => status === "needs_you");
  expect((await read("/plans", schemas.list(schemas.PLAN_SUMMARY))).items).toMatchObject([
    { total: 1, questions: [{ goal: "G1" }] },
  ]);
  expect((await read("/plans/greet/goals/G1", schemas.GOAL)).question.kind).toBe("stuck");
  await api.post("/plans/greet/say", { text: "Keep it short.", delivery: "inbox" });
  await api.post("/plans/greet/answer", { text: "Say hi." });
  await api.when(
    "/plans/greet/ledger",
    ({ items }) => items[0].kind === "lease.released" && items.some(({ kind }) => kind === "plan.done"),
  );

  expect(await read("/plans/greet", schemas.PLAN)).toEqual(await w.status());
  const goal = await read("/plans/greet/goals/G1", schemas.GOAL);
  expect(goal).toMatchObject({
    messages: [{ state: "arrived" }],
    reviews: [{ verdict: "approve" }],
    checks: [{ exitCode: 0 }],
  });
  expect(await api.get(`/plans/greet/evidence/${goal.checks[0].id}`)).toEqual({ output: "", tests: null, failed: [] });
  expect((await read("/plans/greet/diff?goal=G1", DIFF)).diff).toContain("+hi");
  expect((await read("/plans/greet/goals/G1/transcript?role=owner", schemas.TRANSCRIPT)).items.at(-1).text).toBe(
    "Writing.",
  );
  const { items: spans } = await read("/plans/greet/timeline", schemas.list(schemas.SPAN));
  expect(
    spans.filter(({ kind }) => kind !== "checks").map(({ kind, role, endedAt }) => endedAt && (role ?? kind)),
  ).toEqual(["owner", "waiting", "owner", "reviewer"]);
  expect((await read("/agents", schemas.list(schemas.AGENT))).items[0]).toMatchObject({ name: "a", state: "ready" });

  const paged = [];
  for (let cursor = ""; cursor !== null; ) {
    const { items, next } = await read(`/plans/greet/ledger?limit=4${cursor}`, schemas.list(schemas.LEDGER_ITEM));
    paged.push(...items);
    cursor = next && `&cursor=${next}`;
  }
  expect(paged.reverse()).toEqual(await w.log());
  expect((await api.post("/plans/greet/merge")).status).toBe(200);
  expect(w.git("show", "main:hi.txt")).toBe("hi");
});

test("refusals have the command line's codes, and lists are paged", async () => {
  const w = world();
  const api = await serve(w);
  const refusal = ({ status, json }) => [status, json.error.code];
  for (const title of ["A", "B", "C"]) await api.post("/plans", { repo: w.repo, brief: `## Goal: ${title}` });

  expect(refusal(await api.request("GET", "/plans/none"))).toEqual([404, "NO_PLAN"]);
  expect(refusal(await api.request("GET", "/nothing"))).toEqual([404, "NOT_FOUND"]);
  expect(refusal(await api.post("/plans", { repo: w.repo, brief: "## Goal: A\nAfter: G9" }))).toEqual([
    400,
    "BAD_BRIEF",
  ]);
  expect(refusal(await api.post("/plans/a/pause"))).toEqual([409, "WRONG_STATE"]);
  expect(refusal(await api.post("/plans/a/steer", { steer: { kind: "drop", goal: "G1" }, reason: "Why not" }))).toEqual(
    [409, "BAD_STEER"],
  );
  const unexplained = (steer) => api.post("/plans/a/steer", { steer }).then(refusal);
  expect(await unexplained({ kind: "drop", goal: "G1" })).toEqual([400, "BAD_USAGE"]);
  expect(await unexplained({ kind: "adopt", suggestion: "S1" })).toEqual([404, "NO_GOAL"]);
  expect(refusal(await api.post("/agents/nobody/reset"))).toEqual([400, "NO_AGENT"]);
  const first = await api.get("/plans?limit=2");
  expect(first.items.map(({ id }) => id)).toEqual(["c", "b"]);
  expect(await api.get(`/plans?limit=2&cursor=${first.next}`)).toMatchObject({ items: [{ id: "a" }], next: null });
});

test("a server that is killed mid-turn is restarted, and its plan goes on by itself", async () => {
  const w = world({ owner: (t) => (t.has("half") ? t.write("hello.txt") : (t.write("half") ?? t.gate("work"))) });
  const first = await serve(w);
  await first.post("/plans", { repo: w.repo, brief: ONE_GOAL });
  await first.post("/plans/greet/accept");
  await w.reached("work");
  await first.stop("SIGKILL");

  const { branch } = await (await serve(w)).when("/plans/greet", ({ status }) => status === "done");
  expect(w.git("diff", "--name-only", "main", branch)).toBe("half\nhello.txt");
});
