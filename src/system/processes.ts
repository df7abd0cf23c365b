// Starts programs so that everything they start can be found again, and ends all of it.
//
// Each program gets a variable, `STEADYHAND_MARK_<holder>=<n>`, which its children inherit even when they leave its
// process group. The holder is in the name so that a steadyhand run by a check adds its mark to ours.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { isWithin } from "./files.ts";
import { forgetLeader, type LeaderRecord, leadersOf, recordLeader } from "./leaders.ts";
import { onLines } from "./lines.ts";
import { type ProcessEntry, type ProcessTable, processTable } from "./process-table.ts";
import { realPath } from "./real-path.ts";

export type Environment = Record<string, string>;

const GRACE_MS = 2000;
const GIVE_UP_MS = 10_000;
const POLL_MS = 20;

let started = 0;

/** A fresh mark of this holder, to add to a program's environment. */
export function newMark(holder: string): Environment {
  // The full stop keeps mark 1 from being a prefix of mark 10.
  return { [`STEADYHAND_MARK_${holder}`]: `${++started}.` };
}

export interface Launch {
  command: string;
  args: string[];
  cwd: string;
  /** The whole environment: nothing is inherited. */
  env: Environment;
  holder: string;
  /** Folders outside its own that it must be able to read, and to write, even if it is confined. */
  reads?: string[];
  writes?: string[];
  wrapper?: Wrapper;
}

/** A program that runs the command which is added to its arguments. */
export interface Wrapper {
  command: string;
  args: string[];
  /**
   * It writes two lines to descriptor 3: an empty one as the command starts, and then its exit code. It stays until
   * all that the command started has gone, and to end it kills them all at once.
   */
  reportsExit?: true;
}

export interface Supervised {
  child: ChildProcessWithoutNullStreams;
  /** Settles when the program itself has exited or failed to start. Never rejects. */
  exited: Promise<{ code: number | null; signal: string | null } | { error: Error }>;
  /** The program, and all that it has started and that still runs. */
  processes(): ProcessEntry[];
  /** Ends the program and all that it started. True once they are proven gone. Can be called again. */
  end(): Promise<boolean>;
}

/** Starts a program in a session of its own, so that the terminal's Ctrl-C reaches only steadyhand. */
export function supervise(
  { command, args, cwd, env, holder, wrapper }: Launch,
  table: ProcessTable = processTable,
): Supervised {
  const mark = newMark(holder);
  const child = spawn(wrapper?.command ?? command, wrapper ? [...wrapper.args, command, ...args] : args, {
    cwd,
    env: { ...env, ...mark },
    detached: true,
    stdio: wrapper?.reportsExit ? ["pipe", "pipe", "pipe", "pipe"] : "pipe",
  }) as ChildProcessWithoutNullStreams;
  child.stdin.on("error", () => {}); // a closed pipe shows as the program's exit
  const leader =
    child.pid === undefined ? undefined : { ...table.find(child.pid), pid: child.pid, endsLast: wrapper?.reportsExit };
  // A program that is started in the root folder works in no checkout, and is not always ended.
  const recorded = table.workingFolders && cwd !== "/" ? leader : undefined;
  if (recorded) recordLeader(holder, { pid: recorded.pid, started: recorded.started, folder: realPath(cwd) });
  const variable = Object.entries(mark).flat().join("=");
  let ending: Promise<boolean> | undefined;
  const exited: Supervised["exited"] = new Promise((resolve) => {
    child.on("exit", (code, signal) => resolve({ code, signal }));
    child.on("error", (error) => resolve({ error }));
  });
  const commandExited = wrapper?.reportsExit ? reportedExit(child, exited) : exited;
  let hasCommandExited = false;
  void commandExited.then(() => {
    hasCommandExited = true;
  });
  /** A wrapper that exits by itself has outlived all that it ran, which spares several readings of the process table. */
  const hasLeftNothing = async (): Promise<boolean> => {
    await Promise.race([exited, sleep(POLL_MS)]);
    return child.exitCode !== null;
  };
  const end = async (): Promise<boolean> => {
    const isOver = wrapper?.reportsExit && hasCommandExited && (await hasLeftNothing());
    const gone = isOver || (await endAll(table, variable, leader ? [leader] : [], exited));
    if (gone && recorded) forgetLeader(holder, recorded.pid);
    return gone;
  };
  return {
    child,
    exited: commandExited,
    processes: () => findOurs(table, variable, new Map(), leader ? [leader] : []),
    end(): Promise<boolean> {
      ending ??= end();
      return ending;
    },
  };
}

/** How a wrapper's command ended. `own` is the end of the wrapper itself, which counts if it says nothing. */
function reportedExit(child: ChildProcessWithoutNullStreams, own: Supervised["exited"]): Supervised["exited"] {
  const [report, lines] = [child.stdio[3] as Readable, [] as string[]];
  const closed = (pipe: Readable): Promise<unknown> => new Promise((resolve) => pipe.on("close", resolve));
  const [reportClosed, errorsClosed] = [closed(report.on("error", () => {})), closed(child.stderr)];
  let complaint = "";
  child.stderr.on("data", (text) => {
    if (lines.length === 0) complaint += text;
  });
  return new Promise((resolve) => {
    onLines(report, (line) => {
      if (lines.push(line) < 2) return;
      // A shell gives death by signal n as 128 + n.
      const signal = Object.entries(constants.signals).find(([, number]) => number === Number(line) - 128)?.[0];
      resolve(signal ? { code: null, signal } : { code: Number(line), signal: null });
    });
    void own.then(async (ending) => {
      if ("error" in ending || ending.signal) return resolve(ending);
      await reportClosed;
      if (lines.length > 0) return resolve(ending);
      await errorsClosed;
      resolve({ error: new Error(complaint.trim() || `${child.spawnfile} exited with code ${ending.code}`) });
    });
  });
}

