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

/** The value of a variable in Environment as `systemctl show` prints it: an entry with a space is in double quotes. */
function unitVariable(environment: string, name: string): string | undefined {
  return [...environment.matchAll(/"((?:[^"\\]|\\.)*)"|\S+/g)]
    .map(([word, quoted]) => quoted?.replace(/\\(.)/g, "$1") ?? word)
    .findLast((entry) => entry.startsWith(`${name}=`))
    ?.slice(name.length + 1);
}

export interface T3Program {
  command: string;
  /** What comes before a subcommand, such as the script that `node` runs. Null if it takes no subcommand. */
  args: string[] | null;
  /** systemd shows arguments unquoted, so a path with spaces has several readings. The longest is first. */
  baseDirs: string[];
}

/** The last is that of the unit which `t3 service install` writes. */
const STARTS_T3 = ["serve", "start", "__service-launcher"];
/** What that unit runs in older releases. It starts a server, whatever its arguments are. */
const LAUNCHER_SCRIPT = "/service-launcher.mjs";

/** From a unit's properties as `systemctl show` prints them. Null if they name no absolute folder for T3 Code. */
export function t3Program({ execStart, environment }: { execStart: string; environment: string }): T3Program | null {
  const [, command, line] = /path=(.+?) ; argv\[\]=(.+?) ; ignore_errors=/.exec(execStart) ?? [];
  if (!command || !line) return null;
  const [, before = line, given] = /^(.*) --base-dir[ =](.*)/.exec(line) ?? [];
  const folder = given ?? unitVariable(environment, "T3CODE_HOME");
  if (!folder?.startsWith("/")) return null;
  // The first argument is the program's path, or a name for it.
  const words = (before.startsWith(command) ? before.slice(command.length) : before).split(" ").slice(1);
  const subcommand = words.findIndex((word) => STARTS_T3.includes(word));
  const end = subcommand >= 0 ? subcommand : words.findIndex((word) => word.startsWith("-"));
  const parts = given === undefined ? [folder] : folder.split(" ");
  return {
    command,
    args: before.endsWith(LAUNCHER_SCRIPT) ? null : words.slice(0, end < 0 ? undefined : end),
    baseDirs: parts.map((_, shorter) => parts.slice(0, parts.length - shorter).join(" ")),
  };
}

/**
 * The id of the provider instance that is the assistant, or why there is none. `instances` is `providerInstances` in
 * T3 Code's settings. None is ever made up, since one without a driver would make the settings invalid.
 */
export function t3Instance(instances: unknown, named: string | undefined): { id: string } | { problem: string } {
  const all = Object.entries<{ config?: { commandPath?: unknown } } | null>(Object(instances));
  const [first, ...more] = all.filter(([id, instance]) =>
    named === undefined ? /(^|\/)hermes$/.test(String(instance?.config?.commandPath)) : id === named,
  );
  if (first && more.length === 0) return { id: first[0] };
  if (all.length === 0) return { problem: "has no provider instance. Add one for your assistant in T3 Code." };
  const what =
    named === undefined
      ? `${first ? "more than one" : "no"} provider instance that runs hermes`
      : `no provider instance "${named}"`;
  const ids = all.map(([id]) => id).join(", ");
  return { problem: `has ${what}. Name one of these as "persona.t3Instance" in config.json: ${ids}.` };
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
