// Builds the test agent, and a PATH that holds ordinary tools and none of this machine's coding agents.

import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import which from "which";
import { findSystem } from "../../src/confine/system.ts";

const TOOLS = `npm npx git sh bash env cat cp mv rm ls ln mkdir touch chmod echo printf test true false sleep grep sed
  awk head tail wc sort tr cut seq yes find diff cmp date dirname basename readlink uname setsid nohup make which
  git-lfs git-crypt mkfifo bwrap`;

export default async function setup({ provide }) {
  const folder = mkdtempSync(join(tmpdir(), "steadyhand-tests-"));
  // On macOS, a test that starts a program in its own process would keep a record in the real home.
  if (process.platform === "darwin") process.env.STEADYHAND_HOME = folder;
  const bin = join(folder, "bin");
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, "node"));
  for (const tool of TOOLS.split(/\s+/)) {
    const path = which.sync(tool, { nothrow: true });
    if (path) symlinkSync(path, join(bin, tool));
  }
  // As one script it starts sooner, and the suite starts it hundreds of times.
  const agent = join(folder, "agent.cjs");
  await build({ entryPoints: ["test/support/agent.mjs"], outfile: agent, bundle: true, platform: "node" });
  const system = findSystem({ PATH: bin });
  if (system.name === "none")
    console.warn(`The tests run unconfined, and those of confinement are skipped: ${system.why}`);
  provide("fixtures", { bin, agent, confinement: system.name });
  return () => rmSync(folder, { recursive: true, force: true });
}
