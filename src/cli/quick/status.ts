// The command line with `status` alone, so that it loads and defines nothing else.

import { status } from "../commands/status.ts";
import { rootCommand } from "../program/root.ts";
import { defineStatus } from "../program/status.ts";
import { runCommand } from "../run-command.ts";

export function main(): Promise<void> {
  const program = rootCommand();
  defineStatus(program).action(status);
  return runCommand(program);
}
