// The commands that stay: the workspace, and workers.

import type { Command } from "commander";
import { add, addPlain, lazy, parsed, repeatable } from "./parts.ts";

export const port = parsed(
  (text) => /^\d{1,5}$/.test(text) && Number(text) < 65_536 && Number(text),
  "a number up to 65535, or 0 for any free port",
);

export const ALLOW_HOST = [
  "--allow-host <name>",
  "a name by which it is reached, as through a tunnel; can be repeated",
] as const;

export const CLONE = [
  "--clone <path>",
  "with PostgreSQL: a clone here that has a repository's `copy` files; can be repeated",
] as const;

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
    .option(...ALLOW_HOST, repeatable)
    .option(...CLONE, repeatable)
    .action(lazy(() => import("../commands/serve.ts"), "serve"));
  addPlain(
    program,
    "worker",
    "Stay, drive every plan that nothing else drives, and run the primer",
    "worker",
    "worker --clone ~/src/app",
  )
    .option(...CLONE, repeatable)
    .action(lazy(() => import("../commands/worker.ts"), "worker"));
  add(program, "workers", "List the workers that stand by, their load, and when each was last seen", "workers").action(
    lazy(() => import("../commands/workers.ts"), "workers"),
  );
  add(program, "migrate", "Move this home's plans into the PostgreSQL of STEADYHAND_DATABASE_URL", "migrate --dry-run")
    .option("--dry-run", "say what would be moved, and change nothing")
    .action(lazy(() => import("../commands/migrate.ts"), "migrate"));
}
