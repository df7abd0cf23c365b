// service install, status, restart and uninstall.

import { resolve } from "node:path";
import { currentContext } from "../../app/process/context.ts";
import { tokenPath } from "../../http/token.ts";
import type { ServeOptions } from "../../service/files.ts";
import * as changes from "../../service/service.ts";
import { findService, type Service, type ServiceStatus, statusOf } from "../../service/status.ts";
import { stripControl } from "../../system/text.ts";
import { EXIT_STOPPED_SHORT } from "../interruptible.ts";
import { type Colors, columns, type Printing, print } from "../output.ts";
import { progressPrinter } from "../progress.ts";

type Options<T> = Printing & Omit<T, "notice" | "serve">;

export async function install(options: Options<changes.Installing> & ServeOptions): Promise<void> {
  const service = findService(currentContext());
  const { port, host, allowHost } = options;
  const clone = options.clone?.map((path) => resolve(path));
  const serve = Object.fromEntries(
    Object.entries({ port, host, allowHost, clone }).filter(([, value]) => value !== undefined),
  );
  await changes.install(service, { ...options, serve, notice: progressPrinter(options) });
  await show(service, options);
}

export function status(options: Printing): Promise<void> {
  return show(findService(currentContext()), options);
}

export async function restart(options: Options<changes.Stopping>): Promise<void> {
  const service = findService(currentContext());
  await changes.restart(service, { ...options, notice: progressPrinter(options) });
  await show(service, options);
}

export async function uninstall(options: Options<changes.Stopping>): Promise<void> {
  const service = findService(currentContext());
  const removed = await changes.uninstall(service, { ...options, notice: progressPrinter(options) });
  const lingering = removed && (await service.manager.lingers(false));
  print(options, { removed, file: service.manager.file }, () =>
    [
      removed
        ? "The service is uninstalled. Your plans stay, and `steadyhand resume` carries one on."
        : "There is no service.",
      lingering ? "Lingering stays on, since other units may need it. `loginctl disable-linger` turns it off." : "",
    ].join("\n"),
  );
}

async function show(service: Service, options: Printing): Promise<void> {
  const found = await statusOf(service);
  print(options, found, (_, colors) => describe(found, tokenPath(service.context.home), colors));
  if (found.state !== "running") process.exitCode = EXIT_STOPPED_SHORT;
}

const HEADLINES: Record<ServiceStatus["state"], string> = {
  running: "The service is running.",
  starting: "The service is starting.",
  stopped: "The service is not running. `steadyhand service restart` starts it.",
  not_installed: "There is no service. `steadyhand service install` makes it.",
};

function describe(found: ServiceStatus, tokenFile: string, colors: Colors): string {
  const { state, url, pid, startsAt, file, variables, logs, warnings } = found;
  const rows = [
    ["Workspace", url && `${url} (its token is in ${tokenFile})`],
    ["Process", pid],
    ["Starts", startsAt && (startsAt === "never" ? startsAt : `at ${startsAt}`)],
    ["File", file],
    ["Variables", variables.join(", ")],
    ["Log", logs],
  ].flatMap(([name, value]) => (value ? [[`  ${name}`, stripControl(String(value))]] : []));
  return [
    HEADLINES[state],
    ...(state === "not_installed" ? [] : [columns(rows)]),
    ...warnings.map((warning) => colors.yellow(stripControl(warning))),
  ].join("\n");
}
