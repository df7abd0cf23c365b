// The commands that look at a plan or a branch, and change nothing.

import { type Command, Option } from "commander";
import { add, lazy, PLAN, repeatable, withPlanOption } from "./parts.ts";

export function addReading(program: Command): void {
  add(program, "list", "List this repository's plans", "list --all")
    .option("--all", "those of every repository")
    .action(lazy(() => import("../commands/list.ts"), "list"));
  withPlanOption(add(program, "log", "Print a plan's ledger", "log", "log --goal G1 --transcript"))
    .option("--goal <goal>", "only that goal's")
    .option("-f, --follow", "keep printing, until the plan is done or cancelled")
    .option("--all", "also the history of the plans that this one replaced")
    .option("--transcript", "what the agents were told and said, in place of the ledger")
    .action(lazy(() => import("../commands/log.ts"), "log"));
  withPlanOption(
    add(program, "diff", "Show what a plan has changed", "diff", "diff --goal G2 --stat", "diff > work.patch"),
  )
    .option("--goal <goal>", "that goal's work, even if it has not landed")
    .option("--stat", "only the files and their sizes")
    .action(lazy(() => import("../commands/diff.ts"), "diff"));
  withPlanOption(add(program, "verify", "Run every check again on the plan's branch", "verify")).action(
    lazy(() => import("../commands/verify.ts"), "verify"),
  );
  add(
    program,
    "prove",
    "Prove any branch: do its tests fail without its change?",
    "prove",
    'prove fix-login --base release --check "npm test"',
  )
    .argument("[ref]", "the branch or commit (default: HEAD)")
    .option("--base <ref>", "the branch that it left (default: the default branch)")
    .option(
      "--check <command>",
      "a command that must pass; can be repeated (default: those of steadyhand.json, or detected)",
      repeatable,
    )
    .action(lazy(() => import("../commands/prove.ts"), "prove"));
  add(program, "open", "Start a shell in a checkout of the result", "open", "open G2 --editor", "open --path")
    .argument("[goal]", "that goal's work, even if it has not landed (default: the plan's result)")
    .option("--goal <goal>", "the same as [goal]")
    .option("--plan <plan>", PLAN)
    .addOption(new Option("--editor", "start $VISUAL or $EDITOR in place of a shell").conflicts(["path", "json"]))
    .option("--path", "only print where the checkout is")
    .action(lazy(() => import("../commands/open.ts"), "open"));
}
