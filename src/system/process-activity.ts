// What processes are doing: how much of the processor they have used, and whether they listen on a port.

import { readdir, readFile, readlink } from "node:fs/promises";
import { execa } from "execa";
import { statFields } from "./process-table.ts";

export interface ProcessActivity {
  /** Milliseconds, summed. A process that has gone counts for nothing. */
  processorTime(pids: number[]): Promise<number>;
  listens(pids: number[]): Promise<boolean>;
}

const TICK_MS = 10;
const LISTENING = "0A";
const sum = (numbers: number[]): number => numbers.reduce((total, one) => total + one, 0);

const fromProc: ProcessActivity = {
  async processorTime(pids: number[]): Promise<number> {
    // In user and in system mode: its own, and that of the children which it has waited for.
    const ticks = pids.flatMap((pid) => statFields(pid).slice(11, 15));
    return sum(ticks.map(Number)) * TICK_MS;
  },
  async listens(pids: number[]): Promise<boolean> {
    const tables = await Promise.all(
      ["tcp", "tcp6"].map((name) => readFile(`/proc/net/${name}`, "latin1").catch(() => "")),
    );
    const rows = tables.flatMap((table) => table.split("\n")).map((row) => row.trim().split(/\s+/));
    const sockets = new Set(rows.filter((row) => row[3] === LISTENING).map((row) => `socket:[${row[9]}]`));
    for (const pid of pids) {
      const files = await readdir(`/proc/${pid}/fd`).catch(() => []);
      const targets = await Promise.all(files.map((file) => readlink(`/proc/${pid}/fd/${file}`).catch(() => "")));
      if (targets.some((target) => sockets.has(target))) return true;
    }
    return false;
  },
};

/** Reads `ps`'s "minutes:seconds.hundredths", with hours before them where it gives those. */
export function millisecondsIn(time: string): number {
  return Math.round(time.split(":").reduce((total, part) => total * 60 + Number(part), 0) * 1000);
}

const fromPrograms: ProcessActivity = {
  async processorTime(pids: number[]): Promise<number> {
    const { stdout } = await execa("/bin/ps", ["-S", "-o", "time=", "-p", pids.join()], { reject: false });
    return sum((stdout?.match(/[\d:.]+/g) ?? []).map(millisecondsIn));
  },
  async listens(pids: number[]): Promise<boolean> {
    const args = ["-t", "-nP", "-a", "-iTCP", "-sTCP:LISTEN", "-p", pids.join()];
    return Boolean((await execa("/usr/sbin/lsof", args, { reject: false })).stdout);
  },
};

export const processActivity: ProcessActivity = process.platform === "linux" ? fromProc : fromPrograms;
