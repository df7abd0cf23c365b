import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { openStore } from "../../src/store/store.ts";
import { CLI, ONE_GOAL, until, world } from "../support/world.ts";
import type { World } from "./support.ts";

/** Far more than any pipe holds. */
const OBJECTIVE = "All work and no play. ".repeat(2000).trim();
const GOALS = 20;

async function largePlan(): Promise<World> {
  const w = world();
  const goals = Array.from({ length: GOALS }, (_, n) => `## Goal: Number ${n}\n\n${OBJECTIVE}\n\nCheck: \`true\`\n`);
  await w.start(["plan", "-"], { input: goals.join("\n") }).result;
  for (const n of [1, 2, 3, 4]) await w.cli("steer", "note", `${n} ${OBJECTIVE}`);
  return w;
}

/** Runs `line` in a shell in which `steadyhand` also prints its exit code to stderr. */
function shell(w: World, line: string): { stdout: string; stderr: string } {
  const script = `steadyhand() { node "${CLI}" "$@"; echo "exit $?" >&2; }; ${line}`;
  const { stdout, stderr } = spawnSync("sh", ["-c", script], {
    cwd: w.repo,
    env: w.env,
    encoding: "utf8",
    maxBuffer: 2 ** 26,
  });
  return { stdout, stderr };
}

test("--json arrives whole through a slow pipe, and a closed pipe ends quietly", async () => {
  const w = await largePlan();
  // It takes one byte, so the command is known to be writing, and then leaves the pipe full for a while.
  const slowly = `{ node -e 'fs.readSync(0, b = Buffer.alloc(1)); fs.writeSync(1, b)'; sleep 1; cat; }`;
  for (const command of ["status", "log"]) {
    const whole = (await w.cli(command, "--json")).stdout;
    expect(whole.length).toBeGreaterThan(160_000);
    expect(shell(w, `steadyhand ${command} --json | ${slowly}`)).toEqual({ stdout: whole, stderr: "exit 0\n" });
    expect(shell(w, `steadyhand ${command} --json | head -c 1`)).toEqual({ stdout: "{", stderr: "exit 0\n" });
  }
  expect(shell(w, "steadyhand log --follow | head -c 1").stderr).toBe("exit 0\n");
  expect(shell(w, "steadyhand status --watch --json | head -c 1").stderr).toBe("exit 0\n");
});

test("output that cannot be stored is a failure", async () => {
  const w = world();
  await w.cli("plan", "-m", ONE_GOAL);
  for (const command of ["status", "log"]) {
    // A file open only for reading refuses every write, as a full disk does.
    const { stderr } = shell(w, `steadyhand ${command} --json 1< README.md`);
    expect(stderr).toMatch(/^steadyhand: The output is incomplete .*\nexit 1\n$/);
  }
});

test("a run goes on when its reader leaves", async () => {
  const w = world();
  const { child } = w.start(["run", "-"], { input: ONE_GOAL });
  child.stdout.destroy();
  child.stderr.destroy();
  expect(await once(child, "exit")).toEqual([0, null]);
  expect((await w.status()).status).toBe("done");
});

test("a run goes on while its reader reads nothing", async () => {
  const w = world({ roles: { reviewer: null }, owner: (t) => t.gate("work").then(() => t.write("hello.txt")) });
  const run = w.start(["run", "-"], { input: ONE_GOAL });
  await w.reached("work");
  run.child.stdout.pause();
  const store = await openStore(w.home, { create: false });
  for (let n = 0; n < 1000; n++) await store.plans.commit("greet", { type: "note", text: OBJECTIVE.slice(0, 1400) });
  w.open("work");
  await until(async () => (await store.plans.read("greet")).plan.phase.kind === "done");
  await store.close();

  run.child.stdout.resume();
  const { code, stdout } = await run.result;
  expect([code, stdout.split(OBJECTIVE.slice(0, 1399)).length - 1]).toEqual([0, 1000]);
});
