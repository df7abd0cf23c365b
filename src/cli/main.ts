// The command line, with every command.

import { buildProgram } from "./program/index.ts";
import { runCommand } from "./run-command.ts";

export function main(): Promise<void> {
  return runCommand(buildProgram());
}
