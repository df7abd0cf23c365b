// The commands that set steadyhand up and keep it tidy.

import type { Command } from "commander";
import { add, lazy } from "./parts.ts";

export function addKeeping(program: Command): void {
  const agentCommands = () => import("../commands/agents.ts");
  add(program, "init", "Write steadyhand.json from what this repository uses", "init")
    .option("--force", "replace the one that is there")
    .action(lazy(() => import("../commands/init.ts"), "init"));
  const agents = add(program, "agents", "Show each agent's state, version, roles and usage", "agents").action(
    lazy(agentCommands, "agents"),
  );
  add(agents, "test", "Make one small real turn with each agent", "agents test claude")
    .argument("[agents...]", "(default: all that were found)")
    .action(lazy(agentCommands, "test"));
  add(agents, "reset", "Forget that an agent was limited or signed out", "agents reset codex")
    .argument("[agents...]", "(default: all that were found)")
    .action(lazy(agentCommands, "reset"));
  add(program, "demo", "Run a sample brief on a sample repository", "demo", "demo --agent claude")
    .option("--agent <name>", "use this real agent, and its quota, in place of the scripted one")
    .action(lazy(() => import("../commands/demo.ts"), "demo"));
}
