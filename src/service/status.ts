// Where the service stands. "Running" means that our own process is alive and listens, whatever the manager says.

import { findCommand } from "../agents/locate.ts";
import type { Context } from "../app/process/context.ts";
import { loadHomeConfig } from "../config/load.ts";
import { Failure, hasCode } from "../core/errors.ts";
import { neededVariables, variablesIn } from "./environment.ts";
import { readText, ServiceFiles, type Start } from "./files.ts";
import { launchd } from "./launchd.ts";
import type { Manager } from "./manager.ts";
import { NOT_OURS, ownershipOf } from "./ownership.ts";
import { systemd } from "./systemd.ts";

export interface Service {
  context: Context;
  manager: Manager;
  files: ServiceFiles;
}

export interface ServiceStatus {
  state: "running" | "starting" | "stopped" | "not_installed";
  manager: Manager["name"];
  file: string;
  pid: number | null;
  url: string | null;
  /** When it starts by itself. Null if the manager did not say. */
  startsAt: "boot" | "login" | "never" | null;
  /** The names in its environment file. */
  variables: string[];
  logs: string;
  /** Each says what is wrong, and the fix. */
  warnings: string[];
}

export function findService(context: Context): Service {
  const has = (program: string): boolean => findCommand(program, context.env) !== null;
  const files = new ServiceFiles(context.home);
  if (has("launchctl")) return { context, files, manager: launchd(context) };
  if (has("systemctl")) return { context, files, manager: systemd(context) };
  throw new Failure(
    "SERVICE_FAILED",
    "Neither systemctl nor launchctl is on PATH. Have this machine's own service manager run `steadyhand serve`.",
  );
}

export function liveStart({ files }: Service): Start | null {
  const start = files.lastStart();
  return start && files.isServing(start.pid) ? start : null;
}

export async function statusOf(service: Service): Promise<ServiceStatus> {
  const { context, manager, files } = service;
  const { name, file, logs } = manager;
  const ownership = ownershipOf(file, context.home);
  const variables = variablesIn(readText(files.environment) ?? "");
  const warnings = ownership === "none" || ownership === "ours" ? [] : [`${file} ${NOT_OURS[ownership]}.`];
  const known = { manager: name, file, pid: null, url: null, startsAt: null, variables, logs, warnings };
  if (ownership !== "ours" && ownership !== "edited") return { state: "not_installed", ...known };

  const warn = (error: unknown): null => {
    if (!hasCode(error, "SERVICE_FAILED", "BAD_CONFIG")) throw error;
    warnings.push(error.message);
    return null;
  };
  const [seen, lingers] = await Promise.all([manager.look().catch(warn), manager.lingers(false)]);
  const live = liveStart(service);
  const config = await Promise.resolve(context.home).then(loadHomeConfig).catch(warn);
  const missing = config ? neededVariables(config).filter((variable) => !variables.includes(variable)) : [];
  const error = !live && files.lastStart()?.error;
  const found = [
    error && `Its last start failed: ${error.message}`,
    live?.url &&
      files.isOutdated(file) &&
      "It runs an earlier version or setup. `steadyhand service restart` mends that.",
    seen?.enabled === false && `${name} will not start it by itself. \`steadyhand service install\` mends that.`,
    name === "systemd" &&
      !lingers &&
      `It ${lingers === null ? "may run" : "runs"} only while you are logged in. \`sudo loginctl enable-linger $USER\` starts it at boot.`,
    missing.length > 0 &&
      `It lacks ${missing.join(", ")}, which config.json names. Run \`steadyhand service install\` from a shell that has that.`,
  ];
  warnings.push(...found.flatMap((warning) => warning || []));
  return {
    state: live?.url ? "running" : live ? "starting" : "stopped",
    ...known,
    pid: live?.pid ?? null,
    url: live?.url ?? null,
    startsAt: seen && (!seen.enabled ? "never" : lingers ? "boot" : "login"),
  };
}
