// The commands that say who the assistant is.

import type { Command } from "commander";
import { add, addPlain, lazy, parsed } from "./parts.ts";

const IF_HASH = 'write only if the persona still has this hash, from `persona show` ("none": only if there is none)';

const seconds = parsed((text) => /^\d{1,5}$/.test(text) && Number(text), "a whole number of seconds, such as 60");

export function addPersona(program: Command): void {
  const commands = () => import("../commands/persona.ts");
  const persona = addPlain(program, "persona", "Name your assistant, and say how it speaks", "persona set --name Ada");
  add(persona, "show", "Show the persona, and what is outdated", "persona show --json").action(lazy(commands, "show"));
  add(
    persona,
    "set",
    'Change the named members of the persona; "" takes one out',
    'persona set --name Ada --tone "Brief and dry."',
    "persona set --language cs --address informal --user Jana --user-vocative Jano --user-instrumental Janou",
  )
    .option("--name <name>", "the assistant's name")
    .option("--language <language>", "one of en, cs or zh")
    .option("--address <address>", "either formal or informal")
    .option("--user <name>", "your name")
    .option("--user-vocative <name>", "for Czech: your name as you are called (5. pád)")
    .option("--user-instrumental <name>", "for Czech: your name after „s“ (7. pád)")
    .option("--user-accusative <name>", "for Czech: your name after „za“ (4. pád)")
    .option("--user-dative <name>", "for Czech: your name after „k“ (3. pád)")
    .option("--tone <text>", "how it should sound, on one line")
    .option("--if-hash <hash>", IF_HASH)
    .action(lazy(commands, "set"));
  add(persona, "confirm", "Record that the persona is right as it stands", "persona confirm")
    .option("--if-hash <hash>", IF_HASH)
    .action(lazy(commands, "confirm"));
  add(persona, "apply", "Bring the harnesses and services that follow the persona up to date", "persona apply")
    .option("--wait <seconds>", "how long to wait for another apply to end", seconds, 10)
    .action(lazy(commands, "apply"));
}
