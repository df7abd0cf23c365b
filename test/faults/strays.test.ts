// What is left running where nothing confines. Under bubblewrap nothing is: see test/confine/processes.test.ts.

import { spawn } from "node:child_process";
import { expect, test } from "vitest";
import { UNCONFINED as config, isRunning, ONE_GOAL, until, world } from "../support/world.ts";
import { kill, midTurn, startUntil, type World } from "./support.ts";

/** Leaves an orphan in a session of its own that ignores SIGTERM, and notes its pid. */
const files = {
  "stray.cjs": `
    const { spawn } = require("node:child_process");
    const stay = 'trap "" TERM HUP; echo $$ >> "$CONTROL/strays"; echo ready; exec sleep 600';
    const child = spawn("sh", ["-c", stay], { detached: true, stdio: ["ignore", "pipe", "ignore"] });
    child.stdout.once("data", () => process.exit());`,
};

const alive = (w: World): boolean[] => w.lines("strays").map(Number).map(isRunning);

async function leavesOne(t): Promise<void> {
  if (t.n === 2) return t.write("hello.txt");
  t.sh("node stray.cjs");
  await t.gate("work");
}

test("what an agent and a check leave ends with them", async () => {
  const w = world({
    config,
    files,
    owner: (t) => t.sh("node stray.cjs; touch hello.txt; echo") && t.report("done"),
    // The check's stray is gone by now, and the owner's lasts as long as its session.
    reviewer: (t) => t.gate("review").then(() => t.approve()),
  });
  const run = w.startRun("## Goal: Greet\n\nCheck: `test -f hello.txt && node stray.cjs`");
  await w.reached("review");
  expect(alive(w)).toEqual([true, false]);
  w.open("review");
  expect((await run.result).code).toBe(0);
  expect(alive(w)).toEqual([false, false, false]);
});

test("a recovery ends the strays of the dead, and neither the user's processes nor another plan's", async () => {
  const [{ w, run }, other] = await Promise.all([1, 2].map(() => midTurn({ config, files, owner: leavesOne })));
  const [{ cwd, env }] = w.turns();
  // The same program in the same folder, with every variable of the agent's but the mark.
  const unmarked = Object.entries(env).filter(([name]) => !name.startsWith("STEADYHAND_MARK_"));
  const users = spawn("sleep", ["600"], { cwd, env: Object.fromEntries(unmarked) });
  await kill(run);
  expect(alive(w)).toEqual([true]);

  expect((await w.cli("resume")).code).toBe(0);
  expect(w.processes()).toEqual([users.pid]);
  expect(alive(other.w)).toEqual([true]);
});

test("a check that was running at the crash is ended", async () => {
  const w = world({ config, roles: { reviewer: null } });
  const check =
    'test -f hello.txt || exit 1; test -f "$CONTROL/strays" || { echo $$ > "$CONTROL/strays"; exec sleep 600; }';
  const run = w.startRun(`## Goal: Greet\n\nCheck: \`${check}\``);
  await until(() => alive(w).length > 0);
  await kill(run);
  expect(alive(w)).toEqual([true]);
  expect((await w.cli("resume")).code).toBe(0);
  expect(w.processes()).toEqual([]);
});

test("cancel ends the strays of the dead too", async () => {
  const { w, run } = await midTurn({ config, files, owner: leavesOne });
  await kill(run);
  expect((await w.cli("cancel")).code).toBe(0);
  expect(w.processes()).toEqual([]);
});

test("so does a resume that finds nothing to do", async () => {
  const w = world({ config, files, owner: (t) => t.report("blocked", `No way. ${t.sh("node stray.cjs")}`) });
  const point = "after commit goal.saved question.asked [G1: saving blocked/1] #1";
  expect((await startUntil(w, point, "SIGKILL", ["run", "-"], ONE_GOAL).result).signal).toBe("SIGKILL");
  expect(alive(w)).toEqual([true]);
  expect((await w.cli("resume")).code).toBe(3);
  expect(w.processes()).toEqual([]);
});
