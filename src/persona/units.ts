// Looks at another program's user unit, and gives it orders.

import { Failure } from "../core/errors.ts";
import { showUnit, systemctl } from "../system/systemd.ts";
import { type Activity, activityOf, unitTime } from "./rules/services.ts";
import type { TargetContext } from "./target.ts";

export interface Unit {
  activity: Activity;
  startedAt: number | null;
  needsReload: boolean;
  execStart: string;
  environment: string;
}

const PROPERTIES = ["ActiveState", "ExecMainStartTimestamp", "NeedDaemonReload", "ExecStart", "Environment"] as const;

/** A unit that does not exist is stopped, and has no `execStart`. Throws SERVICE_FAILED. */
export async function lookAtUnit({ context, config }: TargetContext, name: string): Promise<Unit> {
  const shown = await showUnit(context.env, name, PROPERTIES, config.systemctlSeconds);
  if ("failure" in shown) throw new Failure("SERVICE_FAILED", `The state of ${name} is unknown: ${shown.failure}.`);
  const { ActiveState, ExecMainStartTimestamp, NeedDaemonReload, ExecStart, Environment } = shown.properties;
  return {
    activity: activityOf(ActiveState),
    startedAt: unitTime(ExecMainStartTimestamp),
    needsReload: NeedDaemonReload !== "no",
    execStart: ExecStart,
    environment: Environment,
  };
}

export function describeUnitChanging(name: string): string {
  return `${name} is starting or stopping.`;
}

/** Why it failed, or null. That it did not fail is no proof that it was done. */
export async function commandUnit({ context, config }: TargetContext, ...args: string[]): Promise<string | null> {
  return (await systemctl(context.env, args, config.systemctlSeconds)).failure;
}
