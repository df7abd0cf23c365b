// Parses the arguments, runs one command, and turns a failure into a message and an exit code.

import { type Command, CommanderError } from "commander";
import { asFailure, Failure } from "../core/errors.ts";
import { explainDisk } from "../system/disk.ts";
import { stripControl, toJson } from "../system/text.ts";
import { writeWrapped } from "./output.ts";
import { watchOutputs } from "./streams.ts";

function report(failure: Failure): void {
  const end = process.argv.indexOf("--");
  const json = process.argv.slice(0, end < 0 ? undefined : end).includes("--json");
  const { code, message, details, cause } = failure;
  if (json) process.stdout.write(`${toJson({ error: { code, message, ...details } })}\n`);
  else writeWrapped(process.stderr, `steadyhand: ${stripControl(message)} [${code}]\n`);
  if (code === "INTERNAL" && cause instanceof Error) process.stderr.write(`${stripControl(cause.stack ?? "")}\n`);
  process.exitCode = failure.exitCode;
}

export async function runCommand(program: Command): Promise<void> {
  watchOutputs();
  try {
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) report(asFailure(explainDisk(error)));
    else if (error.code === "commander.help") process.exitCode = error.exitCode === 0 ? 0 : 2;
    else if (error.exitCode !== 0) {
      report(new Failure("BAD_USAGE", `${error.message.replace(/^error: /, "").replace(/\.?\n/g, " ")} (see --help)`));
    }
  }
}
