// The status command. It has a file of its own because it is also built as a program of its own: see ../quick.

import type { Command } from "commander";
import { add, withPlanOption } from "./parts.ts";

export function defineStatus(program: Command): Command {
  const command = add(program, "status", "Show where a plan stands", "status --watch", "status --json");
  return withPlanOption(command).option("--watch", "keep showing it, until the plan is done or cancelled");
}
