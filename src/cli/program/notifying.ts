// The commands for a user who is away: notifications, and the service.

import type { Command } from "commander";
import { add, lazy } from "./parts.ts";
import { addService } from "./service.ts";

export function addNotifying(program: Command): void {
  addService(program);
  const load = () => import("../commands/notify.ts");
  const notify = program
    .command("notify")
    .helpGroup("Keep running:")
    .description("Try the targets that are told of questions and finished plans")
    .addHelpText("after", "\nExample:\n  steadyhand notify test");
  add(
    notify,
    "test",
    "Send a test to each target, even in quiet hours, and then what it is still owed",
    "notify test",
    "notify test phone",
  )
    .argument("[target...]", 'names from "notify.targets" in config.json (default: all)')
    .action(lazy(load, "test"));
  notify.command("deliver", { hidden: true }).action(lazy(load, "deliver"));
}
