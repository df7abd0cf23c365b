// The commands that try the targets of notifications, and deliver to them.

import type { Command } from "commander";
import { add, addPlain, lazy } from "./parts.ts";

export function addNotifying(program: Command): void {
  const load = () => import("../commands/notify.ts");
  const notify = addPlain(
    program,
    "notify",
    "Try the targets that are told of questions and finished plans",
    "notify test",
  );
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
