// The commands that put steadyhand into a harness, and look after it.

import type { Command } from "commander";
import { add, lazy } from "./parts.ts";

const HARNESSES = "claude, codex, opencode, gemini or hermes";
const DRY_RUN = "show the diff, and change nothing";

export function addInstalling(program: Command): void {
  const installing = () => import("../commands/install.ts");
  add(
    program,
    "install",
    "Add steadyhand's skills, tools and hooks to a harness, or update them",
    "install claude codex --dry-run",
  )
    .argument("<harness...>", HARNESSES)
    .option("--model <name>", 'the model of that one harness\'s subagents; "" for its default')
    .option("--dry-run", DRY_RUN)
    .action(lazy(installing, "install"));
  add(program, "uninstall", "Take them out again", "uninstall codex")
    .argument("<harness...>", HARNESSES)
    .option("--dry-run", DRY_RUN)
    .action(lazy(installing, "uninstall"));
  add(program, "rollback", "Go back to the install before, and keep your edits since", "rollback")
    .option("--dry-run", DRY_RUN)
    .action(lazy(installing, "rollback"));
  add(program, "doctor", "Check everything that steadyhand needs, and name each fix", "doctor --fix")
    .option("--fix", "make the fixes that are safe")
    .action(lazy(() => import("../commands/doctor.ts"), "doctor"));
}
