// What a hook costs beside a bare start of Node, with no claim and with one.

import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CLI, describeMachine, percentile, rig } from "./rig.mjs";

const ROUNDS = 60;

const { repo, home, options, run, cli } = rig(() => ({ agents: { unused: { command: "cat" } } }));
cli(["install", "claude"]);
const event = (name, session, more) =>
  JSON.stringify({ hook_event_name: name, session_id: session, cwd: repo, ...more });
const edit = (name, session) =>
  event(name, session, { tool_name: "Write", tool_input: { file_path: join(repo, "a") } });

/** Each round runs every command once, so that all see the same machine. */
function compare(title, target, commands) {
  const all = { "node -e 0": () => run(process.execPath, ["-e", "0"]), ...commands };
  const times = Object.keys(all).map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, command] of Object.values(all).entries()) {
      const begun = performance.now();
      command();
      times[index].push(performance.now() - begun);
    }
  }
  const medians = times.map((each) => percentile(each, 0.5));
  console.log(`${title} (target: ${target} times)`);
  for (const [index, name] of Object.keys(all).entries()) {
    console.log(
      `  ${name.padEnd(30)}${medians[index].toFixed(1).padStart(6)} ms  ${(medians[index] / medians[0]).toFixed(2)}`,
    );
    if (medians[index] > target * medians[0]) process.exitCode = 1;
  }
}

const installed = (input) => () => run(join(home, "bin", "steadyhand"), ["hook", "claude"], input);
console.log(describeMachine());
compare("With no claim", 1.3, {
  "as installed": installed(edit("PreToolUse", "holder")),
  "steadyhand hook": () => cli(["hook", "claude"], edit("PreToolUse", "holder")),
});

const client = new Client({ name: "bench", version: "1" });
await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], ...options }));
const brief = Array.from({ length: 10 }, (_, n) => `## Goal: Write ${n}\n\nCheck: \`test -f ${n}\``).join("\n\n");
await client.callTool({ name: "plan", arguments: { brief } });
const claimed = await client.callTool({ name: "claim", arguments: {} });
await client.close();
installed(event("PostToolUse", "holder", { tool_name: "mcp__steadyhand__claim", tool_response: claimed }))();
if (!installed(edit("PreToolUse", "other"))().includes('"deny"')) throw new Error("The claim is not in force.");

compare("With a claim", 2.2, {
  "before the holder's edit": installed(edit("PreToolUse", "holder")),
  "after the holder's edit": installed(edit("PostToolUse", "holder")),
  "denying another session's": installed(edit("PreToolUse", "other")),
});
