// The installer in this process, on real files, as a small package whose assets a test can change.

import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeEach, vi } from "vitest";
import { harnessNamed } from "../../src/harness/harnesses/index.ts";
import * as installer from "../../src/harness/installer.ts";
import { PROJECT, writeAll } from "./machine.ts";

const folder = await vi.hoisted(async () => {
  const { mkdtempSync, realpathSync } = await import("node:fs");
  return realpathSync(mkdtempSync(`${(await import("node:os")).tmpdir()}/steadyhand-package-`));
});

vi.mock("../../src/system/self.ts", async (original) => ({
  ...(await original()),
  SELF: { command: process.execPath, args: [`${folder}/dist/cli.js`] },
}));

export const PACKAGE = folder;

/** The package becomes a version whose assets are the project's with these changes. */
export function release(assets = {}) {
  rmSync(PACKAGE, { recursive: true, force: true });
  cpSync(join(PROJECT, "assets"), join(PACKAGE, "assets"), { recursive: true });
  writeAll(PACKAGE, { "dist/cli.js": "" });
  writeAll(join(PACKAGE, "assets"), assets);
}

beforeEach(() => release());
afterAll(() => rmSync(PACKAGE, { recursive: true, force: true }));

export function installerOn(m, env = {}) {
  const context = { cwd: m.root, home: env.STEADYHAND_HOME ?? m.home, env: { ...m.env, ...env } };
  return {
    install: (names, options = {}) =>
      installer.install(context, names.map(harnessNamed), { dryRun: false, ...options }),
    uninstall: (names) => installer.uninstall(context, names.map(harnessNamed), false),
    rollback: () => installer.rollback(context, false),
    repair: (dryRun, only) => installer.repair(context, dryRun, only),
  };
}
