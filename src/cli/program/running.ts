// The commands that draft a plan, start it and stop it.

import { type Command, Option } from "commander";
import { add, lazy, withBriefOptions, withDriveOptions, withPlanOption } from "./parts.ts";

export function addRunning(program: Command): void {
  const start = () => import("../commands/start.ts");
  const control = () => import("../commands/control.ts");
  const edit = new Option("--edit", "edit a draft as a brief in $EDITOR, starting from [file] if given");
  withBriefOptions(
    add(
      program,
      "plan",
      "Make the plan as a draft, and start no work",
      "plan brief.md",
      'plan --change "Leave the docs out"',
    ),
  )
    .option("--replace", "start a plan over with this brief")
    .addOption(edit.conflicts(["replace", "message", "change", "addChecks"]))
    .addOption(
      new Option("--change <text>", "ask the planner for changes to a draft").conflicts([
        "replace",
        "message",
        "addChecks",
      ]),
    )
    .option("--plan <plan>", "the plan to replace, edit or change (default: the newest of this repository)")
    .action(lazy(() => import("../commands/plan.ts"), "plan"));
  withDriveOptions(
    withPlanOption(add(program, "accept", "Accept a draft, and drive it", "accept")).option(
      "-y, --yes",
      "ask nothing at the start",
    ),
  ).action(lazy(start, "accept"));
  withDriveOptions(
    withPlanOption(add(program, "resume", "Drive a plan again, or follow a running one", "resume config-loader")),
  ).action(lazy(start, "resume"));
  withDriveOptions(
    withPlanOption(
      add(
        program,
        "sync",
        "Bring your branch's new commits into a plan, and drive it",
        "sync",
        "sync --from origin/main",
      ),
    ).option("--from <branch>", "the branch to bring in (default: the one that the plan started from)"),
  ).action(lazy(start, "sync"));
  withPlanOption(add(program, "pause", "Stop the agents, and keep their work", "pause")).action(lazy(control, "pause"));
  withPlanOption(add(program, "cancel", "End a plan for good; what has landed stays", "cancel config-loader")).action(
    lazy(control, "cancel"),
  );
}
