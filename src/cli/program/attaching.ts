// The commands for working inside the user's own harness.

import type { Command } from "commander";
import { add, addPlain, lazy, PLAN, withArgumentOrFlag } from "./parts.ts";

export function addAttaching(program: Command): void {
  withArgumentOrFlag(
    "goal",
    add(program, "release", "End an attached session's claim on a goal", "release G2"),
    "the goal's id (default: every claimed goal of the plan)",
  )
    .option("--plan <plan>", PLAN)
    .action(lazy(() => import("../commands/release.ts"), "release"));
  addPlain(program, "mcp", "Serve steadyhand's tools to a harness, over stdio", "mcp --harness claude")
    .option("--harness <name>", "the harness that starts it, for the record")
    .action(lazy(() => import("../commands/mcp.ts"), "mcp"));
  addPlain(program, "hook", "Answer a harness's hook event, read from stdin", "hook claude < event.json")
    .argument("<harness>", "the harness that sends it")
    .action(lazy(() => import("../hook.ts"), "hook"));
}
