// Runs a check that does nothing, confined and not, by turns, and prints the times. Arguments: the repository, the rounds.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { createMasker } from "../../src/system/secrets/masking.ts";
import { runInCheckout } from "../../src/worker/checkouts.ts";

const [repo, rounds] = process.argv.slice(2);
const { env } = process;
const home = env.STEADYHAND_HOME;
const context = {
  home,
  env,
  clones: [repo],
  self: { command: process.execPath, args: [] },
  holder: "bench",
  masker: createMasker([]),
  signal: new AbortController().signal,
};
const plan = { settings: { limits: { checkSeconds: 60 } } };
const times = { required: [], off: [] };
for (let round = 0; round < rounds; round++) {
  // A new checkout each time, so that its private home is laid out each time.
  const path = join(home, "checkouts", `check-${round}`);
  mkdirSync(path, { recursive: true });
  for (const mode of Object.keys(times)) {
    const confine = { mode, writable: [], visible: [] };
    const begun = performance.now();
    const result = await runInCheckout(
      { ...context, confine },
      plan,
      { path, privateFolder: `${path}.private`, env },
      ":",
    );
    times[mode].push(performance.now() - begun);
    if (result.exitCode !== 0) throw new Error(result.output);
  }
}
console.log(JSON.stringify(times));
