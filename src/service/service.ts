// Installs, restarts and uninstalls the service. None of them cuts a turn short unless it is forced.

import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { loadHomeConfig } from "../config/load.ts";
import { assistantName } from "../config/persona-file.ts";
import { Failure } from "../core/errors.ts";
import { unwritable } from "../harness/disk.ts";
import { withLock } from "../system/lock.ts";
import { processTable } from "../system/process-table.ts";
import { type Choice, chosenVariables, servicePath, withVariables } from "./environment.ts";
import { readText, type ServeOptions, writeIfChanged } from "./files.ts";
import { ANSWER_SECONDS } from "./manager.ts";
import { markedText, NOT_OURS, ownershipOf } from "./ownership.ts";
import { liveStart, type Service } from "./status.ts";

export interface Stopping {
  /** Stops running turns instead of waiting for them. */
  force?: boolean;
  notice(text: string): void;
}

export interface Installing extends Stopping, Choice {
  /** What is left out stays as the last install had it. */
  serve: ServeOptions;
  /** Backs up a file at our path that is not ours. */
  replace?: boolean;
  linger?: boolean;
}

const LOOK_MS = 100;
const START_SECONDS = 30;

export async function install(service: Service, options: Installing): Promise<void> {
  const { context, manager, files } = service;
  const { home, env } = context;
  requireUser(service);
  const config = loadHomeConfig(home);
  const variables = chosenVariables(context, config, options);
  const ownership = ownershipOf(manager.file, home);
  const inTheWay = ownership !== "none" && ownership !== "ours";
  if (inTheWay && !options.replace) {
    const fix = "`steadyhand service install --replace` keeps a backup of it, and writes a new one.";
    throw new Failure("FILE_EXISTS", `${manager.file} ${NOT_OURS[ownership]}, so nothing was changed. ${fix}`);
  }
  const before = await manager.look();
  if (inTheWay && ownership !== "edited" && before.pid && !options.force) {
    const fix = "Stop it first, or add --force.";
    throw new Failure("WRONG_STATE", `${manager.file} runs as process ${before.pid}, so nothing was changed. ${fix}`);
  }

  await withFiles(service, () => {
    mkdirSync(join(home, "logs"), { recursive: true, mode: 0o700 });
    writeIfChanged(files.environment, withVariables(readText(files.environment), variables), 0o600);
    files.writeLauncher({ ...files.options(), ...options.serve });
    if (inTheWay) options.notice(`The file that was there is now ${files.backUp(manager.file)}.`);
    const description = `${assistantName(home)}: plans and workspace`;
    const definition = { description, launcher: files.launcher, home, path: servicePath(env, config) };
    writeIfChanged(manager.file, markedText(manager, definition), 0o644);
  });
  await manager.enable();
  if (options.linger !== false) await manager.lingers(true);
  const live = liveStart(service);
  if (!live?.url || live.pid !== before.pid || files.isOutdated(manager.file)) await startAfresh(service, options);
}

/** It then runs this version of steadyhand. */
export async function restart(service: Service, options: Stopping): Promise<void> {
  const { context, manager, files } = service;
  requireUser(service);
  if (!isInstalled(service))
    throw new Failure("WRONG_STATE", "There is no service. `steadyhand service install` makes it.");
  // What would keep it from coming back is found while it still runs.
  loadHomeConfig(context.home);
  await manager.look();
  await withFiles(service, () => files.writeLauncher(files.options()));
  await startAfresh(service, options);
}

/** False if there was none. */
export async function uninstall(service: Service, options: Stopping): Promise<boolean> {
  const { context, manager, files } = service;
  requireUser(service);
  const installed = isInstalled(service);
  if (installed) {
    await manager.look();
    await drain(service, options);
    await manager.remove(async () => {
      const live = liveStart(service);
      if (live) throw failed(service, `${manager.name} says that it has stopped, but process ${live.pid} still runs.`);
      if (ownershipOf(manager.file, context.home) === "ours") rmSync(manager.file);
      else options.notice(`The file that you edited is now ${files.backUp(manager.file)}.`);
    });
  } else if (liveStart(service)) {
    const fix = "`steadyhand service install` puts it back, and the service can then be uninstalled.";
    throw new Failure("WRONG_STATE", `The service still runs, but ${manager.file} is gone. ${fix}`);
  }
  files.remove();
  return installed;
}

/** Refuses a file that is someone else's. */
function isInstalled({ manager, context }: Service): boolean {
  const ownership = ownershipOf(manager.file, context.home);
  if (ownership !== "foreign" && ownership !== "other_home") return ownership !== "none";
  const fix = ownership === "foreign" ? `Use ${manager.name} itself on it.` : "Run this with that STEADYHAND_HOME.";
  throw new Failure("WRONG_STATE", `${manager.file} ${NOT_OURS[ownership]}, so it was left alone. ${fix}`);
}

/** An agent would wait for its own turn to end. */
function requireUser({ context }: Service): void {
  if (context.env.STEADYHAND_SESSION)
    throw new Failure("USER_ONLY", "Only the user can change the service. Ask them to.");
}

/** The lock is not held through a wait, which would keep `--force` from ending it. */
function withFiles({ context }: Service, work: () => void): Promise<void> {
  return withLock(join(context.home, "locks", "service"), AbortSignal.timeout(ANSWER_SECONDS * 1000), async () => {
    try {
      work();
    } catch (error) {
      throw unwritable("SERVICE_FAILED", "The service's files", error);
    }
  });
}

/** Has a running `serve` finish its turns and end, unless that is forced. */
async function drain(service: Service, { force, notice }: Stopping): Promise<void> {
  const live = liveStart(service);
  // One that does not listen yet has no turn.
  if (force || !live?.url) return;
  const started = processTable.find(live.pid)?.started;
  try {
    process.kill(live.pid, "SIGUSR2");
  } catch {
    return; // it has just ended
  }
  notice("Waiting for running turns to end; no new one starts. --force does not wait.");
  while (started !== undefined && processTable.find(live.pid)?.started === started) await sleep(LOOK_MS);
}

async function startAfresh(service: Service, options: Stopping): Promise<void> {
  const { manager, files } = service;
  await drain(service, options);
  const old = files.lastStart()?.pid;
  await manager.restart();
  const limit = AbortSignal.timeout(START_SECONDS * 1000);
  for (;;) {
    const start = files.lastStart();
    const fresh = start?.pid === old ? null : start;
    if (fresh?.url && files.isServing(fresh.pid)) return withFiles(service, () => files.prune());
    if (fresh?.error)
      throw failed(service, `The service is installed, but \`serve\` did not start: ${fresh.error.message}`);
    if (fresh && !processTable.find(fresh.pid) && !files.lastStart()?.error)
      throw failed(service, `The service is installed, but \`serve\` ended at once. Check ${files.environment}.`);
    if (limit.aborted)
      throw failed(
        service,
        `${manager.name} says that it has started, but no new \`serve\` listens after ${START_SECONDS} s.`,
      );
    await sleep(LOOK_MS);
  }
}

function failed({ manager }: Service, what: string): Failure {
  return new Failure("SERVICE_FAILED", `${what} \`${manager.logs}\` shows its log.`);
}
