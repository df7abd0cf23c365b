// The commands for working inside the user's own harness.

import type { Command } from "commander";
import { add, lazy, PLAN, taking } from "./parts.ts";

export function addAttaching(program: Command): void {
  taking(
    "goal",
    add(program, "release", "End an attached session's claim on a goal", "release G2"),
    "the goal's id (default: every claimed goal of the plan)",
  )
    .option("--plan <plan>", PLAN)
    .action(lazy(() => import("../commands/release.ts"), "release"));
  program
    .command("mcp")
    .description("Serve steadyhand's tools to a harness, over stdio")
    .option("--harness <name>", "the harness that starts it, for the record")
    .addHelpText("after", "\nExample:\n  steadyhand mcp --harness claude")
    .action(lazy(() => import("../commands/mcp.ts"), "mcp"));
  program
    .command("hook")
    .description("Answer a harness's hook event, read from stdin")
    .argument("<harness>", "the harness that sends it")
    .addHelpText("after", "\nExample:\n  steadyhand hook claude < event.json")
    .action(lazy(() => import("../hook.ts"), "hook"));
}
