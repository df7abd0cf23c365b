// The commands that make a plan and move it.

import { type Command, Option } from "commander";
import { add, BRIEF, changing, driving, lazy, PLAN } from "./parts.ts";

export function addWorking(program: Command): void {
  const start = () => import("../commands/start.ts");
  const control = () => import("../commands/control.ts");
  driving(
    add(
      program,
      "run",
      "Make a plan from a brief, and drive it",
      "run brief.md",
      'run -m "Add a --verbose flag" --yes --detach --until 07:30',
    )
      .argument("[file]", BRIEF)
      .option("-m, --message <text>", "the brief itself, in place of a file")
      .option("-y, --yes", "accept the planner's draft, and ask nothing at the start"),
  ).action(lazy(start, "run"));
  add(
    program,
    "plan",
    "Make the plan as a draft, and start no work",
    "plan brief.md",
    'plan --change "Leave the docs out"',
  )
    .argument("[file]", BRIEF)
    .option("-m, --message <text>", "the brief itself, in place of a file")
    .option("--replace", "start a plan over with this brief")
    .addOption(
      new Option("--edit", "edit a draft as a brief in $EDITOR, starting from [file] if given").conflicts([
        "replace",
        "message",
        "change",
      ]),
    )
    .addOption(
      new Option("--change <text>", "ask the planner for changes to a draft").conflicts(["replace", "message"]),
    )
    .option("--plan <plan>", "the plan to replace, edit or change (default: the newest of this repository)")
    .action(lazy(() => import("../commands/plan.ts"), "plan"));
  driving(
    add(program, "accept", "Accept a draft, and drive it", "accept")
      .argument("[plan]", PLAN)
      .option("-y, --yes", "ask nothing at the start"),
  ).action(lazy(start, "accept"));
  driving(
    add(program, "resume", "Drive a stopped or paused plan, or follow a running one", "resume config-loader").argument(
      "[plan]",
      PLAN,
    ),
  ).action(lazy(start, "resume"));
  changing(
    add(
      program,
      "answer",
      "Answer a plan's question, and carry on in the background",
      'answer "Use the v2 API"',
      "answer --goal G2 yes",
    ),
  )
    .argument("<text>", 'what the agents should do or, where you are asked to accept work, "yes"')
    .option("--goal <goal>", "the goal that asked, if several did")
    .option("--accept", "accept the work, whatever the text says")
    .action(lazy(control, "answer"));
  add(program, "pause", "Stop the agents, and keep their work", "pause")
    .argument("[plan]", PLAN)
    .action(lazy(control, "pause"));
  add(program, "cancel", "End a plan for good; what has landed stays", "cancel config-loader")
    .argument("[plan]", PLAN)
    .action(lazy(control, "cancel"));
  program
    .command("worker")
    .description("Stay, drive every plan that nothing else drives, and run the primer")
    .addHelpText("after", "\nExample:\n  steadyhand worker")
    .action(lazy(() => import("../commands/worker.ts"), "worker"));
}
