// Scratch folders and real processes that clean up after their test.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { processTable } from "../../src/system/process-table.ts";

export const env = { PATH: process.env.PATH ?? "" };

export const newHolder = (): string => randomBytes(8).toString("hex");

export const isAlive = (pid: number): boolean => processTable.find(pid) !== null;

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "steadyhand-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Starts a process that nothing supervises. */
export function start(command: string, args: string[], cwd: string): ChildProcessWithoutNullStreams {
  const child = spawn(command, args, { cwd, env });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

export async function nextOutput(child: ChildProcessWithoutNullStreams): Promise<string> {
  return String(await once(child.stdout, "data")).trim();
}

/** False for root, unless it has given up its right to read any file. */
export function obeysPermissions(): boolean {
  const folder = mkdtempSync(join(tmpdir(), "steadyhand-"));
  try {
    chmodSync(folder, 0);
    readdirSync(folder);
    return false;
  } catch {
    return true;
  } finally {
    rmdirSync(folder);
  }
}
