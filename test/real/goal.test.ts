// The real agent programs at work on a goal, through the built CLI.

import { expect, test } from "vitest";
import { ONE_GOAL, world } from "../support/world.ts";
import { inOrder, type ModelRequest, type Script, type Step, type Vendor } from "./model/script.ts";
import { type ModelServer, startModel } from "./model/server.ts";
import { realAgent } from "./programs.ts";

const DONE: Step = { tool: "report", input: { status: "done", summary: "Wrote the greeting." } };

function worldOf(
  model: ModelServer,
  owner: Vendor,
  reviewer: Vendor | null,
  files = {},
  limits = {},
): ReturnType<typeof world> {
  const vendors = reviewer ? [owner, reviewer] : [owner];
  const agents = Object.fromEntries(vendors.map((vendor) => [vendor, realAgent(vendor, model)]));
  return world({ files, limits, roles: { owner, reviewer }, config: { agents } });
}

test.each([
  { owner: "claude", reviewer: "codex" },
  { owner: "codex", reviewer: "claude" },
  { owner: "opencode", reviewer: "gemini" },
  { owner: "gemini", reviewer: "opencode" },
] as const)("$owner finishes a goal that $reviewer sends back once", async ({ owner, reviewer }) => {
  const revise = { verdict: "revise", summary: "Too curt.", findings: [{ text: "Greet the world by name." }] };
  const approve = { verdict: "approve", summary: "Warm enough." };
  const scriptFor = ({ vendor, prompt }: ModelRequest): Script => {
    if (vendor === reviewer) return inOrder({ tool: "review", input: prompt.includes("+world") ? approve : revise });
    if (prompt.includes("Greet the world by name.")) return inOrder({ shell: "echo world >> hello.txt" }, DONE);
    return inOrder({ write: "hello.txt", content: "hello\n" }, DONE);
  };
  const model = await startModel((request) => scriptFor(request)(request));
  const w = worldOf(model, owner, reviewer);
  const run = await w.run(ONE_GOAL);

  expect(run.code, run.stderr).toBe(0);
  const { status, branch } = run.json;
  expect(status).toBe("done");
  expect(w.git("diff", "--name-only", "main", branch)).toBe("hello.txt");
  expect(w.git("show", `${branch}:hello.txt`)).toBe("hello\nworld");
  const recorded = model.requests.filter(({ results }) => results.at(-1)?.includes("Recorded."));
  expect(recorded.map(({ vendor }) => vendor)).toEqual([owner, reviewer, owner, reviewer]);
  expect(w.processes()).toEqual([]);
});

test("codex can serve on its port and reach it", async () => {
  const serve = `
    const server = require("node:http").createServer((_, response) => response.end("served"));
    server.listen(Number(process.env.PORT), "127.0.0.1", async () => {
      const response = await fetch("http://127.0.0.1:" + process.env.PORT);
      require("node:fs").writeFileSync("hello.txt", await response.text());
      process.exit();
    });`;
  const model = await startModel(inOrder({ shell: `'${process.execPath}' serve.cjs` }, DONE));
  const w = worldOf(model, "codex", null, { "serve.cjs": serve });
  const run = await w.run(ONE_GOAL);

  expect(run.code, run.stderr).toBe(0);
  expect(w.git("show", `${run.json.branch}:hello.txt`)).toBe("served");
});

test("codex's server error is a failure, though it ends its turn normally and the check would pass", async () => {
  const model = await startModel(() => ({ status: 500 }));
  const w = worldOf(model, "codex", null, { "hello.txt": "hello\n" }, { backoffs: 1 });
  const run = await w.run(ONE_GOAL);

  expect(run.code, run.stderr).toBe(3);
  expect(run.json.goals).toMatchObject([{ status: "needs_you", criteria: [{ status: "pending" }] }]);
  expect(model.requests, "one that was waited out, and two failures").toHaveLength(3);
});
