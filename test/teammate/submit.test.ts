// What the user changes in a checkout from `open` becomes a goal's work.

import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { world } from "../support/world.ts";

const BRANCH = "steadyhand/work";
const BRIEF = "# Work\n\n## Goal: One\n\nCheck: `test -f agent.txt && test -f fix.txt`\n";

const blocked = async (t) => {
  t.write("agent.txt", "agent\n");
  if (!t.has("fix.txt")) await t.report("blocked", "I cannot.");
};
const open = async (w, ...args) => (await w.cli("open", "--json", ...args)).json.path;
const roles = (w) => w.turns().map(({ role }) => role);
const changed = (w) => w.git("diff", "--name-only", "main", BRANCH).split("\n");
const errorOf = async (w, ...args) => (await w.cli("submit", "--json", ...args)).json.error.message;

test("a stuck goal is finished by hand, checked and reviewed, and `answer` says what was not handed in", async () => {
  const files = { "steadyhand.json": { setup: "echo made > by-setup.txt", copy: [".env"] }, ".gitignore": ".env\n" };
  const w = world({ files, owner: blocked });
  w.write({ ".env": "API_TOKEN=hunter2hunter2hunter2\n" });
  await w.run(BRIEF);
  expect(await errorOf(w)).toContain("has no opened checkout");
  const path = await open(w, "G1");
  expect(await errorOf(w, "G1")).toContain("There is no change to hand in");

  writeFileSync(join(path, "fix.txt"), "hunter2hunter2hunter2\n");
  expect(await errorOf(w)).toMatch(/Nothing was handed in.*fix\.txt:1/s);
  writeFileSync(join(path, "fix.txt"), "user\n");
  w.git("-C", path, "add", "fix.txt");
  w.git("-C", path, "-c", "user.name=U", "-c", "user.email=u@example.invalid", "commit", "-qm", "Mine");
  appendFileSync(join(path, "agent.txt"), "user\n");
  expect((await w.cli("answer", "Try again.")).stderr).toMatch(/You changed `agent.txt`, `fix.txt` in .*submit G1/);
  expect((await w.cli("resume")).code).toBe(3);

  const before = w.git("-C", path, "status", "--short", "--branch");
  const { json } = await w.start(["submit", "-m", "fix: by hand", "--json"], { cwd: path }).result;
  expect(json.submitted).toMatchObject({ goal: "G1", paths: ["agent.txt", "fix.txt"] });
  expect((await w.cli("resume", "--json")).json.goals).toMatchObject([{ status: "done", strength: "shown" }]);
  expect([roles(w), changed(w)]).toEqual([
    ["owner", "owner", "reviewer"],
    ["agent.txt", "fix.txt"],
  ]);
  expect([w.git("log", "--format=%s", `main..${BRANCH}`), w.git("show", `${BRANCH}:agent.txt`)]).toEqual([
    "fix: by hand",
    "agent\nuser",
  ]);
  expect(w.git("-C", path, "status", "--short", "--branch")).toBe(before);
  expect(await errorOf(w)).toContain("There is no change to hand in");

  // The goal has landed, so a further change to the same lines is a commit of its own.
  writeFileSync(join(path, "fix.txt"), "better\n");
  await w.cli("submit", "G1");
  expect((await w.cli("resume")).code).toBe(0);
  expect([roles(w).slice(3), w.git("show", `${BRANCH}:fix.txt`)]).toEqual([["reviewer"], "better"]);
});

test("an owner at work is stopped, keeps its files, and resolves a conflict with the user's change", async () => {
  const w = world({
    owner: async (t) => {
      if (t.n === 3)
        return t.write("agent.txt", `${/user/.test(t.read("agent.txt"))} ${/second/.test(t.read("agent.txt"))}\n`);
      t.write("agent.txt", t.n === 1 ? "first\n" : "second\n");
      if (t.n === 1) return t.report("progress");
      t.write("more.txt");
      await t.gate("turn");
    },
  });
  const run = w.startRun(BRIEF);
  await w.reached("turn");
  const path = await open(w, "G1");
  for (const name of ["agent.txt", "fix.txt"]) writeFileSync(join(path, name), "user\n");
  expect((await w.cli("submit", "G1")).stdout).toContain("G1 takes your changes");

  expect((await run.result).code).toBe(0);
  expect([changed(w), w.git("show", `${BRANCH}:agent.txt`)]).toEqual([
    ["agent.txt", "fix.txt", "more.txt"],
    "true true",
  ]);
  expect(w.turns("owner")[2].prompt).toContain("I changed `agent.txt`, `fix.txt` by hand");
  expect(readFileSync(join(path, "agent.txt"), "utf8")).toBe("user\n");
});

test("a change to the plan's result is a goal of its own, held to every check", async () => {
  const w = world({ owner: (t) => ["agent.txt", "fix.txt"].map((name) => t.write(name)) });
  await w.run(BRIEF);
  const [result, ofGoal] = [await open(w), await open(w, "G1")];
  for (const path of [result, ofGoal]) writeFileSync(join(path, "extra.txt"), "user\n");
  w.git("-C", result, "rm", "-q", "fix.txt");
  expect(await errorOf(w)).toContain("Several checkouts have changes");
  const asAgent = { STEADYHAND_SESSION: "s", STEADYHAND_PLAN: "work" };
  for (const command of ["submit", "sync"])
    expect((await w.start([command, "--json"], { env: asAgent }).result).json.error.code).toBe("USER_ONLY");

  expect((await w.start(["submit", "--json"], { cwd: result }).result).json.submitted.goal).toBe("G2");
  expect((await w.cli("resume")).code).toBe(0);
  expect([roles(w).slice(2), changed(w)]).toEqual([
    ["owner", "reviewer"],
    ["agent.txt", "extra.txt", "fix.txt"],
  ]);
  expect(w.turns("reviewer").at(-1).prompt).toContain("The user made the change by hand");
});
