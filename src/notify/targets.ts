// One try to bring an event to a target.

import { findCommand } from "../agents/locate.ts";
import type { Context } from "../app/process/context.ts";
import { isWebAddress, type TargetConfig } from "../config/notify.ts";
import { type Environment, supervise } from "../system/processes.ts";
import { headlineOf, type NotifyEvent, shorten } from "./event.ts";
import type { DeliveryFailure } from "./rules/retries.ts";
import { escapeMarkup, post } from "./webhooks.ts";

export const TRY_SECONDS = 15;

export interface FailedTry extends DeliveryFailure {
  /** The end of a program's stderr. It may hold a secret, so it is never stored. */
  output?: string;
}

/** Why no try from this environment can work. Another process, with another environment, may do better. */
export function obstacleTo({ type, urlEnv }: TargetConfig, env: Environment): string | null {
  if (type === "desktop" && !desktopProgram(env)) return "neither notify-send nor osascript is on PATH";
  if (urlEnv === undefined || isWebAddress(env[urlEnv]?.trim() ?? "")) return null;
  return env[urlEnv] ? `${urlEnv} holds no address that starts with https:// or http://` : `${urlEnv} is not set`;
}

export interface Try {
  context: Context;
  /** Marks the programs that it starts. */
  holder: string;
  stop: AbortSignal;
}

/** Null if the event has arrived. */
export async function send(target: TargetConfig, event: NotifyEvent, attempt: Try): Promise<FailedTry | null> {
  const obstacle = obstacleTo(target, attempt.context.env);
  if (obstacle) return { error: obstacle };
  const late = AbortSignal.timeout(TRY_SECONDS * 1000);
  const miss = await sendNow(target, event, { ...attempt, stop: AbortSignal.any([attempt.stop, late]) });
  return miss && late.aborted ? { error: `it took longer than ${TRY_SECONDS} s` } : miss;
}

function sendNow(
  { type, url, urlEnv = "", command = "" }: TargetConfig,
  event: NotifyEvent,
  attempt: Try,
): Promise<FailedTry | null> {
  if (type === "desktop") return showOnDesktop(event, attempt);
  if (type === "command") return run("its command", ["/bin/sh", "-c", command], `${JSON.stringify(event)}\n`, attempt);
  return post(type, url ?? attempt.context.env[urlEnv]?.trim() ?? "", event, attempt.stop);
}

function desktopProgram(env: Environment): string | undefined {
  const programs = process.platform === "darwin" ? ["osascript", "notify-send"] : ["notify-send", "osascript"];
  return programs.find((program) => findCommand(program, env));
}

/** The text is passed as arguments, so none of it is ever read as a script. */
const APPLESCRIPT = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];

function showOnDesktop(event: NotifyEvent, attempt: Try): Promise<FailedTry | null> {
  const program = desktopProgram(attempt.context.env) ?? "";
  const body = shorten(event.text, 400);
  const args =
    program === "osascript"
      ? [...APPLESCRIPT.flatMap((line) => ["-e", line]), "--", headlineOf(event), body]
      : // notify-send reads backslash escapes in the body, and the desktop reads markup.
        [`--app-name=${event.assistant}`, "--", headlineOf(event), escapeMarkup(body).replaceAll("\\", "\\\\")];
  return run(program, [program, ...args], "", attempt);
}

async function run(
  name: string,
  [command = "", ...args]: string[],
  input: string,
  { context, holder, stop }: Try,
): Promise<FailedTry | null> {
  const { child, exited, end } = supervise({ command, args, cwd: context.home, env: context.env, holder });
  let output = "";
  child.stdout.resume();
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    output = (output + text).slice(-500);
  });
  child.stdin.end(input);
  stop.addEventListener("abort", end);
  if (stop.aborted) void end();
  const result = await exited;
  stop.removeEventListener("abort", end);
  await end();
  if ("error" in result) return { error: `${name} could not start` };
  if (result.code === 0) return null;
  return { error: `${name} ended with ${result.signal ?? `exit code ${result.code}`}`, output: output.trim() };
}
