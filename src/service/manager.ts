// What the service needs from systemd or launchd. What a manager says is checked against the process itself.

import { Failure } from "../core/errors.ts";
import type { ProgramResult } from "../system/run-program.ts";

/** No secret goes in here: other users can read the file, and the manager shows it to anyone who asks. */
export interface Definition {
  description: string;
  /** A script for /bin/sh. */
  launcher: string;
  home: string;
  path: string;
}

export interface Manager {
  name: "systemd" | "launchd";
  /** The unit, or the property list. */
  file: string;
  /** A command that shows what `serve` has printed. */
  logs: string;
  /** `mark` is one line, which goes into a comment. */
  render(definition: Definition, mark: string): string;
  /** `enabled`: it starts by itself. Rejects, as the next three do, with SERVICE_FAILED. */
  look(): Promise<{ pid: number | null; enabled: boolean }>;
  /** Has the file read again, and started at each login. */
  enable(): Promise<void>;
  /** Starts it, and first stops it if it runs. */
  restart(): Promise<void>;
  /** Stops it for good. `removeFile` is called once it has stopped. */
  remove(removeFile: () => Promise<void>): Promise<void>;
  /** Whether it runs while the user is not logged in. Null if that cannot be told. With `turnOn`, asks for it first. */
  lingers(turnOn: boolean): Promise<boolean | null>;
}

/** How long a manager may take to answer, and `serve` to put its work away. */
export const ANSWER_SECONDS = 15;
export const STOP_SECONDS = 60;

export function requireSuccess({ failure }: Pick<ProgramResult, "failure">, fix: string): void {
  if (failure) throw new Failure("SERVICE_FAILED", `${failure}. ${fix}`);
}