/** Ends whatever a holder left running on this machine. True once it is all proven gone. */
export async function endStrays(holder: string, table: ProcessTable = processTable): Promise<boolean> {
  const recorded = table.workingFolders ? leadersOf(holder) : [];
  if (!(await endAll(table, anyMarkOf(holder), provenLeaders(table, recorded)))) return false;
  const left = recorded.length > 0 ? table.list() : [];
  // A group that is left has lost its leader, and may be a stranger's. It is neither ended nor counted as gone.
  const gone = recorded.filter((leader) => membersOf(leader, left).length === 0);
  for (const { pid } of gone) forgetLeader(holder, pid);
  return gone.length === recorded.length;
}

/** The pids of what a holder left running, as far as they are known to be its own. */
export function findStrays(holder: string, table: ProcessTable = processTable): number[] {
  const leaders = provenLeaders(table, table.workingFolders ? leadersOf(holder) : []);
  return findOurs(table, anyMarkOf(holder), new Map(), leaders).map(({ pid }) => pid);
}

/** Whether a process that marks may have missed works in this folder. True if the system should say, and does not. */
export function mayBeInUse(folder: string, table: ProcessTable = processTable): boolean {
  if (!table.workingFolders) return false;
  const [working, real] = [table.workingFolders(), realPath(folder)];
  return !working || [...working.values()].some((path) => isWithin(path, real));
}

/** Empty if another process has the leader's pid now, which it cannot get while the group has a member. */
function membersOf({ pid, started }: Leader, all: ProcessEntry[]): ProcessEntry[] {
  const isReused = all.some((entry) => entry.pid === pid && entry.started !== started);
  return isReused ? [] : all.filter(({ group }) => group === pid);
}

/**
 * A record may be days old, and its pid may have led a stranger's group since. So its group counts as ours only while the
 * leader itself lives, or a member works in the folder where the leader began.
 */
function provenLeaders(table: ProcessTable, recorded: LeaderRecord[]): Leader[] {
  const all = recorded.length > 0 ? table.list() : [];
  let working: Map<number, string> | null | undefined;
  const worksIn = (pid: number, folder: string): boolean => {
    working ??= table.workingFolders?.() ?? new Map();
    return isWithin(working.get(pid) ?? "", folder);
  };
  return recorded.filter((leader) => {
    const members = membersOf(leader, all);
    return members.some(({ pid }) => pid === leader.pid) || members.some(({ pid }) => worksIn(pid, leader.folder));
  });
}

/** What each of this holder's marks starts with, as an entry of an environment. */
function anyMarkOf(holder: string): string {
  return `STEADYHAND_MARK_${holder}=`;
}

/** Only its pid is known if it had gone before it could be looked up. */
type Leader = Partial<ProcessEntry> & { pid: number; endsLast?: true };

/** `exited` settles when the leader has gone, which is usually the end of them all. */
async function endAll(
  table: ProcessTable,
  variable: string,
  leaders: Leader[],
  exited?: Promise<unknown>,
): Promise<boolean> {
  const known = new Map<number, string>();
  const begun = performance.now();
  for (;;) {
    const ours = findOurs(table, variable, known, leaders);
    const waited = performance.now() - begun;
    if (ours.length === 0) return true;
    if (waited > GIVE_UP_MS) return false;
    for (const { pid, started } of ours) {
      if (waited > GRACE_MS) sendSignal(pid, "SIGKILL");
      else if (!known.has(pid) && !leaders.some((leader) => pid === leader.pid && leader.endsLast))
        sendSignal(pid, "SIGTERM");
      known.set(pid, started);
    }
    const leads =
      exited &&
      ours.some(({ pid, started }) => leaders.some((leader) => pid === leader.pid && started === leader.started));
    await Promise.race([sleep(POLL_MS), ...(leads ? [exited] : [])]);
  }
}

/** Marked processes, and those that dropped the mark but descend from one or share the session that one leads. */
function findOurs(
  table: ProcessTable,
  variable: string,
  known: Map<number, string>,
  leaders: Leader[],
): ProcessEntry[] {
  // Listed before and after the marks are read, so that a pid which changed hands in between is not taken for ours.
  const first = table.list();
  const before = new Map(first.map((entry) => [entry.pid, entry.started]));
  // Most of a machine's processes are older than the leader, and so cannot have inherited its mark.
  const older = first.filter((entry) => entry.order < (leaders[0]?.order ?? 0));
  const marked = new Set(table.withVariable(variable, new Set(older.map((entry) => entry.pid))));
  const all = (marked.size > 0 ? table.list() : first).filter((entry) => entry.pid !== process.pid);
  const unchanged = (entry: ProcessEntry): boolean => (before.get(entry.pid) ?? entry.started) === entry.started;
  const ours = new Set(
    all
      .filter((entry) => (marked.has(entry.pid) && unchanged(entry)) || known.get(entry.pid) === entry.started)
      .map((entry) => entry.pid),
  );
  // A leader that has exited still names its session: the kernel reuses no pid while a session has it.
  for (const { pid, started } of leaders) {
    if (!all.some((entry) => entry.pid === pid && entry.started !== started)) ours.add(pid);
  }
  for (let size = -1; size !== ours.size; ) {
    size = ours.size;
    for (const entry of all) if (ours.has(entry.parent) || ours.has(entry.group)) ours.add(entry.pid);
  }
  return all.filter((entry) => ours.has(entry.pid));
}

/** A negative `pid` names a process group. */
export function sendSignal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // Gone already, or not ours to end. The next reading of the table tells which.
  }
}
