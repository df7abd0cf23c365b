// What a hook costs beside a bare start of Node, with no claim and with one.

import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CLI, rig } from "../rig.mjs";
import { medians, ratio } from "../timing.mjs";
import { briefOf } from "../work.mjs";

export const NODE = "node -e 0";

/** For each state, its targets and the median time of each call in it. */
export async function hookTimes(rounds) {
  const { repo, home, options, run, cli, bareNode } = rig();
  cli(["install", "claude"]);
  const event = (name, session, more) =>
    JSON.stringify({ hook_event_name: name, session_id: session, cwd: repo, ...more });
  const edit = (name, session) =>
    event(name, session, { tool_name: "Write", tool_input: { file_path: join(repo, "a") } });
  const installed = (input) => () => run(join(home, "bin", "steadyhand"), ["hook", "claude"], input);
  const compare = (commands) => medians({ [NODE]: bareNode, ...commands }, rounds);

  const unclaimed = compare({
    "as installed": installed(edit("PreToolUse", "holder")),
    "steadyhand hook": () => cli(["hook", "claude"], edit("PreToolUse", "holder")),
  });

  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], ...options }));
  await client.callTool({ name: "plan", arguments: { brief: briefOf(10) } });
  const claim = await client.callTool({ name: "claim", arguments: {} });
  await client.close();
  installed(event("PostToolUse", "holder", { tool_name: "mcp__steadyhand__claim", tool_response: claim }))();
  if (!installed(edit("PreToolUse", "other"))().includes('"deny"')) throw new Error("The claim is not in force.");

  const claimed = compare({
    "before the holder's edit": installed(edit("PreToolUse", "holder")),
    "after the holder's edit": installed(edit("PostToolUse", "holder")),
    "denying another session's": installed(edit("PreToolUse", "other")),
  });
  return [
    { state: "no claim", times: unclaimed, most: 1.3, aim: 1.1 },
    { state: "a claim", times: claimed, most: 2.2, aim: 1.5 },
  ];
}

export async function measure({ small }) {
  return (await hookTimes(small ? 15 : 60)).map(({ state, times: { [NODE]: node, ...calls }, most, aim }) => ({
    work: `A hook with ${state}`,
    beside: `\`${NODE}\``,
    ...ratio(Math.max(...Object.values(calls)), node),
    most,
    aim,
  }));
}
