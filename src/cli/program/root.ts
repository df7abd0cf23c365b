// The command that holds all others, with the settings that they inherit from it.

import { Command } from "commander";
import { version } from "../../../package.json";

/** Its errors are thrown and not printed, for ../run-command.ts to report. */
export function rootCommand(): Command {
  return new Command("steadyhand")
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: () => {} });
}
