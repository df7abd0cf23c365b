// A host name that changes, folders that launchd is denied, and commits of which FSEvents would say nothing.

import fs, { mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import os from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { ChangeSignal } from "../../src/store/change-signal.ts";
import type { Feed } from "../../src/store/feed.ts";
import { isDeadHere, thisProcessAs } from "../../src/store/holders.ts";
import { openStore } from "../../src/store/store.ts";
import { Wakeup } from "../../src/store/watch.ts";
import { launchAgentFile } from "../../src/system/launchd.ts";
import { hardwareIdIn } from "../../src/system/machine.ts";
import { machineIdOf } from "../../src/system/shared-store.ts";
import { until, world } from "../support/world.ts";
import { scratchFolder } from "../system/support.ts";

function replace(owner, name, replacement) {
  const spy = vi.spyOn(owner, name).mockImplementation(replacement);
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
}

test("a home keeps the name that the release knew it by on another network, but not on another machine", () => {
  const [home, released] = [scratchFolder(), os.hostname()];
  expect(machineIdOf(home)).toBe(`${released}:${home}`);
  replace(os, "hostname", () => "dhcp-17.cafe");
  expect(machineIdOf(home)).toBe(`${released}:${home}`);
  renameSync(join(home, readdirSync(home)[0]), join(home, "machine-of-another"));
  expect(machineIdOf(home)).toBe(`dhcp-17.cafe:${home}`);
});

test("a holder that died under another host name is proven dead, and one on another machine is not", () => {
  const self = thisProcessAs();
  const gone = { ...self, pid: 2 ** 22 + 1 };
  const far = { ...gone, machine: self.machine.replace(/^[^/]*/, "far"), started: "another-boot/1" };
  replace(os, "hostname", () => "dhcp-17.cafe");
  expect([self, gone, far].map(isDeadHere)).toEqual([false, true, false]);
});

test("a Mac's id is read from what ioreg prints", () => {
  const id = "0F1E2D3C-4B5A-5968-8776-A5B4C3D2E1F0";
  const printed = `+-o J413AP  <class IOPlatformExpertDevice>\n    {\n      "IOPlatformSerialNumber" = "X1"\n      "IOPlatformUUID" = "${id}"\n    }\n`;
  expect([hardwareIdIn(printed), hardwareIdIn("")]).toEqual([id, null]);
});

test("a commit is noticed at once where the system reports new times, and no writes to an open file", async () => {
  const home = scratchFolder();
  const store = await openStore(home, { create: true });
  const [stop, { utimesSync }, { wait }] = [new AbortController(), fs, Wakeup.prototype];
  let report = (): void => {};
  replace(fs, "watch", (_folder, _options, listener) => {
    report = listener;
    return { on() {} };
  });
  replace(fs, "utimesSync", (path, ...times) => {
    utimesSync(path, ...times);
    if (dirname(path) === home) report();
  });
  // No wait runs out, so only a report can cause a look.
  replace(Wakeup.prototype, "wait", function () {
    return wait.call(this, 3_600_000);
  });
  let looks = 0;
  const running = new ChangeSignal().run({ listen: () => null, head: async () => ++looks } as Feed, home, stop.signal);
  await store.holders.beat(thisProcessAs(), 1);
  await until(() => looks > 1);
  stop.abort();
  await running;
  await store.close();
  expect(looks).toBe(2);
});

test("doctor names a repository that the launchd service may be denied", async () => {
  const w = world();
  const found = async (cwd) =>
    (await w.start(["doctor", "--json"], { cwd }).result).json.findings.filter(({ check }) => check === "service");
  const moved = join(w.env.HOME, "Documents/app");
  mkdirSync(dirname(moved));
  w.git("clone", "-q", ".", moved);
  expect(await found(moved)).toEqual([]);
  mkdirSync(dirname(launchAgentFile(w.env)), { recursive: true });
  writeFileSync(launchAgentFile(w.env), "");
  expect(await found(w.repo)).toMatchObject([{ status: "ok" }]);
  expect(await found(moved)).toMatchObject([
    { status: "warning", message: expect.stringContaining(moved), fix: expect.stringContaining("Full Disk Access") },
  ]);
});
