// From one sentence to a merged branch, and the look at a login before walking away, with the real agent programs.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ONE_GOAL, world } from "../support/world.ts";
import { inOrder, type ModelRequest, type Step } from "./model/script.ts";
import { startModel } from "./model/server.ts";
import { realAgent } from "./programs.ts";

const PROPOSAL = {
  title: "Greet the visitor",
  goals: [
    {
      title: "Write the greeting",
      objective: "Put it in hello.txt.",
      criteria: [{ text: "It exists.", check: "test -s hello.txt" }, { text: "It is polite." }],
    },
  ],
  assumptions: ["One line will do."],
};
const FOR_OWNER = "Make it French.";
const FOR_REVIEWER = "Mind the spelling.";

test("one sentence reaches a merged branch, and a steer reaches claude and codex mid-turn", async () => {
  const model = await startModel(inOrder());
  const agents = { claude: realAgent("claude", model), codex: realAgent("codex", model) };
  const w = world({ roles: { planner: "claude", owner: "claude", reviewer: "codex" }, config: { agents } });

  const said: Promise<{ code: number }>[] = [];
  /** Holds the model's reply until the steer has gone in, so that the turn is running all the while. */
  const steerIn = async (text: string): Promise<Step> => {
    said.push(w.cli("say", "--wait", text));
    await said.at(-1);
    return { shell: "true" };
  };
  const steps = new Map<string, Step[]>([
    ["planner", [{ shell: "cat README.md" }, { tool: "propose", input: PROPOSAL }]],
    [
      FOR_OWNER,
      [{ shell: "echo bonjour > hello.txt" }, { tool: "report", input: { status: "done", summary: "Fini." } }],
    ],
    [FOR_REVIEWER, [{ tool: "review", input: { verdict: "approve", summary: "Well spelled." } }]],
  ]);
  model.script = ({ vendor, body }: ModelRequest) => {
    const steer = vendor === "codex" ? FOR_REVIEWER : FOR_OWNER;
    const part = body.includes("You are the planner") ? "planner" : steer;
    if (part === steer && !body.includes(steer)) return steerIn(steer);
    return steps.get(part)?.shift() ?? { say: "Finished." };
  };

  const draft = await w.cli("run", "-m", "Greet the visitor", "--json");
  expect(draft.code, draft.stderr).toBe(3);
  expect(draft.json).toMatchObject({ status: "draft", assumptions: PROPOSAL.assumptions });
  await model.asked(({ results }) => results.some((result) => result.includes("A project.")));

  const run = await w.cli("accept", "--json");
  expect(run.code, run.stderr).toBe(0);
  expect(await Promise.all(said)).toMatchObject([{ code: 0 }, { code: 0 }]);
  const turns = (await w.log()).filter(({ kind }) => /^(turn\.(?!called)|message\.arrived)/.test(kind));
  expect(turns.map(({ kind, data }) => `${data.role} ${kind}`)).toEqual([
    ...["turn.started", "turn.ended"].map((kind) => `planner ${kind}`),
    ...["turn.started", "message.arrived", "turn.ended"].map((kind) => `owner ${kind}`),
    ...["turn.started", "message.arrived", "turn.ended"].map((kind) => `reviewer ${kind}`),
  ]);

  const merged = await w.cli("merge");
  expect(merged.code, merged.stderr).toBe(0);
  expect(w.git("show", "main:hello.txt")).toBe("bonjour");
  expect(readFileSync(join(w.repo, "hello.txt"), "utf8")).toBe("bonjour\n");
  expect([w.git("status", "--porcelain"), w.processes()]).toEqual(["", []]);
}, 300_000);

test("--detach does not leave claude to work with no login, though it opens a session", async () => {
  const model = await startModel(inOrder());
  const claude = realAgent("claude", model);
  delete claude.env?.ANTHROPIC_API_KEY;
  const w = world({ roles: { owner: "claude", reviewer: null }, config: { agents: { claude } } });
  const run = await w.run(ONE_GOAL, "--detach");

  expect(run.code, run.stdout).toBe(1);
  expect(run.json.error).toMatchObject({ code: "AGENT_UNAVAILABLE", message: expect.stringContaining("signed out") });
  expect([model.requests, w.processes()]).toEqual([[], []]);
});

test("--detach spends no turn on logins that work", async () => {
  const model = await startModel(inOrder({ write: "hello.txt", content: "hello\n" }));
  const agents = { claude: realAgent("claude", model), codex: realAgent("codex", model) };
  const w = world({ roles: { owner: "claude", reviewer: "codex" }, config: { agents } });
  const run = await w.run(ONE_GOAL, "--detach");

  expect(run.code, run.stdout).toBe(0);
  expect(await model.asked(() => true)).toMatchObject({ prompt: expect.stringContaining("You are the owner") });
  await w.cli("cancel");
});
