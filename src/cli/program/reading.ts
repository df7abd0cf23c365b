// The commands that look at a plan and change nothing.

import type { Command } from "commander";
import { add, lazy, PLAN } from "./parts.ts";

export function addReading(program: Command): void {
  const read = () => import("../commands/read.ts");
  add(program, "status", "Show where a plan stands", "status --json")
    .argument("[plan]", PLAN)
    .option("--watch", "keep showing it, until the plan is done or cancelled")
    .action(lazy(read, "status"));
  add(program, "report", "Print the plan's proof as Markdown", "report > report.md")
    .argument("[plan]", PLAN)
    .action(lazy(() => import("../commands/report.ts"), "report"));
  add(program, "list", "List this repository's plans", "list --all")
    .option("--all", "those of every repository")
    .action(lazy(read, "list"));
  add(program, "log", "Print a plan's ledger", "log", "log --goal G1 --transcript")
    .argument("[plan]", PLAN)
    .option("--goal <goal>", "only that goal's")
    .option("-f, --follow", "keep printing, until the plan is done or cancelled")
    .option("--all", "also the history of the plans that this one replaced")
    .option("--transcript", "what the agents were told and said, in place of the ledger")
    .action(lazy(() => import("../commands/log.ts"), "log"));
  add(program, "diff", "Show what a plan has changed", "diff", "diff --goal G2 --stat")
    .argument("[plan]", PLAN)
    .option("--goal <goal>", "that goal's work, even if it has not landed")
    .option("--stat", "only the files and their sizes")
    .action(lazy(() => import("../commands/diff.ts"), "diff"));
  add(program, "verify", "Run every check again on the plan's branch", "verify")
    .argument("[plan]", PLAN)
    .action(lazy(() => import("../commands/verify.ts"), "verify"));
}
