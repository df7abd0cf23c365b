// What can stand at the end of a half-typed command line, read from the commands' own definitions.

import type { Argument, Command, Option } from "commander";
import { type Candidate, valuesOf } from "./values.ts";

/** Where the finished words have led. */
interface Parsed {
  command: Command;
  operands: string[];
  flags: Map<string, string>;
  /** The option whose value comes next. */
  open: Option | undefined;
  /** After `--`, nothing is a flag. */
  literal: boolean;
}

const FILES = ["file", "dir", "path"];

/** The last of `words` is the one under the cursor, and may be empty. */
export async function suggest(program: Command, words: string[]): Promise<Candidate[] | "files"> {
  // `--plan=x` arrives whole from zsh and fish, and as three words from bash.
  const split = words.flatMap((word) => /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? word);
  const typed = split.pop()?.replace(/^=$/, "") ?? "";
  const found = await candidatesAt(walk(program, split), typed);
  return found === "files" ? found : found.filter(({ value }) => value.startsWith(typed));
}

function walk(program: Command, words: string[]): Parsed {
  const parsed: Parsed = { command: program, operands: [], flags: new Map(), open: undefined, literal: false };
  for (const word of words.filter((each, at) => each !== "=" && !(at === 0 && each === "help"))) {
    const below = parsed.operands.length === 0 && parsed.command.commands.find((each) => each.name() === word);
    if (parsed.open) {
      parsed.flags.set(parsed.open.name(), word);
      parsed.open = undefined;
    } else if (word === "--") parsed.literal = true;
    else if (/^-./.test(word) && !parsed.literal)
      parsed.open = parsed.command.options.find(
        ({ long, short, required }) => required && [long, short].includes(word),
      );
    else if (below) parsed.command = below;
    else parsed.operands.push(word);
  }
  return parsed;
}

async function candidatesAt(parsed: Parsed, typed: string): Promise<Candidate[] | "files"> {
  const { command, operands, flags, open, literal } = parsed;
  const help = command.createHelp();
  const slots = command.registeredArguments;
  const plan = flags.get("plan") ?? (slots[0]?.name() === "plan" ? operands[0] : undefined);
  const valuesFor = async (slot: Argument | Option): Promise<Candidate[] | "files"> => {
    if (slot.argChoices) return slot.argChoices.map((value) => ({ value }));
    // A flag's value is of the kind that its placeholder says, as in `--through <goal>`, or else its own name.
    const kind = ("flags" in slot && /<(?!name>)(\w+)/.exec(slot.flags)?.[1]) || slot.name();
    return FILES.includes(kind) ? "files" : valuesOf(kind, plan);
  };

  if (open) return valuesFor(open);
  if (typed.startsWith("-") && !literal)
    return help
      .visibleOptions(command)
      .flatMap(({ long, description }) => (long ? { value: long, about: description } : []));
  if (command.commands.length > 0 && operands.length === 0)
    return help.visibleCommands(command).map((each) => ({ value: each.name(), about: each.description() }));

  const slot = slots[operands.length] ?? slots.find(({ variadic }) => variadic);
  const found = slot ? await valuesFor(slot) : [];
  // In `export [plan] <dir>`, the first word may be either.
  const orFolder = FILES.includes(slots[operands.length + 1]?.name() ?? "");
  return orFolder && found !== "files" && !found.some(({ value }) => value.startsWith(typed)) ? "files" : found;
}
