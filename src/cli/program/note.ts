// The note command. It has a file of its own because it is also built as a program of its own: see ../quick.

import type { Command } from "commander";
import { add, withChangeOptions } from "./parts.ts";

export function defineNote(steer: Command): Command {
  const command = add(steer, "note", "Add a note to the ledger", 'steer note "Staging is down today" --key note-1');
  return withChangeOptions(command).argument("<text>", "the note");
}
