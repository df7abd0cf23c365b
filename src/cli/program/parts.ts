// What the commands' definitions share.

import { type Command, InvalidArgumentError } from "commander";
import { DURATION, TIME_OF_DAY } from "../../system/time-formats.ts";
import { namedOnce } from "./named-once.ts";

export const PLAN = "the plan's id, or its start (default: the newest plan of this repository)";

// biome-ignore lint/suspicious/noExplicitAny: commander passes each command its own arguments and options
type Action = (...args: any[]) => Promise<void>;

/** `name` is the export of `load`'s module that does the work. */
export function lazy<Name extends string>(load: () => Promise<Record<Name, Action>>, name: Name): Action {
  return async (...args) => (await load())[name](...args);
}

/** A command that prints no data, or that only holds others. */
export function addPlain(parent: Command, usage: string, summary: string, ...examples: string[]): Command {
  const lines = examples.map((line) => `  steadyhand ${line}`);
  const command = parent.command(usage);
  return command
    .description(summary)
    .addHelpText("after", `\nExample${lines.length > 1 ? "s" : ""}:\n${lines.join("\n")}`)
    .exitOverride((error) => {
      const inner = command.commands.map((each) => each.name()).join(", ");
      const advice = inner ? `Its commands are ${inner}.` : `Example: steadyhand ${examples[0]}`;
      if (["commander.excessArguments", "commander.missingArgument"].includes(error.code))
        error.message = `${error.message.replace(/\.$/, "")}. ${advice}`;
      throw error;
    });
}

export function add(parent: Command, usage: string, summary: string, ...examples: string[]): Command {
  const command = addPlain(parent, usage, summary, ...examples);
  return command.option("--json", "print data as JSON on stdout, and progress on stderr");
}

/** For a command that reads a brief. */
export function withBriefOptions(command: Command): Command {
  return command
    .argument("[file]", "the brief, in Markdown; - reads it from stdin")
    .option("-m, --message <text>", "the brief itself, in place of a file")
    .option("--add-checks", "have the planner add checks to the goals, which keep their words");
}

/** Gives a command its one argument, and a flag of that name too, since that is how other commands take the same thing. */
export function withArgumentOrFlag(name: "plan" | "goal", command: Command, description: string): Command {
  return command
    .argument(`[${name}]`, description)
    .option(`--${name} <${name}>`, `the same as [${name}]`)
    .hook("preAction", ({ processedArgs }) => {
      processedArgs[0] = namedOnce(name, processedArgs[0], command.getOptionValue(name));
    });
}

export function withPlanOption(command: Command): Command {
  return withArgumentOrFlag("plan", command, PLAN);
}

/** For a command that commits one change to a plan. */
export function withChangeOptions(command: Command): Command {
  return command.option("--plan <plan>", PLAN).option("--key <key>", "makes the command safe to repeat");
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** An option's parser. `read` gives false for a value that is not what is `wanted`. */
export function parsed<T>(read: (text: string) => T | false, wanted: string): (text: string) => T {
  return (text) => {
    const value = read(text.trim());
    if (value === false) throw new InvalidArgumentError(`Give ${wanted}.`);
    return value;
  };
}

const tokens = parsed((text) => {
  const [, digits, unit = ""] =
    /^(\d+(?:\.\d+(?=[km]))?)([km]?)$/.exec(text.toLowerCase().replace(/[_,](?=\d{3})/g, "")) ?? [];
  const amount = Math.round(Number(digits) * ({ k: 1e3, m: 1e6 }[unit] ?? 1));
  return Number.isSafeInteger(amount) && amount > 0 && amount;
}, "a whole number above 0, such as 500000 or 500k");
const cost = parsed(
  (text) => (/^\$?\d*\.?\d+$/.test(text) && Number(text.replace("$", ""))) || false,
  "US dollars above 0, such as 7.50",
);
const length = parsed((text) => DURATION.test(text) && text, "a length of time with its unit, such as 90m or 1h30m");
const time = parsed((text) => TIME_OF_DAY.test(text) && text, "a time on the 24-hour clock, such as 07:30");
const percent = parsed(
  (text) => /^\d\d?(\.\d+)?%?$/.test(text) && Number.parseFloat(text),
  "a percentage from 0 to 99",
);

/** For a command that drives a plan. */
export function withDriveOptions(command: Command): Command {
  return withBudgetOptions(
    command.option("-d, --detach", "go on in the background, once logins, setup and the baseline are known to be good"),
  );
}

export function withBudgetOptions(command: Command): Command {
  return command
    .optionsGroup("Budget:")
    .option("--max-tokens <n>", "pause once the plan has used this many tokens, such as 500k", tokens)
    .option("--max-cost <dollars>", "pause once it has cost this many US dollars", cost)
    .option("--max-time <time>", "pause this long from now, such as 2h", length)
    .option("--until <hh:mm>", "pause at this local time", time)
    .option("--reserve <percent>", "how much of each login's weekly window to leave (default: 10)", percent)
    .option("--no-budget", "lift every limit but the reserve");
}
