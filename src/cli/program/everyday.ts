// The five commands that take a brief to a merged branch, in the order of their use.

import type { Command } from "commander";
import { add, lazy, withChangeOptions, withPlanOption } from "./parts.ts";
import { defineRun } from "./run.ts";
import { defineStatus } from "./status.ts";

export function addEveryday(program: Command): void {
  defineRun(program).action(lazy(() => import("../commands/start.ts"), "run"));
  defineStatus(program).action(lazy(() => import("../commands/status.ts"), "status"));
  withChangeOptions(
    add(
      program,
      "answer",
      "Answer a question, and go on in the background",
      'answer "Use the v2 API"',
      "answer --goal G2 yes",
    ),
  )
    .argument("<text>", 'what the agents should do or, where you are asked to accept work, "yes"')
    .option("--goal <goal>", "the goal that asked, if several did")
    .option("--accept", "accept the work, whatever the text says")
    .action(lazy(() => import("../commands/control.ts"), "answer"));
  withPlanOption(
    add(program, "report", "Print what needs you and the proof, as Markdown", "report > report.md"),
  ).action(lazy(() => import("../commands/report.ts"), "report"));
  withPlanOption(
    add(
      program,
      "merge",
      "Bring a plan's work into the branch you are on",
      "merge",
      "merge --through G2",
      "merge --pr",
    ),
  )
    .option("--through <goal>", "only the goals that landed up to that one; the plan need not be done")
    .option("--squash", "as one new commit")
    .option("--rebase", "as copies of its commits, on top of your branch")
    .option("-m, --message <text>", "the message of the merge commit or the squash")
    .option("--pr", "push the work and open a pull request, in place of merging here")
    .action(lazy(() => import("../commands/merge.ts"), "merge"));
}
