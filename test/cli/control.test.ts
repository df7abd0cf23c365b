import { expect, test } from "vitest";
import { ONE_GOAL, until, world } from "../support/world.ts";

async function slowOwner(t) {
  if (t.has("half")) return t.write("hello.txt");
  t.sh("touch half; nohup sleep 600 > /dev/null 2>&1 &");
  await t.say("Halfway there.");
  await t.gate("work");
}

async function midTurn() {
  const w = world({ owner: slowOwner });
  const run = w.startRun();
  await w.reached("work");
  return { w, run };
}

test("Ctrl-C pauses the plan, keeps the files, ends every process and says how to resume", async () => {
  const w = world({ owner: slowOwner });
  const run = w.start(["run", "-"], { input: ONE_GOAL });
  await w.reached("work");
  run.child.kill("SIGINT");

  expect(await run.result).toMatchObject({ code: 130, stdout: expect.stringContaining("`steadyhand resume greet`") });
  expect((await w.status()).status).toBe("paused");
  expect(w.processes()).toEqual([]);
  expect((await w.cli("diff", "--goal", "G1")).stdout).toContain("b/half");
  expect((await w.cli("resume")).code).toBe(0);
});

test("SIGTERM leaves the plan stopped, not paused", async () => {
  const { w, run } = await midTurn();
  run.child.kill("SIGTERM");
  expect(await run.result).toMatchObject({ code: 130, json: { status: "stopped" } });
  expect(w.processes()).toEqual([]);
});

test("pause from another terminal stops the turn, which does not count as done or as a failure", async () => {
  const { w, run } = await midTurn();
  expect((await w.status()).status).toBe("running");
  expect((await w.cli("pause", "--json")).json.status).toBe("paused");

  expect(await run.result).toMatchObject({ code: 3, json: { status: "paused", goals: [{ status: "working" }] } });
  expect((await w.kinds()).filter((kind) => /^(turn|checks)/.test(kind))).toEqual(["turn.started", "turn.interrupted"]);
});

test("cancel ends the plan for good", async () => {
  const { w, run } = await midTurn();
  await w.cli("cancel");
  expect(await run.result).toMatchObject({ code: 3, json: { status: "cancelled", goals: [{ status: "cancelled" }] } });
  expect((await w.cli("resume")).code).toBe(3);
  expect(w.turns()).toHaveLength(1);
  expect(w.processes()).toEqual([]);
});

test("a transcript can be read while its turn runs", async () => {
  const { w, run } = await midTurn();
  await until(async () => (await w.cli("log", "--transcript")).stdout.includes("Halfway there."));
  expect(run.child.exitCode).toBe(null);
});

test("list, log, diff and status read the newest plan of this repository, or the one named", async () => {
  const w = world();
  await w.run();
  await w.cli("plan", "-m", "# Later\n\n## Goal: Wait\n\nCheck: `true`");

  expect((await w.cli("list", "--json")).json.map(({ id, status }) => [id, status])).toEqual([
    ["later", "draft"],
    ["greet", "done"],
  ]);
  expect((await w.status()).id).toBe("later");
  expect((await w.cli("diff", "greet")).stdout).toBe(`${w.git("diff", "main", "steadyhand/greet")}\n`);
  const log = await w.log("greet");
  expect(log[0]).toMatchObject({ revision: 1, kind: "plan.created", at: expect.stringMatching(/^\d{4}-.*Z$/) });
  expect(log.at(-1).revision).toBe((await w.status("greet")).revision);
  const elsewhere = await w.start(["status", "greet"], { cwd: w.root }).result;
  expect(elsewhere.stdout).toContain("✓ C1 It exists. (`test -f hello.txt` passed; shown)");
});

test("the report puts what needs the user first", async () => {
  const w = world({ limits: { failedChecks: 1 }, owner: (t) => t.write("other") });
  await w.run("## Goal: Greet\n\nCheck: `cat hello.txt`");
  expect((await w.cli("report")).stdout).toMatch(
    /## Needs you\n\nG1.*steadyhand answer.*## Goals.*No such file.*## Time and tokens/s,
  );
});
