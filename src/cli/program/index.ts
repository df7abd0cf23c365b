// Every command with its arguments and help. A command's code is loaded only when it runs.

import type { Command, CommanderError } from "commander";
import { addAttaching } from "./attaching.ts";
import { addEveryday } from "./everyday.ts";
import { addForges } from "./forges.ts";
import { addInstalling } from "./installing.ts";
import { addMaintenance } from "./maintenance.ts";
import { addNotifying } from "./notifying.ts";
import { lazy } from "./parts.ts";
import { addPersona } from "./persona.ts";
import { addReading } from "./reading.ts";
import { rootCommand } from "./root.ts";
import { addRunning } from "./running.ts";
import { addService } from "./service.ts";
import { addServing } from "./serving.ts";
import { addSteering } from "./steering.ts";
import { addTips } from "./tips.ts";

/** What other tools call our commands. By spelling alone, these would get no hint or a wrong one. */
const MEANT = new Map([
  ["start", "run or resume"],
  ["continue", "resume"],
  ["stop", "pause or cancel"],
  ["kill", "pause or cancel"],
]);

export function buildProgram(): Command {
  const program = rootCommand()
    .description('Hand a brief to your coding agents, walk away, and come back to a branch whose "done" is proven.')
    .exitOverride(suggestByMeaning)
    .configureHelp({ subcommandTerm: (command) => `${command.name()} ${command.usage()}`.replace(" [options]", "") })
    .addHelpText("after", "\nExample:\n  steadyhand run brief.md");
  addEveryday(program.commandsGroup("Every day:"));
  addRunning(program.commandsGroup("Start and stop:"));
  addSteering(program.commandsGroup("Steer:"));
  addReading(program.commandsGroup("Look:"));
  addForges(program.commandsGroup("From issue to pull request:"));
  addServing(program.commandsGroup("Keep running:"));
  addService(program);
  addNotifying(program);
  addInstalling(program.commandsGroup("In your own harness:"));
  addAttaching(program);
  addMaintenance(program.commandsGroup("Set up and tidy:"));
  addTips(program);
  addPersona(program);
  program.helpCommand("help [command]", "Show a command's options and examples");
  addInternal(program);
  return program;
}

function suggestByMeaning(error: CommanderError): never {
  const [unknown, word = ""] = /^error: unknown command '(\w+)'/.exec(error.message) ?? [];
  if (MEANT.has(word)) error.message = `${unknown} (Did you mean ${MEANT.get(word)}?)`;
  throw error;
}

/** What steadyhand starts for itself. */
function addInternal(program: Command): void {
  const hidden = (usage: string): Command => program.command(usage, { hidden: true });
  hidden("drive <plan>").action(lazy(() => import("../commands/start.ts"), "drive"));
  hidden("complete [words...]").action(lazy(() => import("../commands/completion.ts"), "complete"));
  hidden("demo-agent")
    .option("--slow")
    .action(lazy(() => import("../../demo/agent.ts"), "serveDemoAgent"));
}
