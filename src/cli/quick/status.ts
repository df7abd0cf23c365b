// The command line with `status` alone, so that it loads and defines nothing else.

import { status } from "../commands/status.ts";
import { rootCommand } from "../program/root.ts";
import { defineStatus } from "../program/status.ts";
import { runCommand } from "../run-command.ts";
import { exitIfAllWritten } from "../streams.ts";

export async function main(): Promise<void> {
  const program = rootCommand();
  defineStatus(program).action(status);
  await runCommand(program);
  exitIfAllWritten();
}
