// Reads the machine's process table: from /proc on Linux, from `ps` elsewhere.

import { execFileSync, spawnSync } from "node:child_process";
import { closeSync, openSync, readdirSync, readSync } from "node:fs";

export interface ProcessEntry {
  pid: number;
  parent: number;
  /** The session on Linux, the process group elsewhere. Both are named by the pid of their leader. */
  group: number;
  /** Opaque. With the pid it names one process, even after the pid is used again or the machine restarts. */
  started: string;
  /** Lower for a process that certainly started earlier. The same for all where the system cannot tell. */
  order: number;
}

export interface ProcessTable {
  /** Live processes. Zombies are left out. */
  list(): ProcessEntry[];
  find(pid: number): ProcessEntry | null;
  /** Pids whose environment has an entry that starts with `prefix`. Those in `except` need not be looked at. */
  withVariable(prefix: string, except?: ReadonlySet<number>): number[];
  /** The same of one process, without a look at any other. */
  hasVariable(pid: number, prefix: string): boolean;
  /**
   * Only where `withVariable` misses some processes, as macOS hides the environment of Apple's own programs. It gives the
   * real path of the folder that each of this user's processes works in, by pid. Null if the system does not say.
   */
  workingFolders?(): Map<number, string> | null;
}

/** A file in /proc has no size, so readFileSync would allocate large buffers for each of the hundreds that are read. */
const buffer = Buffer.allocUnsafe(1 << 16);

function readProc(path: string): string {
  try {
    const file = openSync(`/proc/${path}`, "r");
    try {
      let text = "";
      for (let size = buffer.length; size === buffer.length; text += buffer.toString("latin1", 0, size)) {
        size = readSync(file, buffer);
      }
      return text;
    } finally {
      closeSync(file);
    }
  } catch {
    return ""; // gone since it was listed, or another user's
  }
}

/** The fields of a process's `stat` from its state on, which is the third in proc(5). None if it has gone. */
export function statFields(pid: number): string[] {
  const stat = readProc(`${pid}/stat`);
  // The name before these fields is in parentheses, and may itself hold spaces and parentheses.
  return stat ? stat.slice(stat.lastIndexOf(")") + 2).split(" ") : [];
}

function procTable(): ProcessTable {
  const boot = readProc("sys/kernel/random/boot_id").trim();
  const pids = (): number[] => readdirSync("/proc").map(Number).filter(Number.isInteger);
  const find = (pid: number): ProcessEntry | null => {
    const fields = statFields(pid);
    if (fields.length === 0 || fields[0] === "Z" || fields[0] === "X") return null;
    const [parent, group, tick] = [fields[1], fields[3], fields[19]];
    return { pid, parent: Number(parent), group: Number(group), started: `${boot}/${tick}`, order: Number(tick) };
  };
  const hasVariable = (pid: number, prefix: string): boolean =>
    `\0${readProc(`${pid}/environ`)}`.includes(`\0${prefix}`);
  return {
    find,
    hasVariable,
    list: () => pids().flatMap((pid) => find(pid) ?? []),
    withVariable: (prefix, except) => pids().filter((pid) => !except?.has(pid) && hasVariable(pid, prefix)),
  };
}

/** Runs `ps` or `lsof`, and gives what it printed, as latin1. */
export type ListingProgram = (name: "ps" | "lsof", args: string[]) => string;

const runListing: ListingProgram = (name, args) => {
  const options = { encoding: "latin1", env: { LC_ALL: "C", TZ: "UTC" }, maxBuffer: 2 ** 28 } as const;
  if (name === "ps") return execFileSync("/bin/ps", args, options);
  // It exits with 1 if any one process could not be read.
  return spawnSync("/usr/sbin/lsof", args, { ...options, timeout: 10_000 }).stdout ?? "";
};

/** `showEnvironment` is the flag that makes this system's `ps` print each environment after the command. */
export function psTable(showEnvironment: "-E" | "e", run: ListingProgram = runListing): ProcessTable {
  const ps = (...args: string[]): string[] =>
    run("ps", args)
      .trim()
      .split("\n")
      .map((line) => line.trim());
  const list = (): ProcessEntry[] =>
    ps("-A", "-o", "pid=,ppid=,pgid=,state=,lstart=").flatMap((line) => {
      const [pid, parent, group, state, ...started] = line.split(/\s+/);
      if (state?.startsWith("Z")) return [];
      return { pid: Number(pid), parent: Number(parent), group: Number(group), started: started.join(" "), order: 0 };
    });
  const commands = (...flags: string[]): Map<number, string> =>
    new Map(ps(...flags, "-o", "pid=,command=").map((line) => [Number.parseInt(line, 10), line]));
  /** `selection` is the flags that say which processes to look at. */
  const withVariableAmong = (selection: string[], prefix: string): number[] => {
    // Arguments and environment share one column. A process that only names the variable does not have it.
    const argumentsOnly = commands(...selection, "-ww");
    return [...commands(...selection, "-ww", showEnvironment)]
      .filter(([pid, line]) => line.slice(argumentsOnly.get(pid)?.length ?? line.length).includes(` ${prefix}`))
      .map(([pid]) => pid);
  };
  return {
    list,
    find: (pid) => list().find((entry) => entry.pid === pid) ?? null,
    withVariable: (prefix) => withVariableAmong(["-A"], prefix),
    hasVariable(pid: number, prefix: string): boolean {
      try {
        return withVariableAmong(["-p", String(pid)], prefix).includes(pid);
      } catch {
        return false; // `ps` fails if the process has gone
      }
    },
    workingFolders(): Map<number, string> | null {
      const printed = run("lsof", ["-w", "-a", "-u", String(process.getuid?.()), "-d", "cwd", "-Fpn"]);
      const folders = [...printed.matchAll(/^p(\d+)\n(?:f.*\n)?n(.*)$/gm)].map(([, pid, escaped = ""]) => {
        const bytes = escaped.replace(/\\x([\da-f]{2})/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
        return [Number(pid), Buffer.from(bytes, "latin1").toString()] as const;
      });
      return folders.length > 0 ? new Map(folders) : null;
    },
  };
}

export const processTable: ProcessTable = process.platform === "linux" ? procTable() : psTable("-E");
