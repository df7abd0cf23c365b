import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serve } from "../support/serve.ts";
import { until } from "../support/world.ts";
import { claimed, harness, TWO_GOALS } from "./support.ts";

test("only the changes since the claim land, proven and reviewed, and the user's index and HEAD stay", async () => {
  const { w, s, text } = await claimed({
    brief: TWO_GOALS,
    before(w) {
      w.write({ "mine.txt": "Not the goal's.\n" });
      w.git("add", "mine.txt");
    },
  });
  const untouched = () => [readFileSync(join(w.repo, ".git/index")), w.git("rev-parse", "HEAD")];
  const before = untouched();
  expect(text).toContain("test -f hello.txt");
  expect(await s.done()).toMatch(/G1 is not done.*`test -f hello.txt` failed/s);
  expect(w.turns()).toEqual([]);

  w.write({ "hello.txt": "hello\n" });
  expect(await s.done()).toMatch(/G1 is proven.*Free to claim: G2/s);
  expect(await s.call("claim")).not.toContain("lacks");
  w.write({ "bye.txt": "bye\n", "hello.txt": "hello again\n" });
  expect(await s.done()).toContain("The plan is done");

  expect(w.turns().map(({ role }) => role)).toEqual(["reviewer", "reviewer"]);
  expect(w.git("diff", "--name-only", "main", "steadyhand/greet")).toBe("bye.txt\nhello.txt");
  expect(untouched()).toEqual(before);
  expect(await w.cli("merge")).toMatchObject({ code: 0 });
  expect([w.git("status", "--porcelain"), w.git("show", "main:hello.txt")]).toEqual(["A  mine.txt", "hello again"]);
});

test("a claim says which landed goals the checkout lacks, and its work goes on top of them", async () => {
  const { w, s } = await claimed({ brief: TWO_GOALS, roles: { reviewer: null } });
  w.write({ "hello.txt": "hello\n" });
  await s.done();
  w.git("clean", "-fq");

  expect(await s.call("claim")).toMatch(/lacks G1.*steadyhand merge greet --through G1/);
  expect(await s.call("claim", { include: ["hello.txt"] })).toMatch(/^BAD_CALL.*would undo what has landed/);
  w.write({ "hello.txt": "another\n", "bye.txt": "" });
  expect(await s.done()).toMatch(/^MERGE_CONFLICT.*hello.txt/s);
  w.git("clean", "-fq", "hello.txt");
  expect(await s.done()).toContain("The plan is done");
});

test("workers leave the plan alone until it is handed off, with the work so far", async () => {
  const { w, s } = await claimed({
    brief: TWO_GOALS,
    owner: (t) => t.sh(t.goal === "G1" ? "mv half hello.txt" : "touch bye.txt"),
  });
  const api = await serve(w);
  // Once the server has driven a later plan to its end, it has passed over this one.
  await api.post("/plans", { repo: w.repo, brief: "# Other\n\n## Goal: Nothing\n\n- Judged." });
  await api.post("/plans/other/accept");
  await api.when("/plans/other", ({ status }) => status === "needs_you");
  expect(await api.get("/plans/greet")).toMatchObject({
    status: "waiting",
    attended: true,
    goals: [{ counters: { turns: 0 } }, { status: "pending" }],
  });

  w.write({ half: "" });
  await s.call("hand_off");
  await api.when("/plans/greet", ({ status }) => status === "done");
});

test("a live claim is taken only by force, and its old holder is told at its next write", async () => {
  const { w, s, session } = await claimed();
  const other = harness(w, "second", { name: "codex" });
  expect(await other.call("claim")).toMatch(new RegExp(`^LEASE_HELD.*claude session ${session} \\(opus\\)`));
  w.write({ "hello.txt": "begun by the first\n" });
  await other.call("claim", { force: true });

  expect(await s.done()).toMatch(/^LEASE_LOST.*codex session/);
  expect(await s.edit()).toContain("taken over");
  expect(await other.done()).toContain("The plan is done");
  expect(await w.kinds()).toContain("lease.takeover");
});

test("a claim that has run out carries on until another session, or a worker, takes it", async () => {
  const { w, s } = await claimed({ limits: { claimSeconds: 1 } });
  const other = harness(w, "second");
  const ranOut = () => until(async () => (await other.edit()).includes("has run out"));
  await ranOut();
  expect(await s.call("report", { status: "progress", summary: "Still here." })).toContain("G1 is with you");
  await ranOut();
  expect(await other.call("claim")).toContain("You hold goal G1");

  expect((await w.cli("resume")).code).toBe(0);
  expect(await other.done()).toMatch(/^LEASE_LOST/);
});

test("delegates may write but not delegate, and what is known of each party is kept", async () => {
  const { w, s } = await claimed();
  const names = ["x", "y", "z"];
  const [told] = await Promise.all(names.map((name) => s.call("delegate", { name, harness: "codex", model: "mini" })));
  const helper = harness(w, "helper", { name: "codex" });
  expect(await helper.edit()).not.toBe(null);
  await helper.call("claim", JSON.parse(/{.*}/.exec(told)[0]));

  expect(await helper.call("delegate", { name: "deeper" })).toMatch(/^FORBIDDEN/);
  expect(await helper.call("delegate", { name: "x", state: "finished" })).toMatch(/^FORBIDDEN/);
  await s.call("delegate", { name: "x", state: "failed" });
  expect(await helper.edit()).toBe(null);
  await s.call("claim");
  await s.call("delegate", { name: "y" });
  await s.hook("UserPromptSubmit", { model: "sonnet" });

  const { claim } = (await w.status()).goals[0];
  expect(claim).toMatchObject({ holder: { harness: "claude", model: "sonnet" }, history: [{ model: "opus" }] });
  expect(claim.delegates.map(({ name, model, state }) => `${name} ${model} ${state}`).sort()).toEqual([
    "x mini failed",
    "y mini working",
    "z mini working",
  ]);
});

test("a checkout serves one claim, and the user can release it", async () => {
  const { w, s } = await claimed({ brief: `${TWO_GOALS}\nAfter: none\n` });
  expect(await s.call("claim", { goal: "G2" })).toMatch(/^LEASE_HELD.*in use for G1/);
  expect((await w.cli("release")).stdout).toContain("Released G1");
  expect(await harness(w, "second").edit()).toBe(null);
  expect(await s.hook("Stop")).toBe(null);
  expect((await w.status()).status).toBe("stopped");
});

test("Resume in the workspace hands the plan to the background, as the command does", async () => {
  const { w, s } = await claimed();
  await s.call("release");
  const api = await serve(w);
  expect((await api.post("/plans/greet/resume")).json.attended).toBe(false);
  await api.when("/plans/greet", ({ status }) => status === "done");
});
