// Runs one shell command as a check must be run: no input, a time limit, bounded output, and no process left behind.

import { constants } from "node:os";
import { messageOf } from "../core/errors.ts";
import { describeNotKept } from "../core/proof/artifacts.ts";
import type { TryResult } from "../core/proof/runs.ts";
import { remove } from "../system/files.ts";
import { type Environment, type Launch, type Supervised, supervise } from "../system/processes.ts";
import type { Masker } from "../system/secrets/masking.ts";
import { ControlStripper } from "../system/text.ts";
import { countdown } from "../system/time-limits.ts";
import { makeArtifactsFolder } from "./artifacts/folder.ts";
import { gatherFolder } from "./artifacts/gather.ts";
import { BoundedOutput, splitIntoLines } from "./output.ts";
import type { Collected, Collecting } from "./results/collect.ts";
import { isLoadError, isOtherFailure } from "./results/load-errors.ts";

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
  /** Absent for a command that is no check, such as setup: nothing is then learned of its tests. */
  collect?: Collecting;
  /** Where to make the folder of STEADYHAND_ARTIFACTS. It is removed afterwards. */
  artifacts?: string;
  /** Called once the command is running. */
  onStart?(): void;
  /** Hears the output as it comes, cleaned. */
  onOutput?(text: string): void;
}

type Ending = Awaited<Supervised["exited"]> | "timeout" | "aborted";

/** One pipe for both outputs keeps their order. The command itself gets a shell of its own, and is not edited. */
const WITH_MERGED_OUTPUT = 'exec /bin/sh -c "$1" sh </dev/null 2>&1';
/** How long to wait for the output to end, when a process that could not be found still holds it open. */
const DRAIN_SECONDS = 1;
const COMMAND_NOT_FOUND = 127;

/**
 * The outcome `error` means that it could not start. Death by signal n is exit code 128 + n, as in a shell. The output
 * is both streams as they were written: cleaned, and cut in the middle if long. `ranNoTests` is for a check that exits
 * with 0 though it ran no test or was cut short; a last line of output then says which.
 *
 * Rejects only when `signal` aborts: with its reason, once every process of the command has been ended.
 */
export async function runCommand(options: CommandOptions): Promise<TryResult> {
  if (options.artifacts === undefined) return runAndCollect(options, []);
  const folder = await makeArtifactsFolder(options.artifacts);
  try {
    const result = await runAndCollect({ ...options, env: { ...options.env, STEADYHAND_ARTIFACTS: folder } }, [
      options.artifacts,
    ]);
    const gathered = await gatherFolder(folder, options.masker);
    const notKept = gathered && describeNotKept(gathered.artifacts);
    return { ...result, ...gathered, ...(notKept && { output: `${result.output}\n[steadyhand: ${notKept}]\n` }) };
  } finally {
    await remove(options.artifacts);
  }
}

/** `writable` are folders that it may write to, also when it is confined. */
async function runAndCollect(options: CommandOptions, writable: string[]): Promise<TryResult> {
  const { collect } = options;
  const collector = collect && (await import("./results/collect.ts")).startCollecting(collect, options);
  try {
    const printed = { toLoad: 0, other: 0 };
    const writes = [...writable, ...(collector?.needs.writes ?? [])];
    const result = await execute({ ...options, ...collector?.needs, writes }, (line) => {
      collector?.read(line);
      if (isLoadError(line)) printed.toLoad++;
      else if (isOtherFailure(line)) printed.other++;
    });
    const collected = await collector?.finish(result.exitCode === 0, async (command, cwd, read) => {
      await execute({ ...options, command, cwd }, read);
    });
    const { report, objection } = collected ?? {};
    return {
      ...result,
      ...(objection && { ranNoTests: true, output: `${result.output}\n[steadyhand: ${objection}]\n` }),
      ...(report && { report }),
      ...(failedOnlyToLoad(result, printed, collected?.failures) && { didNotLoad: true }),
    };
  } finally {
    collector?.close();
  }
}

/** What the runners reported counts for more than what was printed, which a test that passes may have written. */
function failedOnlyToLoad(
  { exitCode }: TryResult,
  printed: Collected["failures"],
  reported: Collected["failures"] = printed,
): boolean {
  if (!exitCode) return false;
  const { toLoad, other } = reported.toLoad + reported.other > 0 ? reported : printed;
  return other === 0 && (toLoad > 0 || exitCode === COMMAND_NOT_FOUND);
}

/** `read` gets each line of output. It is not masked, since a mask could hide a runner's own words. */
async function execute(
  options: CommandOptions & Pick<Launch, "reads" | "writes">,
  read: (line: string) => void,
): Promise<TryResult> {
  const { command, cwd, env, holder, reads, writes, seconds, signal } = options;
  signal.throwIfAborted();
  const begun = performance.now();
  let program: Supervised;
  try {
    const args = ["-c", WITH_MERGED_OUTPUT, "sh", command];
    const launch = { command: "/bin/sh", args, cwd, env, holder, reads, writes };
    program = supervise(options.confine?.(launch) ?? launch);
  } catch (error) {
    return couldNotStart(error, options);
  }
  const finishReading = readOutput(program, options, read);
  options.onStart?.();
  const ending = await waitForEnding(program, seconds, signal);
  const durationMs = Math.round(performance.now() - begun);
  await program.end();
  const printed = { output: await finishReading(), ranNoTests: false };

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
  { masker, onOutput }: CommandOptions,
  read: (line: string) => void,
): () => Promise<string> {
  const cleaner = masker.stream();
  const output = new BoundedOutput();
  const lines = splitIntoLines(read);
  const stripper = new ControlStripper();
  child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
    const cleaned = cleaner.push(chunk);
    output.add(cleaned);
    onOutput?.(cleaned);
    lines.push(stripper.push(chunk));
  });
  const closed = new Promise((resolve) => child.stdout.on("close", resolve).on("error", resolve));
  return async () => {
    const patience = countdown(DRAIN_SECONDS, () => child.stdout.destroy());
    await closed;
    patience.stop();
    for (const pipe of [child.stdin, child.stderr]) pipe.destroy();
    output.add(cleaner.end());
    lines.end();
    return output.text();
  };
}

function couldNotStart(error: unknown, { cwd, masker }: CommandOptions): TryResult {
  const output = masker.clean(`Could not start the command in ${cwd}: ${messageOf(error)}`);
  return { outcome: "error", exitCode: null, ranNoTests: false, durationMs: 0, output };
}
