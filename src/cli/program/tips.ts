// The commands for what agents have learned about a repository.

import type { Command } from "commander";
import { add, lazy } from "./parts.ts";

export function addTips(program: Command): void {
  const commands = () => import("../commands/tips.ts");
  const tips = add(program, "tips", "Show what agents have learned about this repository", "tips").action(
    lazy(commands, "list"),
  );
  add(tips, "add", "Add a tip for later planners and owners", 'tips add "The tests need TZ=UTC."')
    .argument("<text>", "what they should know")
    .action(lazy(commands, "add"));
  add(tips, "remove", "Remove a tip", "tips remove 3f9a12c4")
    .argument("<id>", "its id, from the list")
    .action(lazy(commands, "remove"));
}
