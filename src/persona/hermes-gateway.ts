// Brings Hermes's gateway onto the files that were written for it: rereads the units, and restarts it when it is idle.

import { findCommand } from "../agents/locate.ts";
import { Failure } from "../core/errors.ts";
import { look } from "../harness/disk.ts";
import { oldPromptIsBack } from "./hermes-refresh.ts";
import { askGateway } from "./hermes-socket.ts";
import type { Answer } from "./rules/apply.ts";
import { type GatewayFacts, needsRestart, type Refresh, runsOnOldFiles } from "./rules/hermes.ts";
import { applied, failed, type Round, type TargetContext, waiting } from "./target.ts";
import { commandUnit, describeUnitChanging, lookAtUnit, type Unit } from "./units.ts";

export interface GatewayPaths {
  /** Hermes's home. */
  folder: string;
  /** Ours, which the gateway reads when it starts. */
  files: string[];
}

async function gatewayUnit(given: TargetContext): Promise<Unit> {
  const { context, config, record } = given;
  // Without systemd there is no unit, and SOUL.md alone needs none.
  if (!config.hermesUser && !findCommand("systemctl", context.env))
    return { activity: "stopped", startedAt: null, needsReload: false, execStart: "", environment: "" };
  const unit = await lookAtUnit(given, config.hermesUnit);
  return { ...unit, needsReload: unit.needsReload || record.now.reloadOwed };
}

function factsOf(
  { config, record }: TargetContext,
  { startedAt, needsReload }: Unit,
  { files }: GatewayPaths,
): GatewayFacts {
  if (startedAt === null)
    throw new Failure("SERVICE_FAILED", `systemd does not say when ${config.hermesUnit} started.`);
  const changedAt = [record.now.reloadedAt, ...files.map((path) => look(path)?.mtimeMs ?? 0)];
  return { startedAt, needsReload, changedAt, now: Date.now() + 1 };
}

export async function gatewayDifferences(given: TargetContext, places: GatewayPaths): Promise<string[]> {
  const name = given.config.hermesUnit;
  const unit = await gatewayUnit(given);
  if (unit.needsReload) return [`systemd has not reread the units of ${name}.`];
  if (unit.activity === "changing") return [describeUnitChanging(name)];
  const old = unit.activity === "running" && runsOnOldFiles(factsOf(given, unit, places));
  return old ? [`${name} has not been restarted since its files changed.`] : [];
}

/** Null if there was nothing to do. */
export async function settleGateway(round: Round, places: GatewayPaths, refresh: Refresh): Promise<Answer | null> {
  const { config, record } = round;
  const name = config.hermesUnit;
  const unit = await gatewayUnit(round);
  if (unit.needsReload) {
    record.keep({ reloadOwed: true });
    const failure = await commandUnit(round, "daemon-reload");
    const fault = failure ?? ((await lookAtUnit(round, name)).needsReload ? "they still need a reload" : null);
    if (fault) return failed(`The units were not reread, so ${name} was not restarted: ${fault}.`);
    record.keep({ reloadOwed: false, reloadedAt: Date.now() });
  }
  if (unit.activity === "changing") return waiting(describeUnitChanging(name));
  if (unit.activity === "running")
    return needsRestart(factsOf(round, unit, places), refresh) ? restart(round, places, unit, refresh) : null;

  if (refresh === "complete") {
    if ((await askGateway(places.folder, config.answerSeconds)).listening)
      return waiting(`A gateway runs outside ${name}. Stop it, run \`steadyhand persona apply\`, and start it again.`);
    record.keep({ refresh: null });
  }
  return unit.needsReload || refresh === "complete" ? applied("No gateway is running, so none was restarted.") : null;
}

async function restart(round: Round, { folder }: GatewayPaths, before: Unit, refresh: Refresh): Promise<Answer> {
  const { config, record, restarted } = round;
  const name = config.hermesUnit;
  const pending = (why: string): Answer => waiting(`The restart of ${name} is pending: ${why}.`);
  if (restarted.has(name)) return pending("this apply has restarted it once already");
  const { busy } = await askGateway(folder, config.answerSeconds);
  if (busy) return pending(busy);
  if (round.overtaken()) return pending("the persona has changed again");
  round.stop?.throwIfAborted();

  restarted.add(name);
  const failure = await commandUnit(round, "restart", name);
  const after = failure ? null : await lookAtUnit(round, name);
  if (after?.activity !== "running" || after.startedAt === before.startedAt) {
    const why = failure ?? "systemd shows no new process";
    return failed(`${name} did not restart: ${why}. See \`systemctl --user status ${name}\`.`);
  }
  if (refresh === "complete") {
    if (oldPromptIsBack(round, folder)) return waiting(`Restarted ${name}, but it had stored an old prompt again.`);
    record.keep({ refresh: null });
  }
  return applied(`Restarted ${name}.`);
}
