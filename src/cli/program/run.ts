// The run command. It has a file of its own because it is also built as a program of its own: see ../quick.

import type { Command } from "commander";
import { add, withBriefOptions, withDriveOptions } from "./parts.ts";

export function defineRun(program: Command): Command {
  const command = add(
    program,
    "run",
    "Make a plan from a brief or an issue, and drive it",
    "run brief.md",
    "run '#12'",
    'run -m "Add a --verbose flag" --yes --detach --until 07:30',
  );
  withBriefOptions(command).option("-y, --yes", "accept the planner's draft, and ask nothing at the start");
  return withDriveOptions(command);
}
