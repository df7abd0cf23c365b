// Reads what systemd, Hermes's gateway and T3 Code say of themselves. An answer that cannot be read is never "idle".

export type Activity = "running" | "stopped" | "changing";

export function activityOf(activeState: string): Activity {
  if (activeState === "active") return "running";
  return activeState === "inactive" || activeState === "failed" ? "stopped" : "changing";
}

/** In milliseconds, with the microseconds as a fraction. Null if it is not as `--timestamp=us+utc` writes it. */
export function unitTime(text: string): number | null {
  const [, day, time, micros] = /^\w+ (\S+) (\S+)\.(\d{6}) UTC$/.exec(text) ?? [];
  return Date.parse(`${day}T${time}Z`) + Number(micros) / 1000 || null;
}

function fromJson(text: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}

export function activeWorkQuestion(id: string): string {
  return `${JSON.stringify({ protocol: 1, verb: "active-work", id })}\n`;
}

/** Why the gateway may not be restarted, or null if `line` answers the question `id` with idle. */
export function gatewayBusy(line: string, id: string): string | null {
  const answer = fromJson(line);
  const { active_work: work, active_agents: agents } = Object(answer.result);
  if (answer.ok !== true || answer.id !== id || !Array.isArray(work) || typeof agents !== "number") {
    return "it does not say whether it is idle";
  }
  return work.length === 0 && agents === 0 ? null : "it is at work";
}

export interface T3Program {
  command: string;
  /** What comes before a subcommand, such as the script that `node` runs. */
  args: string[];
  /** systemd shows arguments unquoted, so a path with spaces has several readings. The longest is first. */
  baseDirs: string[];
}

/** From ExecStart as `systemctl show` prints it. Null if it has no absolute `--base-dir`. */
export function t3Program(execStart: string): T3Program | null {
  const [, command, line] = /path=(.+?) ; argv\[\]=(.+?) ; ignore_errors=/.exec(execStart) ?? [];
  if (!command || !line) return null;
  const [, before, after] = /^(.*) --base-dir[ =](\/.*)/.exec(line) ?? [];
  if (!before || !after) return null;
  // The first argument is the program's path, or a name for it.
  const words = (before.startsWith(command) ? before.slice(command.length) : before).split(" ").slice(1);
  const subcommand = words.findIndex((word) => word === "serve" || word === "start");
  const end = subcommand >= 0 ? subcommand : words.findIndex((word) => word.startsWith("-"));
  const parts = after.split(" ");
  return {
    command,
    args: end >= 0 ? words.slice(0, end) : words,
    baseDirs: parts.map((_, shorter) => parts.slice(0, parts.length - shorter).join(" ")),
  };
}

const UNFINISHED = ["preparing", "queued", "starting", "running", "waiting"];

export function t3CountArguments(baseDir: string): string[] {
  const statuses = UNFINISHED.flatMap((status) => ["--status", status]);
  return ["thread", "list", ...statuses, "--subagents", "--limit", "1", "--json", "--base-dir", baseDir];
}

/** Why T3 Code may not be stopped, or null if it counts no unfinished run. `failure` is that of the count's command. */
export function t3Busy({ stdout, failure }: { stdout: string; failure: string | null }): string | null {
  if (failure) return `it does not count its runs: ${failure}`;
  const { total } = fromJson(stdout);
  if (typeof total !== "number") return "its count of runs cannot be read";
  return total === 0 ? null : `it has unfinished runs (${total})`;
}
