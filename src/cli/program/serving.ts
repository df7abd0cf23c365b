// The command that serves the workspace.

import { type Command, InvalidArgumentError } from "commander";
import { add, lazy, repeatable } from "./parts.ts";

function port(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) < 65_536) return Number(text);
  throw new InvalidArgumentError("Give a number up to 65535, or 0 for any free port.");
}

export function addServing(program: Command): void {
  add(
    program,
    "serve",
    "Serve the workspace for a browser, with a worker",
    "serve",
    "serve --allow-host laptop.example.net",
  )
    .option("--port <n>", "the port to listen on", port, 7878)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--allow-host <name>", "a name by which it is reached, as through a tunnel; can be repeated", repeatable)
    .action(lazy(() => import("../commands/serve.ts"), "serve"));
}
