// T3 Code as a target. It may write its settings back while it runs, so they are changed only while it is stopped.

import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { environmentForOthers } from "../app/process/host.ts";
import { Failure, messageOf } from "../core/errors.ts";
import { look, readBytes, realPath, replaceContents } from "../harness/disk.ts";
import { json } from "../harness/formats/json.ts";
import { runProgram } from "../system/run-program.ts";
import { withMemberAt } from "./json-edit.ts";
import { type Answer, combineAnswers } from "./rules/apply.ts";
import { t3Busy, t3CountArguments, t3Instance, t3Program } from "./rules/services.ts";
import { applied, failed, notWritten, type Round, type Target, type TargetContext, waiting } from "./target.ts";
import { commandUnit, describeUnitChanging, lookAtUnit, type Unit } from "./units.ts";

interface Service extends Unit {
  settings: string;
  /** Null if the unit's program cannot be asked. */
  count: { command: string; args: string[] } | null;
}

async function serviceOf(given: TargetContext): Promise<Service> {
  const name = given.config.t3Unit;
  const unit = await lookAtUnit(given, name);
  const refusal = (why: string): Failure => new Failure("SERVICE_FAILED", why);
  if (!unit.execStart)
    throw refusal(`There is no user unit ${name}. Name T3 Code's as "persona.t3Unit" in config.json.`);
  const program = t3Program(unit);
  const baseDir = program?.baseDirs.find((path) => look(realPath(path))?.isDirectory());
  if (!program || !baseDir)
    throw refusal(`${name} names no folder that exists, as T3CODE_HOME or --base-dir. Add that to it.`);
  return {
    ...unit,
    settings: realPath(join(baseDir, "userdata", "settings.json")),
    count: program.args && { command: program.command, args: [...program.args, ...t3CountArguments(baseDir)] },
  };
}

/** The settings with the persona's name, or null if they have it. Throws if they cannot be edited. */
function renamed({ config, persona }: TargetContext, path: string): Buffer | null {
  if (!config.t3) return null;
  const bytes = readBytes(path);
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes ?? undefined);
    const instance = t3Instance(json.read(text, ["providerInstances"]), config.t3Instance);
    if ("problem" in instance) throw new Failure("BAD_HARNESS_FILE", `${path} ${instance.problem}`);
    const edited = withMemberAt(text, ["providerInstances", instance.id, "displayName"], persona.name);
    return edited === text ? null : Buffer.from(edited);
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure("BAD_HARNESS_FILE", `${path} cannot be edited safely (${messageOf(error)}). Mend it.`);
  }
}

function writeName(given: TargetContext, path: string): Answer | null {
  try {
    const bytes = renamed(given, path);
    if (!bytes) return null;
    mkdirSync(dirname(path), { recursive: true });
    replaceContents(path, bytes);
    return applied(`Wrote ${path}.`);
  } catch (error) {
    return notWritten(path, error);
  }
}

/** Null once it is stopped, with its start on record as owed. */
async function stopIfIdle(round: Round, { count }: Service): Promise<Answer | null> {
  const { context, config, record } = round;
  const name = config.t3Unit;
  const busy = count
    ? t3Busy(await runProgram(count.command, count.args, environmentForOthers(context), config.answerSeconds))
    : "its unit runs a launcher that cannot count runs";
  if (busy) return waiting(`${name} keeps its name for now, since ${busy}.`);
  if (round.overtaken()) return waiting("The persona has changed again.");
  round.stop?.throwIfAborted();
  record.keep({ t3StartOwed: true });
  const failure = await commandUnit(round, "stop", name);
  const { activity } = await lookAtUnit(round, name);
  if (activity === "stopped") return null;
  if (activity === "running") record.keep({ t3StartOwed: false });
  return failed(`${name} did not stop, so its settings are as they were: ${failure ?? "systemd shows it running"}.`);
}

async function start(round: Round, { settings }: Service, written: Answer | null): Promise<Answer> {
  const name = round.config.t3Unit;
  const failure = await commandUnit(round, "start", name);
  if ((await lookAtUnit(round, name)).activity !== "running")
    return failed(`${name} was stopped for this, and has not started again: ${failure ?? "systemd shows no process"}.`);
  round.record.keep({ t3StartOwed: false });
  if (written?.state !== "failed" && renamed(round, settings))
    return failed(`${name} took the name out of its settings. Set it in T3 Code itself.`);
  return applied(`Started ${name} again.`);
}

export const t3: Target = {
  name: "t3",
  // A start that is owed stays owed when the target is turned off.
  isOn: ({ config, record }) => config.t3 || record.now.t3StartOwed,

  async differences(given) {
    const { settings, activity } = await serviceOf(given);
    const down = given.record.now.t3StartOwed && activity !== "running";
    return [
      ...(renamed(given, settings) ? [`${settings} does not have the name.`] : []),
      ...(down ? [`${given.config.t3Unit} was stopped for this, and has not started again.`] : []),
    ];
  },

  async apply(round) {
    const { config, record } = round;
    const service = await serviceOf(round);
    if (service.activity === "changing") return waiting(describeUnitChanging(config.t3Unit));
    if (service.activity === "running") {
      record.keep({ t3StartOwed: false });
      if (!renamed(round, service.settings)) return combineAnswers([]);
      const obstacle = await stopIfIdle(round, service);
      if (obstacle) return obstacle;
    }
    const written = writeName(round, service.settings);
    if (!record.now.t3StartOwed) return combineAnswers([written]);
    const started = await start(round, service, written).catch((error: unknown) => failed(messageOf(error)));
    return combineAnswers([written, started]);
  },
};
