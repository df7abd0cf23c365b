// Runs one shell command as a check must be run: no input, a time limit, bounded output, and no process left behind.

import { constants } from "node:os";
import { messageOf } from "../core/errors.ts";
import type { TryResult } from "../core/proof/runs.ts";
import { type Environment, type Launch, type Supervised, supervise } from "../system/processes.ts";
import type { Masker } from "../system/secrets/masking.ts";
import { createControlStripper } from "../system/text.ts";
import { countdown } from "../system/time-limits.ts";
import { createTestTally } from "./no-tests.ts";
import { BoundedOutput } from "./output.ts";

export interface CommandOptions {
  command: string;
  cwd: string;
  /** The whole environment: nothing is inherited. */
  env: Environment;
  holder: string;
  confine?: (launch: Launch) => Launch;
  seconds: number;
  masker: Masker;
  signal: AbortSignal;
}

type Ending = Awaited<Supervised["exited"]> | "timeout" | "aborted";

/** One pipe for both outputs keeps their order. The command itself gets a shell of its own, and is not edited. */
const WITH_MERGED_OUTPUT = 'exec /bin/sh -c "$1" sh </dev/null 2>&1';
/** How long to wait for the output to end, when a process that could not be found still holds it open. */
const DRAIN_SECONDS = 1;
const CUT_SHORT = "\n[steadyhand: the test runner stopped before the end of its tests. Does the code exit early?]\n";

/**
 * The outcome `error` means that it could not start. Death by signal n is exit code 128 + n, as in a shell. The output
 * is both streams as they were written: cleaned, and cut in the middle if long. A run cut short counts as `ranNoTests`.
 *
 * Rejects only when `signal` aborts: with its reason, once every process of the command has been ended.
 */
export async function runCommand(options: CommandOptions): Promise<TryResult> {
  const { command, cwd, env, holder, seconds, signal } = options;
  signal.throwIfAborted();
  const begun = performance.now();
  let program: Supervised;
  try {
    const launch = { command: "/bin/sh", args: ["-c", WITH_MERGED_OUTPUT, "sh", command], cwd, env, holder };
    program = supervise(options.confine?.(launch) ?? launch);
  } catch (error) {
    return couldNotStart(error, options);
  }
  const finishReading = readOutput(program, options);
  const ending = await waitForEnding(program, seconds, signal);
  const durationMs = Math.round(performance.now() - begun);
  await program.end();
  const printed = await finishReading(typeof ending === "object" && "code" in ending && ending.code === 0);

  if (ending === "aborted" || signal.aborted) throw signal.reason;
  if (ending === "timeout") return { outcome: "timeout", exitCode: null, durationMs, ...printed };
  if ("error" in ending) return couldNotStart(ending.error, options);
  const exitCode = ending.code ?? 128 + constants.signals[ending.signal as NodeJS.Signals];
  return { outcome: "exited", exitCode, durationMs, ...printed };
}

function waitForEnding(program: Supervised, seconds: number, signal: AbortSignal): Promise<Ending> {
  return new Promise((resolve) => {
    const settle = (ending: Ending): void => {
      limit.stop();
      signal.removeEventListener("abort", abort);
      resolve(ending);
    };
    const abort = (): void => settle("aborted");
    const limit = countdown(seconds, () => settle("timeout"));
    signal.addEventListener("abort", abort);
    program.exited.then(settle);
  });
}

/** Starts reading at once. The function it returns takes what is left, and closes the pipes. */
function readOutput(
  { child }: Supervised,
  { command, cwd, masker }: CommandOptions,
): (succeeded: boolean) => Promise<Pick<TryResult, "output" | "ranNoTests">> {
  const cleaner = masker.stream();
  const output = new BoundedOutput();
  const tally = createTestTally(cwd, command);
  const strip = createControlStripper();
  child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
    output.add(cleaner.push(chunk));
    tally.push(strip(chunk)); // not masked, since a mask could hide a runner's own words
  });
  const closed = new Promise((resolve) => child.stdout.on("close", resolve).on("error", resolve));
  return async (succeeded) => {
    const patience = countdown(DRAIN_SECONDS, () => child.stdout.destroy());
    await closed;
    patience.stop();
    for (const pipe of [child.stdin, child.stderr]) pipe.destroy();
    output.add(cleaner.end());
    const signs = tally.end();
    const cutShort = succeeded && signs.cutShort;
    return { output: output.text() + (cutShort ? CUT_SHORT : ""), ranNoTests: signs.ranNoTests || cutShort };
  };
}

function couldNotStart(error: unknown, { cwd, masker }: CommandOptions): TryResult {
  const output = masker.clean(`Could not start the command in ${cwd}: ${messageOf(error)}`);
  return { outcome: "error", exitCode: null, ranNoTests: false, durationMs: 0, output };
}
