// The commands that change a plan's course.

import { type Command, Option } from "commander";
import { defineNote } from "./note.ts";
import { add, addPlain, lazy, repeatable, withChangeOptions } from "./parts.ts";

const FILE = "goals written as in a brief; - reads them from stdin";
const AFTER = 'the goals to wait for, such as "G1,G3" or "none"';
const GOAL = "a goal's id";
const GOAL_PARTS = ["objective", "criterion", "check", "unchanged"];
const UNCHANGED = "it changes no behaviour, so its checks need only hold";

export function addSteering(program: Command): void {
  withChangeOptions(
    add(
      program,
      "say",
      "Talk to a goal while it runs",
      'say "Use the existing parser"',
      'say --queue --goal G2 "Then add a test"',
    ),
  )
    .argument("<text>", "the message")
    .option("--goal <goal>", "the goal, if several are under way")
    .addOption(new Option("--steer", "into the running turn (the default)").conflicts(["queue", "inbox"]))
    .addOption(new Option("--queue", "as the owner's next turn").conflicts("inbox"))
    .option("--inbox", "read at the start of the next turn, without causing one")
    .option("--wait", "return once it has arrived; exit 1 if it cannot now")
    .action(lazy(() => import("../commands/say.ts"), "say"));
  withChangeOptions(add(program, "revise", "Send a landed goal back to its owner", 'revise G2 "Name the flag --quiet"'))
    .argument("<goal>", GOAL)
    .argument("<text>", "what should change")
    .action(lazy(() => import("../commands/control.ts"), "revise"));
  add(
    program,
    "submit",
    "Hand in what you changed in a checkout from open",
    "submit G2",
    'submit -m "fix: trim the name"',
  )
    .argument("[goal]", "the goal whose checkout you changed (default: the one that has changes)")
    .option("--plan <plan>", "the plan (default: the newest of this repository)")
    .option("-m, --message <text>", "the commit message for the goal's whole change")
    .action(lazy(() => import("../commands/submit.ts"), "submit"));
  addSteer(
    addPlain(program, "steer", "Change a plan, running or not", 'steer drop G3 --reason "Not needed after all"'),
  );
}

function addSteer(steer: Command): void {
  const kind = (
    name: "add" | "split" | "reorder" | "reword" | "criterion" | "check" | "drop" | "retry",
    summary: string,
    ...examples: string[]
  ): Command =>
    withChangeOptions(add(steer, name, summary, ...examples.map((example) => `steer ${name} ${example}`)))
      .option("-r, --reason <text>", "why, for the ledger; needed, except for a suggestion")
      .action(lazy(() => import("../commands/steer.ts"), name));

  kind("add", "Add a goal", '"Write the guide" --check "test -s guide.md" -r "Users asked"', "--suggestion S1")
    .argument("[title]", "the goal's title")
    .option("--objective <text>", "what to do")
    .option("--criterion <text>", "something for the reviewer to judge; can be repeated", repeatable)
    .option("--check <command>", "a command that must pass; can be repeated", repeatable)
    .option("--unchanged", UNCHANGED)
    .option("--after <goals>", `${AFTER} (default: the last goal)`)
    .addOption(new Option("--file <file>", FILE).conflicts(GOAL_PARTS))
    .addOption(new Option("--suggestion <id>", "the goal that an owner suggested").conflicts([...GOAL_PARTS, "after"]));
  kind("split", "Replace a goal by smaller ones; the last keeps its criteria", 'G2 "Parse" "Validate" -r "Too big"')
    .argument("<goal>", GOAL)
    .argument("[titles...]", "the parts, in order")
    .option("--file <file>", FILE);
  kind(
    "reorder",
    "Change the order of goals that have not started",
    'G4 G3 -r "Docs first"',
    'G4 --after none -r "Independent"',
  )
    .argument("<goals...>", "in their new order; one alone goes first")
    .option("--after <goals>", AFTER);
  kind(
    "reword",
    "Change a goal's title or objective, or say that it changes no behaviour",
    'G2 --objective "Use YAML" -r "JSON has no comments"',
  )
    .argument("<goal>", GOAL)
    .argument("[title]", "the goal's title")
    .option("--objective <text>", "what to do")
    .option("--unchanged", UNCHANGED)
    .option("--no-unchanged", "it changes behaviour after all");
  kind("criterion", "Add, change or remove a goal's criterion", 'G2 C1 --check "npm test -- parse" -r "Wrong path"')
    .argument("<goal>", GOAL)
    .argument("[criterion]", "the one to change; without it, one is added")
    .option("--text <text>", "what must be true")
    .option("--check <command>", "the command that tells")
    .option("--no-check", "have it judged instead")
    .addOption(new Option("--remove", "remove it").conflicts(["text", "check"]));
  kind("check", "Add or remove a plan-wide check", '"npm run lint" -r "Keep it tidy"')
    .argument("<command>", "a shell command that every goal must pass")
    .option("--remove", "remove it");
  kind("drop", "Drop a goal, or decline a suggestion", 'G3 -r "Not needed"').argument(
    "<goal>",
    `${GOAL}, or a suggestion's`,
  );
  kind("retry", "Give a stuck goal a fresh allowance, or bring a dropped one back", 'G2 -r "The database is up again"')
    .argument("<goal>", GOAL)
    .option("--fresh", "throw its work away, and start from the tip");
  defineNote(steer).action(lazy(() => import("../commands/note.ts"), "note"));
}
