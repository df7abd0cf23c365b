// Makes a test file's temporary folder one that folds case. A Mac's does already; on Linux it is a FUSE mount.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, beforeEach, vi } from "vitest";
import { until } from "../support/world.ts";

export const CAN_FOLD = process.platform === "darwin" || existsSync("/dev/fuse");

export function foldCaseInTemporaryFolder(): void {
  if (process.platform === "darwin") return;
  let mount = "";
  beforeEach(() => void vi.stubEnv("TMPDIR", mount));
  beforeAll(async () => {
    const root = mkdtempSync(join(tmpdir(), "fold-"));
    const backing = join(root, "b");
    mount = join(root, "m");
    for (const folder of [join(backing, "ready"), mount]) mkdirSync(folder, { recursive: true });
    const script = join(import.meta.dirname, "folding-fs.py");
    const server = spawn("/usr/bin/python3", [script, backing, mount], { stdio: ["ignore", "ignore", "inherit"] });
    const exited = once(server, "exit");
    await until(() => {
      if (server.exitCode !== null) throw new Error("The mount failed. It needs Debian's python3-fusepy and fuse3.");
      return existsSync(join(mount, "READY"));
    });
    return async () => {
      vi.unstubAllEnvs();
      server.kill(); // it unmounts as it ends
      await exited;
      rmSync(root, { recursive: true, force: true });
    };
  });
}
