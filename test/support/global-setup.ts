// Builds the test agent, and a PATH that holds ordinary tools and none of this machine's coding agents.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import which from "which";
import { bundling } from "../../scripts/build.mjs";

const TOOLS = `npm npx git sh bash env cat cp mv rm ls ln mkdir touch chmod echo printf test true false sleep grep sed
  awk head tail wc sort tr cut seq yes find diff cmp date dirname basename readlink uname setsid nohup make which`;

export default async function setup({ provide }) {
  const folder = mkdtempSync(join(tmpdir(), "steadyhand-tests-"));
  const bin = join(folder, "bin");
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, "node"));
  for (const tool of TOOLS.split(/\s+/)) {
    const path = which.sync(tool, { nothrow: true });
    if (path) symlinkSync(path, join(bin, tool));
  }
  provide("fixtures", { bin, agent: await buildAgent(folder) });
  return () => rmSync(folder, { recursive: true, force: true });
}

/** Returns Node's arguments for it. The suite starts it hundreds of times, and a snapshot halves what that takes. */
async function buildAgent(folder) {
  const [outfile, blob] = [join(folder, "agent.cjs"), join(folder, "agent.blob")];
  await build({ ...bundling, format: "cjs", banner: {}, define: {}, entryPoints: ["test/support/agent.ts"], outfile });
  execFileSync(process.execPath, ["--no-warnings", "--snapshot-blob", blob, "--build-snapshot", outfile], { env: {} });
  return ["--snapshot-blob", blob];
}
