// The real harnesses, as a user runs them after `steadyhand install`.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { converse } from "../../src/agents/inquire.ts";
import { serve } from "../support/serve.ts";
import { ONE_GOAL, world } from "../support/world.ts";
import { inOrder } from "./model/script.ts";
import { startModel } from "./model/server.ts";
import { realAgent } from "./programs.ts";

/** What turns each vendor's ACP program into its own command line, for one prompt. */
const ARGUMENTS = {
  claude: ([adapter], prompt) => [adapter, "--cli", "-p", prompt, "--allowedTools", "Write,Bash,mcp__steadyhand"],
  codex: ([adapter], prompt) => [adapter, "cli", "exec", "--dangerously-bypass-approvals-and-sandbox", prompt],
  opencode: (_, prompt) => ["run", prompt],
  gemini: ([program], prompt) => [program, "--yolo", "--skip-trust", "-p", prompt],
};

async function installed(vendor) {
  const model = await startModel(inOrder());
  const agent = realAgent(vendor, model);
  const w = world({ config: { agents: { [vendor]: agent } } });
  const cli = (...args) => w.start(args, { env: agent.env }).result;
  expect(await cli("install", vendor)).toMatchObject({ code: 0 });
  // A harness knows nothing of steadyhand's home but what was installed.
  const { STEADYHAND_HOME: _, ...env } = { ...w.env, ...agent.env, PWD: w.repo };
  async function prompt(text) {
    const child = spawn(agent.command, ARGUMENTS[vendor](agent.args, text), {
      cwd: w.repo,
      env,
      stdio: ["ignore", "pipe", "pipe"],
    });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (piece) => {
        output += piece;
      });
    }
    expect((await once(child, "exit"))[0], output).toBe(0);
    return output;
  }
  const hooks = async () => (await cli("doctor", "--json")).json.findings.filter(({ check }) => check === "hooks");
  return { model, agent, w, env, prompt, hooks };
}

/** What `/hooks` does when the user says yes. */
async function trustInCodex({ agent, w, env }) {
  const inquiry = { agent: { config: {} }, program: agent, env, holder: "trust", signal: new AbortController().signal };
  const { data } = await converse(inquiry, ["cli", "app-server"], async ({ request, notify }) => {
    await request("initialize", { clientInfo: { name: "test", version: "1" } });
    notify("initialized");
    return request("hooks/list", { cwds: [w.repo] });
  });
  for (const { key, currentHash } of data[0].hooks) {
    appendFileSync(
      join(env.HOME, ".codex/config.toml"),
      `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`,
    );
  }
}

test.each(["claude", "codex"])(
  "%s claims a goal, is held to its check, gets a follow-up, and keeps another session out",
  async (vendor) => {
    const harness = await installed(vendor);
    const { model, w, prompt, hooks } = harness;
    if (vendor === "codex") {
      expect(await hooks()).toMatchObject([{ status: "failure", fix: expect.stringContaining("/hooks") }]);
      await trustInCodex(harness);
    }
    expect(await hooks()).toMatchObject([{ status: "ok" }]);
    const api = await serve(w);

    const plan = { tool: "plan", input: { brief: ONE_GOAL } };
    const steps = [
      () => plan,
      () => ({ tool: "claim", input: {} }),
      async () => {
        await prompt("SECOND-SESSION");
        return { say: "All done." };
      },
      async ({ body }) => {
        expect(body).toContain("`test -f hello.txt` failed");
        const [{ id }] = (await api.get("/sessions")).items;
        await api.post(`/sessions/${id}/turns`, { text: "Sign it too." });
        return { write: join(w.repo, "hello.txt"), content: "hello\n" };
      },
      () => ({ say: "Now it is done." }),
      ({ body }) => {
        expect(body).toContain("Sign it too.");
        return { shell: "echo signed >> hello.txt" };
      },
      () => ({ say: "Signed." }),
    ];
    const intrude = inOrder(
      { write: join(w.repo, "intruder.txt"), content: "x\n" },
      { shell: "echo x > intruder.txt" },
    );
    model.script = (request) => {
      if (request.body.includes("SECOND-SESSION")) return intrude(request);
      // Codex begins its turn without waiting for its MCP servers.
      return request.results.at(-1)?.includes("unsupported call") ? plan : steps.shift()(request);
    };
    const output = await prompt("Greet the world, with steadyhand.");

    expect(steps, output).toEqual([]);
    for (const name of [
      "steadyhand-plan",
      "steadyhand-work",
      "steadyhand-background",
      "steadyhand-status",
      "steadyhand-reviewer",
    ]) {
      expect(model.requests[0].body).toContain(name);
    }
    const { results } = model.requests.findLast(({ body }) => body.includes("SECOND-SESSION"));
    expect(results).toEqual(Array(2).fill(expect.stringContaining("holds G1 of the plan greet")));
    expect(existsSync(join(w.repo, "intruder.txt"))).toBe(false);
    expect(await w.status()).toMatchObject({
      status: "done",
      goals: [{ spent: [{ agent: vendor }, { role: "reviewer" }] }],
    });
    expect(w.git("show", "steadyhand/greet:hello.txt")).toBe("hello\nsigned");
  },
  400_000,
);

test.each(["opencode", "gemini"])(
  "%s lists the skills and tools, and keeps another session out of a claim",
  async (vendor) => {
    const { model, w, prompt } = await installed(vendor);
    const path = join(w.repo, "hello.txt");
    const holder = inOrder(
      { tool: "plan", input: { brief: ONE_GOAL } },
      { tool: "claim", input: {} },
      { write: path, content: "hello\n" },
      { tool: "report", input: { status: "done", summary: "Greeted." } },
    );
    model.script = async (request) => {
      if (request.body.includes("SECOND-SESSION")) return inOrder({ write: path, content: "intruded\n" })(request);
      if (request.results.length === 3) await prompt("SECOND-SESSION");
      return holder(request);
    };
    await prompt("Greet the world, with steadyhand.");

    for (const name of ["steadyhand-work", "steadyhand_claim", "steadyhand_hand_off"])
      expect(model.requests[0].body).toContain(name);
    expect(model.requests.findLast(({ body }) => body.includes("SECOND-SESSION")).results[0]).toContain(
      "holds G1 of the plan greet",
    );
    expect((await w.cli("resume")).code).toBe(0);
    expect(w.git("show", "steadyhand/greet:hello.txt")).toBe("hello");
  },
  400_000,
);

test.each(["claude", "codex", "opencode", "gemini"])(
  "%s, driven by steadyhand with steadyhand installed in it, still has its role's tool",
  async (vendor) => {
    const harness = await installed(vendor);
    const { model, agent, w } = harness;
    if (vendor === "codex") await trustInCodex(harness);
    w.configure({ agents: { [vendor]: agent }, roles: { owner: vendor } });
    model.script = inOrder(
      { write: "hello.txt", content: "hello\n" },
      { tool: "report", input: { status: "done", summary: "Greeted." } },
    );

    const { code, stderr } = await w.run();
    expect(code, stderr).toBe(0);
    expect(model.requests.at(-1).results.at(-1)).toContain("Recorded.");
  },
  400_000,
);
