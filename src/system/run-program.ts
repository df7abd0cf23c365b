// Runs another program's short command. One that fails, is missing or hangs is an answer like any other.

import { once } from "node:events";
import { type Environment, supervise } from "./processes.ts";
import { stripControl } from "./text.ts";
import { countdown } from "./time-limits.ts";

export interface ProgramResult {
  /** Null if it did not start, or did not end by itself. */
  code: number | null;
  stdout: string;
  /** Null if it exited with 0. Otherwise a sentence without its full stop, which names the command. */
  failure: string | null;
}

const MOST_OUTPUT = 2 ** 20;
const MOST_SAID = 300;

/** Never rejects. After `seconds`, the program is ended with all that it started. */
export async function runProgram(
  command: string,
  args: string[],
  env: Environment,
  seconds: number,
): Promise<ProgramResult> {
  const { child, exited, end } = supervise({ command, args, cwd: "/", env, holder: `brief${process.pid}` });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text: string) => {
      if (output[stream].length < MOST_OUTPUT) output[stream] += text;
    });
  }
  child.stdin.end();
  const closed = once(child, "close").catch(() => {}); // `exited` tells of an error
  const late = await new Promise<boolean>((resolve) => {
    const limit = countdown(seconds, () => resolve(true));
    void closed.then(() => resolve(false)).then(limit.stop);
  });
  const ran = (code: number | null, what: string | null): ProgramResult => ({
    code,
    stdout: output.stdout,
    failure: what && `\`${[command, ...args].join(" ")}\` ${what}`,
  });
  if (late) {
    await end();
    child.stdout.destroy();
    child.stderr.destroy();
    return ran(null, `gave no answer in ${seconds} s`);
  }
  const exit = await exited;
  if ("error" in exit) return ran(null, `could not be started (${exit.error.message})`);
  if (exit.code === 0) return ran(0, null);
  const said = stripControl(output.stderr).replace(/\s+/g, " ").trim().slice(0, MOST_SAID);
  return ran(exit.code, `${exit.signal ? `got ${exit.signal}` : `exited with ${exit.code}`}${said && ` (${said})`}`);
}
