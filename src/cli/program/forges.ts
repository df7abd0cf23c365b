// The commands that stay with issues and pull requests.

import type { Command } from "commander";
import { add, lazy, parsed, withBudgetOptions, withPlanOption } from "./parts.ts";

export function addForges(program: Command): void {
  withPlanOption(
    add(program, "follow", "Stay with a plan's pull request until it is merged or closed", "follow"),
  ).action(lazy(() => import("../commands/follow.ts"), "follow"));
  withBudgetOptions(
    add(
      program,
      "queue",
      "Take labelled issues to pull requests, and follow them",
      "queue --label agent",
      "queue --label agent --once --max-cost 5",
    )
      .requiredOption(
        "--label <label>",
        "the label that starts work on an issue",
        parsed((text) => text !== "" && text, "a label's name"),
      )
      .option("--once", "do all that is owed now, to its end, and exit"),
  ).action(lazy(() => import("../commands/queue.ts"), "queue"));
}
