import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { ONE_GOAL, UNCONFINED, world } from "../support/world.ts";
import { halfway, inStore, kill, midTurn, startUntil } from "./support.ts";

/** No lease runs out in these tests, so nothing that they see can have waited for one. */
const limits = { leaseSeconds: 86_400, failures: 1 };

test("after kill -9 the plan is stopped at once, and resumes with its files and its session", async () => {
  const { w, run } = await midTurn({ limits });
  expect((await w.status()).status).toBe("running");
  await kill(run);
  expect((await w.status()).status).toBe("stopped");

  const { code, json } = await w.cli("resume", "--json");
  expect(code).toBe(0);
  expect(w.git("show", `${json.branch}:half`)).toBe("uncommitted");
  const [first, second] = w.turns();
  expect(second).toMatchObject({ resumed: true, cwd: first.cwd });
  expect(second.prompt).not.toContain("Hand-over");
  expect(json.goals[0].counters.turns).toBe(2);
  expect((await w.kinds()).filter((kind) => /^turn|takeover/.test(kind))).toEqual([
    "turn.started",
    "lease.takeover",
    "turn.interrupted",
    "turn.started",
    "turn.ended",
  ]);
  expect(w.processes()).toEqual([]);
});

test("a session that cannot be resumed is replaced by one with a hand-over", async () => {
  const { w, run } = await midTurn({
    limits,
    owner: async (t) => {
      if (t.n === 3) return t.write("hello.txt");
      t.write(`turn-${t.n}`);
      await (t.n === 1 ? t.report("progress", "The parser is written.") : t.gate("work"));
    },
  });
  await kill(run);
  // The same agent, which now refuses the request for its old session.
  const { agent } = inject("fixtures");
  const forgetful = `sed -u 's|"session/resume"|"session/unknown"|' | node "$@"`;
  w.configure({ agents: { a: { command: "sh", args: ["-c", forgetful, "sh", agent, w.control, "a"] } } });

  const { code, json } = await w.cli("resume", "--json");
  expect(code).toBe(0);
  expect(w.turns()[2]).toMatchObject({
    resumed: false,
    prompt: expect.stringMatching(/Hand-over.*parser is written/s),
  });
  expect(w.git("diff", "--name-only", "main", json.branch)).toBe("hello.txt\nturn-1\nturn-2");
});

test("a report that was recorded before the crash stands, so its turn is not paid for again", async () => {
  const { w, run } = await midTurn({
    limits,
    owner: async (t) => {
      t.write("hello.txt");
      await t.report("done");
      await t.gate("work");
    },
  });
  await kill(run);

  expect((await w.cli("resume")).code).toBe(0);
  expect(w.turns()).toHaveLength(1);
});

test("a turn that always kills steadyhand ends in a question, and is no failure of the agent's", async () => {
  const w = world({
    config: UNCONFINED,
    limits: { ...limits, turns: 2 },
    owner: (t) => process.kill(process.ppid, "SIGKILL") && t.hang(),
  });
  expect((await w.run()).signal).toBe("SIGKILL");
  expect((await w.cli("resume")).signal).toBe("SIGKILL");

  const { code, json } = await w.cli("resume", "--json");
  expect([code, json.status]).toEqual([3, "needs_you"]);
  expect(json.questions[0].text).toContain("used all of its 2 turns");
  expect(await w.kinds()).not.toContain("turn.failed");
  expect(w.turns()).toHaveLength(2);
  expect(w.processes()).toEqual([]);
});

test("a check that always kills steadyhand ends in a question", async () => {
  const w = world({ config: UNCONFINED, limits: { ...limits, turns: 2 } });
  // Not on the base, where it runs beside the owner's turn and would kill at any step.
  expect((await w.run("## Goal: Greet\n\nCheck: `test -f hello.txt && kill -9 $PPID`")).signal).toBe("SIGKILL");
  expect((await w.cli("resume")).signal).toBe("SIGKILL");

  const { code, json } = await w.cli("resume", "--json");
  expect([code, json.questions[0].text]).toEqual([3, expect.stringContaining("steadyhand died while checking")]);
  expect(w.turns()).toHaveLength(1);
});

test("git locks that the dead left are cleared, and the user's is not", async () => {
  const { w, run } = await midTurn({
    limits,
    owner: async (t) => {
      if (t.n === 2) return t.sh("touch hello.txt; git add -A; git commit -m Mine");
      t.sh("touch .git/index.lock .git/HEAD.lock .git/refs/heads/work.lock");
      await t.gate("work");
    },
  });
  await kill(run);
  const users = join(w.repo, ".git/index.lock");
  writeFileSync(users, "");

  expect((await w.cli("resume")).code).toBe(0);
  expect(existsSync(users)).toBe(true);
});

test("a holder whose pid now belongs to another process, as after a reboot, is dead", async () => {
  const { w, run } = await midTurn({ limits });
  await kill(run);
  await inStore(w.home, (db) => db.prepare("update holders set pid = ?").run(process.pid));

  expect((await w.status()).status).toBe("stopped");
  expect((await w.cli("resume")).code).toBe(0);
});

test("a kill while Ctrl-C is saving the files loses none of them", async () => {
  const w = world({ limits, roles: { reviewer: null }, owner: halfway });
  const point = "before commit goal.saved [G1: saving interrupted/0] #1";
  const run = startUntil(w, point, "SIGKILL", ["run", "-"], ONE_GOAL);
  await w.reached("work");
  run.child.kill("SIGINT");
  expect((await run.result).signal).toBe("SIGKILL");
  expect((await w.status()).status).toBe("paused");

  expect((await w.cli("resume")).code).toBe(0);
  expect(w.git("diff", "--name-only", "main", "steadyhand/greet")).toBe("half\nhello.txt");
});
