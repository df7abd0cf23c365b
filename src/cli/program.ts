// Every command with its arguments and help. A command's code is loaded only when it runs.

import { Command } from "commander";
import { VERSION } from "../system/self.ts";

const PLAN = "the plan's id (default: the newest plan of this repository)";
const BRIEF = "the brief, in Markdown; - reads it from stdin";

// biome-ignore lint/suspicious/noExplicitAny: commander passes each command its own arguments and options
type Action = (...args: any[]) => Promise<void>;

/** `name` is the export of `load`'s module that does the work. */
function lazy<Name extends string>(load: () => Promise<Record<Name, Action>>, name: Name): Action {
  return async (...args) => (await load())[name](...args);
}

function add(parent: Command, usage: string, summary: string, ...examples: string[]): Command {
  return parent
    .command(usage)
    .description(summary)
    .option("--json", "print data as JSON on stdout, and progress on stderr")
    .addHelpText(
      "after",
      `\nExample${examples.length > 1 ? "s" : ""}:\n${examples.map((line) => `  steadyhand ${line}`).join("\n")}`,
    );
}

export function buildProgram(): Command {
  const program = new Command("steadyhand")
    .description('Hand a brief to your coding agents, walk away, and come back to a branch whose "done" is proven.')
    .version(VERSION)
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .addHelpText("after", "\nExample:\n  steadyhand run brief.md");
  addWorking(program.commandsGroup("Work:"));
  addReading(program.commandsGroup("Look:"));
  addKeeping(program.commandsGroup("Set up and tidy:"));
  addInternal(program);
  return program;
}

function addWorking(program: Command): void {
  const start = () => import("./commands/start.ts");
  const control = () => import("./commands/control.ts");
  add(program, "run", "Make a plan from a brief, and drive it", "run brief.md", 'run -m "Add a --verbose flag"')
    .argument("[file]", BRIEF)
    .option("-m, --message <text>", "the brief itself, in place of a file")
    .option("-y, --yes", "ask nothing at the start")
    .action(lazy(start, "run"));
  add(program, "plan", "Make the plan as a draft, and start no work", "plan brief.md")
    .argument("[file]", BRIEF)
    .option("-m, --message <text>", "the brief itself, in place of a file")
    .action(lazy(start, "plan"));
  add(program, "accept", "Accept a draft, and drive it", "accept")
    .argument("[plan]", PLAN)
    .option("-y, --yes", "ask nothing at the start")
    .action(lazy(start, "accept"));
  add(program, "resume", "Drive a stopped or paused plan, or follow a running one", "resume config-loader")
    .argument("[plan]", PLAN)
    .action(lazy(start, "resume"));
  add(
    program,
    "answer",
    "Answer a plan's question, and carry on in the background",
    'answer "Use the v2 API"',
    "answer --goal G2 yes",
  )
    .argument("<text>", 'what the agents should do or, where you are asked to accept work, "yes"')
    .option("--plan <plan>", PLAN)
    .option("--goal <goal>", "the goal that asked, if several did")
    .option("--accept", "accept the work, whatever the text says")
    .option("--key <key>", "makes the command safe to repeat")
    .action(lazy(control, "answer"));
  add(program, "pause", "Stop the agents, and keep their work", "pause")
    .argument("[plan]", PLAN)
    .action(lazy(control, "pause"));
  add(program, "cancel", "End a plan for good; what has landed stays", "cancel config-loader")
    .argument("[plan]", PLAN)
    .action(lazy(control, "cancel"));

  const steer = program
    .command("steer")
    .description("Change a plan")
    .addHelpText("after", '\nExample:\n  steadyhand steer note "Staging is down today"');
  add(steer, "note", "Add a note to the ledger", 'steer note "Staging is down today" --key note-1')
    .argument("<text>")
    .option("--plan <plan>", PLAN)
    .option("--key <key>", "makes the command safe to repeat")
    .action(lazy(() => import("./commands/steer.ts"), "note"));
}

function addReading(program: Command): void {
  const read = () => import("./commands/read.ts");
  add(program, "status", "Show where a plan stands", "status --json")
    .argument("[plan]", PLAN)
    .action(lazy(read, "status"));
  add(program, "report", "Print the plan's proof as Markdown", "report > report.md")
    .argument("[plan]", PLAN)
    .action(lazy(() => import("./commands/report.ts"), "report"));
  add(program, "list", "List this repository's plans", "list --all")
    .option("--all", "those of every repository")
    .action(lazy(read, "list"));
  add(program, "log", "Print a plan's ledger", "log", "log --goal G1 --transcript")
    .argument("[plan]", PLAN)
    .option("--goal <goal>", "only that goal's")
    .option("--transcript", "what the agents were told and said, in place of the ledger")
    .action(lazy(() => import("./commands/log.ts"), "log"));
  add(program, "diff", "Show what a plan has changed", "diff", "diff --goal G2 --stat")
    .argument("[plan]", PLAN)
    .option("--goal <goal>", "that goal's work, even if it has not landed")
    .option("--stat", "only the files and their sizes")
    .action(lazy(() => import("./commands/diff.ts"), "diff"));
  add(program, "verify", "Run every check again on the plan's branch", "verify")
    .argument("[plan]", PLAN)
    .action(lazy(() => import("./commands/verify.ts"), "verify"));
}

function addKeeping(program: Command): void {
  const setup = () => import("./commands/setup.ts");
  add(program, "init", "Write steadyhand.json from what this repository uses", "init")
    .option("--force", "replace the one that is there")
    .action(lazy(setup, "init"));
  add(program, "agents", "Show the agents found, and the roles they would get", "agents").action(lazy(setup, "agents"));
  add(program, "demo", "Run a sample brief on a sample repository", "demo", "demo --agent claude")
    .option("--agent <name>", "use this real agent, and its quota, in place of the scripted one")
    .action(lazy(() => import("./commands/demo.ts"), "demo"));
}

/** What steadyhand starts for itself. */
function addInternal(program: Command): void {
  const hidden = (usage: string): Command => program.command(usage, { hidden: true });
  hidden("drive <plan>").action(lazy(() => import("./commands/start.ts"), "drive"));
  hidden("tools").action(lazy(() => import("./commands/tools.ts"), "tools"));
  hidden("demo-agent").action(lazy(() => import("../demo/agent.ts"), "serveDemoAgent"));
}
