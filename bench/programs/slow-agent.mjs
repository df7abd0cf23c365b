// A scripted agent whose every turn takes a set time. As an owner it writes its goal's file; as a reviewer it approves.

import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { serveScript } from "../../src/demo/scripted.ts";

const { STEADYHAND_ROLE: role, STEADYHAND_GOAL: goal } = process.env;

await serveScript(async (turn) => {
  await sleep(Number(process.argv[2]) * 1000);
  if (role === "owner") writeFileSync(goal, "Done.\n");
  else await (await turn.tools()).callTool({ name: "review", arguments: { verdict: "approve", summary: "Good." } });
});
