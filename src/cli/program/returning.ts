// The commands for coming back to a result.

import { type Command, Option } from "commander";
import { add, lazy, PLAN } from "./parts.ts";

export function addReturning(program: Command): void {
  add(program, "open", "Start a shell in a checkout of the result", "open", "open G2 --editor", "open --path")
    .argument("[goal]", "that goal's work, even if it has not landed (default: the plan's result)")
    .option("--plan <plan>", PLAN)
    .addOption(new Option("--editor", "start $VISUAL or $EDITOR in place of a shell").conflicts(["path", "json"]))
    .option("--path", "only print where the checkout is")
    .action(lazy(() => import("../commands/open.ts"), "open"));
  add(program, "merge", "Bring a plan's work into the branch you are on", "merge", "merge --through G2", "merge --pr")
    .argument("[plan]", PLAN)
    .option("--through <goal>", "only the goals that landed up to that one; the plan need not be done")
    .option("--pr", "push the work and open a pull request with gh, in place of merging here")
    .action(lazy(() => import("../commands/merge.ts"), "merge"));
}
