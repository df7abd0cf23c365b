// The command line with `run` alone, so that it loads and defines nothing else.

import { run } from "../commands/start.ts";
import { rootCommand } from "../program/root.ts";
import { defineRun } from "../program/run.ts";
import { runCommand } from "../run-command.ts";

export function main(): Promise<void> {
  const program = rootCommand();
  defineRun(program).action(run);
  return runCommand(program);
}
