// doctor's check of confinement: a confined command tries to write outside its folder.

import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../../app/process/context.ts";
import { loadHomeConfig } from "../../config/load.ts";
import { findSystem } from "../../confine/system.ts";
import { runCommand } from "../../proof/run.ts";
import { withScratchFolder } from "../../system/scratch-folder.ts";
import { createMasker } from "../../system/secrets/masking.ts";
import { SELF } from "../../system/self.ts";
import { confinementFor } from "../../worker/confinement.ts";
import { type Finding, failure, ok, warning } from "./finding.ts";

const SECONDS = 30;
const UNCONFINED = "Agents and checks can change all that you can";

export async function checkConfinement({ home, env }: Context): Promise<Finding[]> {
  const { confine } = loadHomeConfig(home);
  if (confine.mode === "off") return [warning(`It is off. ${UNCONFINED}.`, 'Remove "confine.mode" from config.json.')];
  const system = findSystem(env);
  if (system.name === "none") {
    return [
      confine.mode === "required"
        ? failure(`It is required, so no plan can run: ${system.why}`, system.fix)
        : warning(`${UNCONFINED}: ${system.why}`, system.fix),
    ];
  }
  return withScratchFolder(async (folder) => {
    const [path, outside] = [join(folder, "checkout"), join(folder, "repository")];
    for (const made of [path, outside]) await mkdir(made);
    const context = { home, env, confine, self: SELF, clones: [outside] };
    const { output } = await runCommand({
      command: "echo > inside; echo > ../repository/outside",
      cwd: path,
      env,
      confine: confinementFor(context, { path, privateFolder: join(folder, "private"), env }, "check")?.apply,
      holder: `doctor${process.pid}`,
      seconds: SECONDS,
      masker: createMasker([]),
      signal: new AbortController().signal,
    });
    const fix = 'Mend that, or set "confine.mode" to "off" in config.json.';
    if (existsSync(join(outside, "outside"))) return [failure(`${system.program} let a write outside through.`, fix)];
    if (!existsSync(join(path, "inside"))) return [failure(`A confined command did not run: ${output.trim()}`, fix)];
    return [ok(`${system.name} works: a write outside the checkout was refused.`)];
  });
}
