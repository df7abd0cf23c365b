// The command line with `steer note` alone, so that it loads and defines nothing else.

import { note } from "../commands/note.ts";
import { defineNote } from "../program/note.ts";
import { rootCommand } from "../program/root.ts";
import { runCommand } from "../run-command.ts";
import { exitIfAllWritten } from "../streams.ts";

export async function main(): Promise<void> {
  const program = rootCommand();
  defineNote(program.command("steer")).action(note);
  await runCommand(program);
  exitIfAllWritten();
}
