// The commands that run `serve` as a service.

import type { Command } from "commander";
import { add, addPlain, lazy, repeatable } from "./parts.ts";
import { ALLOW_HOST, CLONE, port } from "./serving.ts";

const FORCE = "stop running turns instead of waiting for them to end";

export function addService(program: Command): void {
  const load = () => import("../commands/service.ts");
  const service = addPlain(
    program,
    "service",
    "Run serve under systemd or launchd, so that plans carry on after a reboot",
    "service install",
  );
  add(
    service,
    "install",
    "Install and start the service, or bring it up to date with this shell's PATH and variables",
    "service install",
    "service install --port 8000 --env GH_TOKEN",
  )
    .option("--port <n>", "the port to listen on (default: as before, or 7878)", port)
    .option("--host <address>", "the address to listen on (default: as before, or 127.0.0.1)")
    .option(...ALLOW_HOST, repeatable)
    .option(...CLONE, repeatable)
    .option("--env <name>", "a variable of this shell that the service needs too; can be repeated", repeatable)
    .option("--unset <name>", "a variable that the service should not have; can be repeated", repeatable)
    .option("--no-linger", "do not ask systemd to run it while you are logged out")
    .option("--replace", "back up and replace a file at the service's path that steadyhand did not write")
    .option("--force", FORCE)
    .action(lazy(load, "install"));
  add(service, "status", "Say whether the service runs; exit 3 if it does not", "service status").action(
    lazy(load, "status"),
  );
  add(service, "restart", "Restart the service on this version, once its running turns have ended", "service restart")
    .option("--force", FORCE)
    .action(lazy(load, "restart"));
  add(service, "uninstall", "Stop and remove the service, once its running turns have ended", "service uninstall")
    .option("--force", FORCE)
    .action(lazy(load, "uninstall"));
}
