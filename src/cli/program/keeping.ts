// The commands that set steadyhand up and keep it tidy.

import type { Command } from "commander";
import { add, lazy, PLAN } from "./parts.ts";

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
  add(
    program,
    "export",
    "Write a plan, its history and its commits to a folder",
    "export ../saved",
    "export greet ../saved",
  )
    .usage("[options] [plan] <dir>")
    .argument("[plan]", PLAN)
    .argument("[dir]", "the folder to write")
    .option("--force", "replace files there that are not an export of this plan")
    .action(lazy(() => import("../commands/export.ts"), "exportTo"));
  add(program, "import", "Take in an exported plan, or those of ulw-loop", "import ../saved", "import .omo/ulw-loop")
    .argument("<dir>", "an export; or a repository with .omo/ulw-loop, that folder, or one session in it")
    .option("--again", "make a new plan of a source that differs from the one that is here")
    .action(lazy(() => import("../commands/import.ts"), "importFrom"));
  add(program, "clean", "Remove the checkouts of finished plans", "clean --dry-run")
    .argument("[plan]", "(default: every plan)")
    .option("--dry-run", "show what would be removed, and remove nothing")
    .action(lazy(() => import("../commands/clean.ts"), "clean"));
  add(program, "demo", "Run a sample brief on a sample repository", "demo", "demo --agent claude", "demo --web")
    .option("--web", "show it in the workspace, on a free port")
    .option("--agent <name>", "use this real agent, and its quota, in place of the scripted one")
    .action(lazy(() => import("../commands/demo.ts"), "demo"));
}
