// A scripted agent that brings every role to a turn: it plans two goals, and each is blocked once before it is done.

import { writeFileSync } from "node:fs";
import { serveScript } from "../../src/demo/scripted.ts";

const { STEADYHAND_ROLE: role, STEADYHAND_GOAL: goal } = process.env;

const goalFor = (id) => ({
  title: `Write ${id}`,
  objective: `Write the file ${id}.`,
  criteria: [{ text: "It exists.", check: `test -f ${id}` }],
});

const CALLS = {
  planner: () => ["propose", { title: "Bench", goals: ["G1", "G2"].map(goalFor) }],
  owner(prompt) {
    if (!prompt.includes("## Guidance")) return ["report", { status: "blocked", summary: "May I write it?" }];
    writeFileSync(goal, "Done.\n");
    return ["report", { status: "done", summary: "It is written." }];
  },
  arbiter: () => ["rule", { ruling: "revise", reason: "Write it." }],
  reviewer: () => ["review", { verdict: "approve", summary: "Good." }],
};

await serveScript(async ({ prompt, tools }) => {
  const [name, args] = CALLS[role](prompt);
  await (await tools()).callTool({ name, arguments: args });
});
