// The commands for coming back to a result.

import type { Command } from "commander";
import { add, lazy, PLAN } from "./parts.ts";

export function addReturning(program: Command): void {
  add(program, "merge", "Bring a plan's work into the branch you are on", "merge", "merge --through G2", "merge --pr")
    .argument("[plan]", PLAN)
    .option("--through <goal>", "only the goals that landed up to that one; the plan need not be done")
    .option("--pr", "push the work and open a pull request with gh, in place of merging here")
    .action(lazy(() => import("../commands/merge.ts"), "merge"));
}
