// How confined processes end.

import { expect } from "vitest";
import { until, world } from "../support/world.ts";
import { briefWith, confined } from "./support.ts";

const STRAY = 'setsid env -i sh -c "trap \\"\\" TERM; exec env TEST_WORLD=$TEST_WORLD sleep 600" > /dev/null 2>&1 &';

confined("after kill -9 of the worker nothing is left of its agent or its check, with no recovery", async () => {
  const w = world({
    files: { "stray.sh": STRAY },
    owner: (t) => t.sh("sh stray.sh; touch hello.txt"),
  });
  const run = w.startRun(briefWith('sh stray.sh && touch "$CONTROL/check.reached" && sleep 600'));
  await w.reached("check");
  run.child.kill("SIGKILL");
  await until(() => w.processes().length === 0);
  expect((await w.status()).status).toBe("stopped");
});

confined("a clean stop gives each process time to finish, also after its parent has gone", async () => {
  const script = `
    process.on("SIGTERM", () => setTimeout(() => {
      require("node:fs").appendFileSync(process.env.CONTROL + "/ends", "tidied\\n");
      process.exit();
    }, 300));
    require("node:fs").writeFileSync(process.env.CONTROL + "/check.reached", "");
    setInterval(() => {}, 1000);`;
  const w = world({ files: { "slow.cjs": script } });
  const run = w.startRun(briefWith("node slow.cjs && true"));
  await w.reached("check");
  run.child.kill("SIGINT");
  await run.result;
  expect([w.lines("ends"), w.processes()]).toEqual([["tidied"], []]);
});

confined("a check's exit code is its own, whatever it signals and leaves behind", async () => {
  const w = world({ limits: { failedChecks: 1 } });
  const checks = ["trap '' TERM; kill 0", "kill -9 $PPID; sleep 600 & exit 7", "kill -9 $$"];
  const { json } = await w.run(`## Goal: G\n\n${checks.map((check) => `- Check: \`${check}\``).join("\n")}`);
  expect(json.goals[0].criteria.map(({ evidence }) => evidence.exitCode)).toEqual([0, 7, 137]);
  expect(w.processes()).toEqual([]);
});
