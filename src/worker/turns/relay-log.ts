// The file in which a relay leaves word that it was started, and what it printed. Nothing else tells a relay that died
// before it connected from one that the agent has not started.

import { truncateSync } from "node:fs";
import { open } from "node:fs/promises";
import type { Program } from "../../agents/presets/preset.ts";

const STARTED = "A relay was started.\n";
const BYTES_READ = 8000;
/** A shell writes it, since the fault may be that Node cannot start. `command` goes on if the file cannot be opened. */
const LOGGING = `command exec 2>>"$0" && printf '${STARTED.replace("\n", "\\n")}' >&2; exec "$@"`;

/** The relay as an agent is to start it. The shell gives way to it, so the agent still holds the relay's own process. */
export function loggingTo(log: string, { command, args }: Program): Program {
  return { command: "/bin/sh", args: ["-c", LOGGING, log, command, ...args] };
}

/** For when a relay has connected. */
export function clearRelayLog(log: string): void {
  try {
    truncateSync(log);
  } catch {} // it is gone, and so has no start in it
}

/** What has happened since the log was last cleared. */
export async function readRelayLog(log: string): Promise<{ wasStarted: boolean; output: string }> {
  const file = await open(log).catch(() => null);
  if (!file) return { wasStarted: false, output: "" };
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(BYTES_READ), 0, BYTES_READ, 0);
    const text = buffer.toString("utf8", 0, bytesRead);
    return { wasStarted: text.includes(STARTED), output: text.replaceAll(STARTED, "").trim() };
  } finally {
    await file.close();
  }
}
