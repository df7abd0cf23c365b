// A harness session as steadyhand meets it: an MCP client, and the hook events around each thing that it does.

import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { onTestFinished } from "vitest";
import { CLI, ONE_GOAL, world } from "../support/world.ts";

export const TWO_GOALS = `${ONE_GOAL}\n## Goal: Say goodbye\n\n- It exists. Check: \`test -f bye.txt\`\n`;

export function harness(w, id, { name = "claude", cwd = w.repo } = {}) {
  let connected: Promise<Client> | undefined;
  async function connect() {
    const client = new Client({ name, version: "1" });
    const args = [CLI, "mcp", "--harness", name];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env: w.env }));
    onTestFinished(() => client.close());
    return client;
  }
  const s = {
    /** What the hook printed, or null for nothing. */
    async hook(event, more = {}, env = {}) {
      const input = JSON.stringify({ hook_event_name: event, session_id: id, cwd, ...more });
      // The hook's limit on waiting for the store is real time, which a busy machine can use up.
      for (;;) {
        const before = w.hookProblems().length;
        const { code, stdout, stderr } = await w.start(["hook", name], { input, env }).result;
        if (code !== 0 || stderr) throw new Error(`The hook failed: ${stderr}`);
        const problem = w.hookProblems()[before]?.problem;
        if (!problem) return stdout ? JSON.parse(stdout) : null;
        if (!problem.includes("did not answer")) throw new Error(`The hook gave up: ${problem}`);
      }
    },
    async call(tool, args = {}) {
      connected ??= connect();
      const result = await (await connected).callTool({ name: tool, arguments: args }, undefined, { timeout: 120_000 });
      if (tool === "claim")
        await s.hook("PostToolUse", { tool_name: "mcp__steadyhand__claim", tool_input: args, tool_response: result });
      return result.content[0].text;
    },
    async done() {
      let text = await s.call("report", { status: "done", summary: "Finished." });
      while (text.includes("is still")) text = await s.call("status", { wait: true });
      return text;
    },
    /** The reason, if the edit is denied. */
    async edit(path = "x", tool = { tool_name: "Write", tool_input: { file_path: join(w.repo, path) } }) {
      return (await s.hook("PreToolUse", tool))?.hookSpecificOutput.permissionDecisionReason ?? null;
    },
  };
  return s;
}

export async function claimed({ brief = ONE_GOAL, before = () => {}, ...options } = {}) {
  const w = attachedWorld(options);
  const s = harness(w, "first");
  await s.call("plan", { brief });
  before(w);
  const text = await s.call("claim", { model: "opus" });
  return { w, s, text, session: /session is (\S+)\./.exec(text)[1] };
}

export function attachedWorld(options) {
  const w = world(options);
  return Object.assign(w, { hookProblems: () => w.lines("../home/logs/hooks.jsonl").map((line) => JSON.parse(line)) });
}
