// doctor's check of each install against its manifest.

import type { Context } from "../../app/process/context.ts";
import { asFailure } from "../../core/errors.ts";
import { VERSION } from "../../system/self.ts";
import { sameValue } from "../formats/format.ts";
import { harnessNamed } from "../harnesses/index.ts";
import { installsHere, repair } from "../installer.ts";
import { type Install, readManifest } from "../manifest.ts";
import { isUnfinished } from "../transaction.ts";
import { installFor } from "../wanted.ts";
import { FIX, type Finding, failure, ok, warning } from "./finding.ts";

export async function checkInstalls(context: Context): Promise<Finding[]> {
  if (isUnfinished(context.home))
    return [failure("An install was cut short.", `Undo it: ${FIX}`, () => repair(context, false))];
  const { current, files, entries } = readManifest(context.home);
  const [left] = [...files, ...entries];
  if (current.installs.length === 0 && left) {
    const fix =
      "Run `steadyhand uninstall` with the variable set that points the harness there, or remove them by hand.";
    return [warning(`An uninstall could not reach ${left.path}, or others like it.`, fix)];
  }
  if (current.installs.length === 0) return [ok("In no harness. `steadyhand install claude` adds it to one.")];
  const here = installsHere(context, current);
  const findings = current.installs
    .filter((install) => !here.includes(install))
    .map(({ harness, folder }) =>
      warning(
        `${harness} in ${folder} was not checked.`,
        "Run doctor with the variable set that points the harness there.",
      ),
    );
  for (const install of here) findings.push(...(await checkInstall(context, install)));
  // Harnesses that share a file find the same about it.
  return findings.filter(({ message }, index) => findings.findIndex((other) => other.message === message) === index);
}

async function checkInstall(context: Context, install: Install): Promise<Finding[]> {
  const { harness, version } = install;
  const outcome = await repair(context, true, install).catch(asFailure);
  if (outcome instanceof Error) return [failure(outcome.message, "Mend that file, and run doctor again.")];
  const { changes, copied, kept, refused } = outcome;
  const lacking = [...(copied ? [copied] : []), ...changes.map(({ path }) => path)];
  const fresh = installFor(context, harnessNamed(harness), install.model);
  const again = `\`steadyhand install ${harness}\``;
  const missing = `${harness} lacks what was installed in ${lacking.join(", ")}.`;
  const stale =
    version === VERSION
      ? `${harness} would be installed differently now: its files, or steadyhand's, have changed since.`
      : `${harness} has version ${version}, and this is ${VERSION}.`;
  const findings = [
    ...(lacking.length > 0
      ? [failure(missing, `Close the harness and put it back: ${FIX}`, () => repair(context, false, install))]
      : []),
    ...kept.map(({ path, why }) => warning(`${path}: ${why}.`, `To have ours there, remove that and run ${again}.`)),
    ...refused.map(({ path, why }) =>
      warning(`${path} is in the manifest, but ${why}.`, "Remove it by hand if you no longer want it."),
    ),
    ...(sameValue(fresh, install) ? [] : [warning(stale, `${again} updates it.`)]),
  ];
  return findings.length > 0 ? findings : [ok(`${harness} is as it was installed.`)];
}
