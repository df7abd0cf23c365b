// The commands that put steadyhand into a harness, and look after it.

import type { Command } from "commander";
import { add, lazy } from "./parts.ts";

const HARNESSES = "any of claude, codex, opencode, gemini or hermes";
const DRY_RUN = "show the diff, and change nothing";

export function addInstalling(program: Command): void {
  const installing = () => import("../commands/install.ts");
  add(program, "install", "Add or update skills, tools and hooks in a harness", "install claude codex --dry-run")
    .argument("<harness...>", HARNESSES)
    .option("--model <name>", 'the model of that one harness\'s subagents; "" for its default')
    .option("--dry-run", DRY_RUN)
    .action(lazy(installing, "install"));
  add(program, "uninstall", "Take steadyhand out of a harness", "uninstall codex")
    .argument("<harness...>", HARNESSES)
    .option("--dry-run", DRY_RUN)
    .action(lazy(installing, "uninstall"));
  add(program, "rollback", "Undo the last install, and keep your edits since", "rollback")
    .option("--dry-run", DRY_RUN)
    .action(lazy(installing, "rollback"));
}
