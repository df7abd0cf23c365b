// The commands that set steadyhand up and keep it tidy.

import { Argument, type Command } from "commander";
import { add, addPlain, lazy, PLAN, withArgumentOrFlag } from "./parts.ts";

export function addMaintenance(program: Command): void {
  const agentCommands = () => import("../commands/agents.ts");
  add(program, "init", "Write steadyhand.json for this repository", "init")
    .option("--force", "replace the one that is there")
    .action(lazy(() => import("../commands/init.ts"), "init"));
  const agents = add(program, "agents", "Show each agent's state, roles and usage", "agents").action(
    lazy(agentCommands, "agents"),
  );
  add(agents, "test", "Make one small real turn with each agent", "agents test claude")
    .argument("[agents...]", "their names (default: all that were found)")
    .action(lazy(agentCommands, "test"));
  add(agents, "reset", "Forget that an agent was limited or signed out", "agents reset codex")
    .argument("[agents...]", "their names (default: all that were found)")
    .action(lazy(agentCommands, "reset"));
  add(program, "doctor", "Check what steadyhand needs, and name each fix", "doctor --fix")
    .option("--fix", "make the fixes that are safe")
    .action(lazy(() => import("../commands/doctor.ts"), "doctor"));
  add(program, "export", "Write a plan and its commits to a folder", "export ../saved", "export greet ../saved")
    .usage("[options] [plan] <dir>")
    .argument("[plan]", PLAN)
    .argument("[dir]", "the folder to write")
    .option("--plan <plan>", "the same as [plan]")
    .option("--force", "replace files there that are not an export of this plan")
    .action(lazy(() => import("../commands/export.ts"), "exportTo"));
  add(program, "import", "Take in an exported plan, or those of ulw-loop", "import ../saved", "import .omo/ulw-loop")
    .argument("<dir>", "an export; or a repository with .omo/ulw-loop, that folder, or one session in it")
    .option("--again", "make a new plan of a source that differs from the one that is here")
    .action(lazy(() => import("../commands/import.ts"), "importFrom"));
  withArgumentOrFlag(
    "plan",
    add(program, "clean", "Remove the checkouts of finished plans", "clean --dry-run"),
    "the plan's id (default: every plan)",
  )
    .option("--dry-run", "show what would be removed, and remove nothing")
    .action(lazy(() => import("../commands/clean.ts"), "clean"));
  add(program, "demo", "Run a sample brief on a sample repository", "demo", "demo --agent claude", "demo --web")
    .option("--web", "show it in the workspace, on a free port")
    .option("--agent <name>", "use this real agent, and its quota, in place of the scripted one")
    .action(lazy(() => import("../commands/demo.ts"), "demo"));
  addPlain(
    program,
    "completion",
    "Print a shell's script for Tab completion",
    "completion fish > ~/.config/fish/completions/steadyhand.fish",
  )
    .addArgument(new Argument("<shell>", "the shell that will load it").choices(["bash", "zsh", "fish"]))
    .action(lazy(() => import("../commands/completion.ts"), "completion"));
}
